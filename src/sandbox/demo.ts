import { setTimeout as sleep } from "node:timers/promises";
import type { Events } from "../api/events.ts";
import type { Decision, Gate } from "../api/gate.ts";
import { approver, writer } from "./samples.ts";
import type { Sandbox } from "./sandbox.ts";
import { buttonsOf } from "./slack/messages.ts";

const PATIENCE_SECONDS = 20;
const POLL_MS = 50;

/** Tells the story without a browser. Each line reports what the Worker really did; anything else throws. */
export async function runDemo(sandbox: Sandbox): Promise<void> {
  await tickQuiz(sandbox);
  await approveInSlack(sandbox);
  console.log(JSON.stringify(await sandbox.api("decisions"), null, 2));
}

async function tickQuiz(sandbox: Sandbox): Promise<void> {
  const { issue } = sandbox;
  const { name, statement } = (await sandbox.open("quiz")).gate;
  console.log(`1. An agent opens the gate "${name}" on ${issue.reference}.`);
  const comment = await until("the gate's comment", () => issue.comments.find(({ boxes }) => boxes.length > 0));
  console.log(`   tickmark posts: [ ] ${statement}`);

  console.log(`2. ${writer.login}, who can write to the repository but is no approver, ticks the box.`);
  comment.tick(writer);
  const refusal = await until("a refusal", async () =>
    (await sandbox.api<Events>("events")).events.find((event) => event.type === "answer.refused"),
  );
  await until("the box to be cleared", () => comment.boxes.find(({ checked }) => !checked));
  const { state } = await sandbox.api<Gate>(`gates/${name}`);
  if (state !== "open") throw new Error(`The gate is ${state} after a tick that should not count.`);
  console.log(`   Refused: ${refusal.reason}. The box is cleared and the gate stays open.`);

  console.log(`3. ${approver.login}, an approver, ticks it.`);
  comment.tick(approver);
  await reportDecision(sandbox, name, "tick");
}

async function approveInSlack(sandbox: Sandbox): Promise<void> {
  const { slack } = sandbox;
  const { name } = (await sandbox.open("approval")).gate;
  console.log(`4. The agent opens the gate "${name}", which is announced in Slack.`);
  const announcement = await until("the announcement", () =>
    [...slack.messages.values()].find((message) => buttonsOf(message).length > 0),
  );

  console.log(`5. ${approver.login} presses "${buttonsOf(announcement)[0]?.text.text}" there.`);
  slack.press(approver.slack, announcement);
  await reportDecision(sandbox, name, "slack");
}

async function reportDecision(sandbox: Sandbox, name: string, via: Decision["via"]): Promise<void> {
  const gate = await sandbox.api<Gate>(`gates/${name}?wait=${PATIENCE_SECONDS}`);
  const { decision } = gate;
  if (!decision?.passed || decision.attestedBy !== approver.login || decision.via !== via) {
    throw new Error(`Expected ${approver.login} to pass "${name}" by ${via}, but got ${JSON.stringify(gate)}`);
  }
  console.log(`   Decided: ${decision.outcome} by ${decision.attestedBy}, via ${decision.via}.`);
}

async function until<T>(what: string, look: () => Promise<T | undefined> | T | undefined): Promise<T> {
  const deadline = Date.now() + PATIENCE_SECONDS * 1000;
  while (Date.now() < deadline) {
    const found = await look();
    if (found) return found;
    await sleep(POLL_MS, undefined, { ref: false });
  }
  throw new Error(`The demo waited ${PATIENCE_SECONDS} s for ${what}.`);
}
