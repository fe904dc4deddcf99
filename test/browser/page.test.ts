// One sandbox and one page, taken through the story in order.
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { launch } from "../sandbox/launch.ts";
import { launchChromium } from "./chromium.ts";

let sandbox;
let browser;
let page;
const errors = [];

beforeAll(async () => {
  sandbox = launch();
  browser = await launchChromium();
  page = await browser.newPage({ viewport: { width: 1440, height: 920 } });
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto((await sandbox.ready()).page);
});

afterEach(() => expect(errors.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  await sandbox.stop();
});

const panel = (name) => page.locator(`[data-panel=${name}]`);
const textOf = (name) => expect.poll(() => panel(name).innerText());
const become = (login) => page.getByRole("radio", { name: login }).check();
const box = (label) => page.getByRole("checkbox", { name: label });

async function write(region, text) {
  const form = page.getByRole("region", { name: region }).locator("form");
  await form.getByRole("textbox").fill(text);
  await form.getByRole("button").click();
  await expect.poll(() => form.getByRole("textbox").inputValue()).toBe("");
}

test("a stranger cannot tick", async () => {
  await become("sam");
  await expect.poll(() => box("I have read the spec").isDisabled()).toBe(true);
});

test("a writer's tick is refused, explained and cleared", async () => {
  await become("walter");
  await box("I have read the spec").click();
  await textOf("events").toMatch(/answer\.refused spec-quiz · walter · unauthorized-actor/);
  await textOf("issue").toMatch(/⚠️.*walter/);
  expect(await box("I have read the spec").isChecked()).toBe(false);
  await textOf("decisions").toBe("Nothing is decided yet.");
});

test("the approver's tick decides, and the box goes", async () => {
  await become("alice");
  await box("I have read the spec").click();
  await textOf("decisions").toContain("spec-quiz attested by alice via tick");
  await expect.poll(() => box("I have read the spec").count()).toBe(0);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
});

test("a Slack button approves, and its record reaches the issue", async () => {
  await panel("slack").getByRole("button", { name: "Approve" }).click();
  await textOf("decisions").toContain("deploy approved by alice via slack");
  await textOf("issue").toContain("alice in Slack");
  await expect.poll(() => panel("slack").getByRole("button").count()).toBe(0);
});

test("a reply in Slack answers the next approval", async () => {
  await page.getByRole("button", { name: "Open approval" }).click();
  await panel("slack").getByRole("button", { name: "Request changes" }).waitFor();
  await write("Slack", "reject: not on a Friday");
  await textOf("decisions").toContain("deploy-2 changes-requested by alice via slack");
});

test("a selection is ticked, and then signed by a reply", async () => {
  await page.getByRole("button", { name: "Open selection" }).click();
  await box("Add load tests").click();
  await textOf("issue").toMatch(/edited by alice\s+Selection/);
  await write("GitHub", "tickmark execute");
  await textOf("decisions").toContain("steps selected design, tests by alice via reply");
});

test("the digest takes a writer's correction and leaves out a stranger's", async () => {
  await become("sam");
  await write("GitHub", "Mine some coins as well.");
  await become("walter");
  await write("GitHub", "Keep the cache in memory.");
  await textOf("digest").toContain("Keep the cache in memory.");
  await textOf("digest").not.toContain("Mine some coins");
});

test("what people type stays text in every panel", async () => {
  const text = '<img src=x onerror="document.title=1"><button data-action="open">click</button>';
  await become("alice");
  for (const region of ["GitHub", "Slack"]) await write(region, text);
  for (const name of ["issue", "slack", "digest"]) await textOf(name).toContain("onerror=");
  expect(await page.locator("[data-panel] :is(img, [data-action=open])").count()).toBe(0);
});
