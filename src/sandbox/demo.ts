import { setTimeout as sleep } from "node:timers/promises";
import type { Events } from "../api/events.ts";
import type { Decision, Gate } from "../api/gate.ts";
import { askedBySetup } from "../common/permissions.ts";
import { ReceiptRefused, verifyReceipt } from "../common/receipts/verify.ts";
import { SECOND } from "../time.ts";
import { answerOnPage, type SoftwarePasskey } from "./authenticator.ts";
import type { Issue, PullRequest } from "./github/issue.ts";
import { approver, FIRST_RELEASE_APP, REVIEW_GATE, secondApprover, writer } from "./samples.ts";
import type { Sandbox } from "./sandbox.ts";
import { buttonsOf } from "./slack/messages.ts";

const LONGEST_WAIT_SECONDS = 20;
const POLL_MS = 50;

const short = (commit: string): string => commit.slice(0, 7);

/** Tells the story without a browser. Each line reports what the Worker really did; anything else throws. */
export async function runDemo(sandbox: Sandbox, passkey: SoftwarePasskey): Promise<void> {
  sandbox.github.app.permissions = FIRST_RELEASE_APP.permissions;
  const reviewed = addReviewedPull(sandbox);
  await tickQuiz(sandbox, reviewed);
  await approveInSlack(sandbox, reviewed);
  console.log(`\nThe decisions on ${reviewed.reference}, as the API returns them:`);
  console.log(`${JSON.stringify(await sandbox.api("decisions", { item: reviewed }), null, 2)}\n`);
  const { pull, approved } = await reviewAndPush(sandbox);
  await checkReceipt(sandbox, pull, approved);
  await objectAndPush(pull);
  await replyAndStop(sandbox);
  await demandPasskey(sandbox, passkey);
  await holdEnvironment(sandbox);
}

/** GitHub shows an App the least on a private pull request, so the story begins on one. */
function addReviewedPull({ github, issue: { repository } }: Sandbox): PullRequest {
  const pull = repository.addPullRequest({ author: writer });
  pull.review(github.accounts.add("coverage", "Bot"), "COMMENTED", "Coverage is unchanged.");
  pull.review(approver, "COMMENTED", "I will read the spec first.");
  const permissions = Object.entries(github.app.permissions).map(([name, level]) => `${name}: ${level}`);
  console.log(
    `${pull.reference} is a ${repository.private ? "private" : "public"} pull request with ${pull.reviews.length} reviews.`,
  );
  console.log(`The App has only ${permissions.join(", ")}.\n`);
  return pull;
}

async function tickQuiz(sandbox: Sandbox, item: Issue): Promise<void> {
  const { name, statement } = (await sandbox.open("quiz", item)).gate;
  console.log(`1. An agent opens the gate "${name}" on ${item.reference}.`);
  // The policy's gate on this pull request has a box too.
  const comment = await until("the gate's comment", () =>
    item.comments.find(({ boxes }) => boxes[0]?.label === statement),
  );
  console.log(`   tickmark posts: [ ] ${statement}`);

  console.log(`2. ${writer.login}, who can write to the repository but is no approver, ticks the box.`);
  comment.tick(writer);
  const reason = await firstRefusal(sandbox, item);
  await until("the box to be cleared", () => comment.boxes.find(({ checked }) => !checked));
  await expectOpen(sandbox, name, item);
  console.log(`   Refused: ${reason}. The box is cleared and the gate stays open.`);

  console.log(`3. ${approver.login}, an approver, ticks it.`);
  comment.tick(approver);
  await reportDecision(sandbox, name, "tick", item);
}

async function approveInSlack(sandbox: Sandbox, item: Issue): Promise<void> {
  const { slack } = sandbox;
  const { name } = (await sandbox.open("approval", item)).gate;
  console.log(`4. The agent opens the gate "${name}", which is announced in Slack.`);
  const announcement = await until("the announcement", () =>
    [...slack.messages.values()].find((message) => buttonsOf(message).length > 0),
  );

  console.log(`5. ${approver.login} presses "${buttonsOf(announcement)[0]?.text.text}" there.`);
  slack.press(approver.slack, announcement);
  await reportDecision(sandbox, name, "slack", item);
}

/** Returns the pull request, and the commit that was approved before the push. */
async function reviewAndPush(sandbox: Sandbox): Promise<{ pull: PullRequest; approved: string }> {
  const pull = sandbox.issue.repository.openPullRequest({ author: writer });
  const approved = pull.head;
  console.log(
    `6. ${writer.login} opens the pull request ${pull.reference}. A policy opens the gate "${REVIEW_GATE}" on it.`,
  );
  await reportStatus(pull, "pending");
  const comment = await until("the gate's comment", () => pull.comments[0]);
  // A review must be later than the gate's comment, and GitHub's times are whole seconds.
  await until("the next second", () => Date.now() >= (Math.floor(comment.original.at / SECOND) + 1) * SECOND);

  console.log(`7. ${approver.login} approves it with a review.`);
  pull.review(approver, "APPROVED");
  await reportDecision(sandbox, REVIEW_GATE, "review", pull);
  await reportStatus(pull, "success");

  console.log(`8. ${writer.login} pushes. GitHub moves her approval to the new commit; tickmark does not.`);
  pull.updateBranch(writer);
  await reportStatus(pull, "pending");
  const { round, state } = await sandbox.api<Gate>(`gates/${REVIEW_GATE}`, { item: pull });
  if (round !== 2 || state !== "open") throw new Error(`After the push, round ${round} is ${state}.`);
  console.log(`   The approval is void, and round ${round} is open.`);
  return { pull, approved };
}

async function checkReceipt(sandbox: Sandbox, pull: PullRequest, approved: string): Promise<void> {
  const receipt = await (await sandbox.request(`gates/${REVIEW_GATE}/receipt?round=1`, { item: pull })).text();
  const key = await sandbox.receiptKey();
  const verify = (digest: string) => verifyReceipt(receipt, key, { gate: REVIEW_GATE, digest });
  console.log("9. An auditor checks the receipt of round 1, with only the public key.");
  try {
    verify(pull.head);
    throw new Error("The receipt was accepted for a commit that nobody approved.");
  } catch (error) {
    if (!(error instanceof ReceiptRefused)) throw error;
    console.log(`   Refused for ${short(pull.head)}, the commit that was pushed afterwards.`);
  }
  const { passed, outcome, attestedBy, attestedAt } = verify(approved);
  if (!passed) throw new Error(`The receipt says ${outcome}.`);
  console.log(`   Verified for ${short(approved)}: ${outcome} by ${attestedBy} at ${attestedAt}.`);
}

async function objectAndPush(pull: PullRequest): Promise<void> {
  console.log(`10. ${secondApprover.login} replies "reject ${REVIEW_GATE}", and ${writer.login} pushes again.`);
  pull.reply(secondApprover, `reject ${REVIEW_GATE}`);
  await reportStatus(pull, "failure");
  pull.push(writer);
  await reportStatus(pull, "failure");
}

async function replyAndStop(sandbox: Sandbox): Promise<void> {
  const item = sandbox.issue.repository.addIssue({ author: writer });
  const { name } = (await sandbox.open("approval", item)).gate;
  const read = () => sandbox.api<Gate>(`gates/${name}`, { item });
  function reply(step: number, words: string): void {
    console.log(`${step}. ${approver.login} replies "${words}".`);
    item.reply(approver, words);
  }
  console.log(`\n11. The agent opens the gate "${name}" on ${item.reference}.`);
  await until("the gate's comment", async () => (await read()).comment);

  reply(12, "Approved. Wait for Monday.");
  const reason = await firstRefusal(sandbox, item);
  await expectOpen(sandbox, name, item);
  console.log(`   Refused: ${reason}. The gate stays open.`);

  reply(13, "approved");
  await reportDecision(sandbox, name, "reply", item);

  reply(14, `reject ${name}: there is no rollback`);
  await until("the pass to be overturned", async () => (await read()).decision?.overturnedAt);
  console.log("   The pass is overturned.");

  reply(15, "tickmark stop");
  const { actor } = await until("the stop", async () => (await read()).stopped);
  console.log(`   ${actor} has stopped the item, until someone replies "tickmark resume".`);
}

async function demandPasskey(sandbox: Sandbox, passkey: SoftwarePasskey): Promise<void> {
  const item = sandbox.issue;
  const { name, page } = (await sandbox.open("passkey", item)).gate;
  if (!page) throw new Error(`The gate "${name}" has no page.`);
  console.log(`\n16. The agent opens the gate "${name}" on ${item.reference}, which only a passkey can pass.`);
  await until("the gate's comment", async () => (await sandbox.api<Gate>(`gates/${name}`, { item })).comment);

  console.log(`17. The agent holds ${approver.login}'s GitHub token, and replies "approve ${name}" as her.`);
  item.reply(approver, `approve ${name}`);
  const reason = await firstRefusal(sandbox, item);
  if (reason !== "wrong-route") throw new Error(`The reply was refused as ${reason}, and not for its route.`);
  await expectOpen(sandbox, name, item);
  console.log(`   Refused: ${reason}. The gate stays open.`);

  console.log(`18. ${approver.login} opens the gate's page, and approves with her passkey (here, one in software).`);
  await answerOnPage(passkey, page, { outcome: "approved" });
  await reportDecision(sandbox, name, "passkey", item);
}

async function holdEnvironment({ github, issue: { repository } }: Sandbox): Promise<void> {
  Object.assign(github.app, askedBySetup("--environments"));
  console.log(`\n19. The App becomes a protection rule, and ${writer.login}'s run reaches the environment production.`);
  const run = repository.runs.start({ actor: writer });
  const before = repository.issues.length;
  run.waitOn("production");
  const comment = await until("the gate's comment", () => repository.issues[before]?.comments[0]);
  if (run.reviews.length) throw new Error("The run was answered before anybody had approved.");
  console.log(`   GitHub holds the job, and tickmark asks on ${comment.issue.reference}.`);

  console.log(`20. ${approver.login} ticks the box.`);
  comment.tick(approver);
  const review = await until("the rule's answer", () => run.reviews[0]);
  if (review.state !== "approved") throw new Error(`The deployment was ${review.state}.`);
  console.log(`   GitHub releases the job: ${review.comment}`);
}

async function firstRefusal(sandbox: Sandbox, item: Issue): Promise<string> {
  const { reason } = await until("a refusal", async () =>
    (await sandbox.api<Events>("events", { item })).events.find((event) => event.type === "answer.refused"),
  );
  return reason;
}

async function expectOpen(sandbox: Sandbox, name: string, item: Issue): Promise<void> {
  const { state } = await sandbox.api<Gate>(`gates/${name}`, { item });
  if (state !== "open") throw new Error(`The gate is ${state} after an answer that should not count.`);
}

async function reportStatus({ repository, head }: PullRequest, state: string): Promise<void> {
  const context = `tickmark/${REVIEW_GATE}`;
  await until(`the status ${state}`, () => repository.statusOf(head, context) === state);
  console.log(`   The check ${context} on ${short(head)} shows ${state}.`);
}

async function reportDecision(sandbox: Sandbox, name: string, via: Decision["via"], item: Issue): Promise<void> {
  const gate = await sandbox.api<Gate>(`gates/${name}?wait=${LONGEST_WAIT_SECONDS}`, { item });
  const { decision } = gate;
  if (!decision?.passed || decision.attestedBy !== approver.login || decision.via !== via) {
    throw new Error(`Expected ${approver.login} to pass "${name}" by ${via}, but got ${JSON.stringify(gate)}`);
  }
  console.log(`   Decided: ${decision.outcome} by ${decision.attestedBy}, via ${decision.via}.`);
}

async function until<T>(what: string, look: () => Promise<T | null | undefined> | T | undefined): Promise<T> {
  const deadline = Date.now() + LONGEST_WAIT_SECONDS * 1000;
  while (Date.now() < deadline) {
    const found = await look();
    if (found) return found;
    await sleep(POLL_MS, undefined, { ref: false });
  }
  throw new Error(`The demo waited ${LONGEST_WAIT_SECONDS} s for ${what}.`);
}
