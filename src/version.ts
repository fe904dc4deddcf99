import manifest from "../package.json" with { type: "json" };

/** What `--version`, `/healthz` and `doctor` show. A release changes it in package.json, and nowhere else. */
export const VERSION: string = manifest.version;
