import { readFileSync } from "node:fs";

const wranglerToml = readFileSync(new URL("../../wrangler.toml", import.meta.url), "utf8");
const setting = (name) => JSON.parse(new RegExp(`^${name} = (.*)$`, "m").exec(wranglerToml)[1]);

/** Miniflare's options for running as a deployment does, on loopback and without asking Cloudflare anything. */
export const runtime = {
  host: "127.0.0.1",
  cf: false,
  compatibilityDate: setting("compatibility_date"),
  compatibilityFlags: setting("compatibility_flags"),
};

/** esbuild's options for a script that runs there. */
export const bundling = {
  bundle: true,
  format: "esm",
  target: "es2024",
  conditions: ["workerd", "worker", "browser"],
  external: ["cloudflare:*", "node:*"],
};
