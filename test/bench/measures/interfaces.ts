import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { answerOnPage } from "../../../src/sandbox/authenticator.ts";
import { addRepository, alice, bob, sam, walter } from "../../support/cast.ts";
import { figure, table } from "../report.ts";
import { buildCommandLine, node, saved, startInterfaces } from "../rig/interfaces.ts";
import { inParallel, interleave, median, medians, timed, until } from "../rig/sampling.ts";
import { GATE } from "../rig/tickmark.ts";
import { writer } from "../rig/writer.ts";

/** The first try warms up, and is left out. A row that starts a process gets fewer. */
const triesOf = (row) => (row.includes("CLI") ? 4 : 8);
/** Ends every text, so that a response which has it has the whole. */
const END = "ThatIsAll";
const write = writer(2027);

/**
 * A feature, its usual size, and what readies a deployment for a size and returns a trial for each interface.
 * The list comes first, while no other feature has left a gate open.
 */
const FEATURES = [
  ["Waiting gates", 20, waitingGates],
  ["Ask: prompt, characters", 790, asking((size) => ({ prompt: `${write.plan(size)}\n\n${END}` }))],
  ["Ask: posted diff, characters", 4000, asking(attachment)],
  ["Ask: diff for the page, characters", 95_000, asking(attachment)],
  ["Ask: options", 5, asking(selection)],
  ["Answers to a quorum", 2, quorum],
  ["Decisions on an item", 10, decisions],
  ["Messages", 20, messages],
  ["Comments to refine", 20, refinements],
  ["Items to export, with two decisions each", 8, exported],
  ["Hook: command, characters", 200, hook("Bash", (size) => ({ command: `${write.command(size)} # ${END}` }))],
  ["Hook: edit, characters", 3000, hook("Edit", edit)],
  ["Hook: plan, characters", 4000, hook("ExitPlanMode", (size) => ({ plan: `${write.plan(size)}\n\n${END}` }))],
  ["Hook: questions", 1, hook("AskUserQuestion", questions)],
];

/** Each feature through each interface that has it, at a usual size and at ten times that. GitHub answers at once. */
export async function interfaces({ scripts }) {
  await buildCommandLine();
  const sites = await inParallel(2, 1, () => startInterfaces(scripts.product));
  const rows = [];
  for (const [feature, size, prepare] of FEATURES) {
    const [usual, large] = await Promise.all([prepare(sites[0], size), prepare(sites[1], size * 10)]);
    for (const row of Object.keys(usual)) {
      await Promise.all(sites.map(({ standIn }) => standIn.quiet()));
      const samples = await interleave(triesOf(row), { usual: usual[row], large: large[row] }).catch((cause) => {
        throw new Error(`"${feature}" failed in the row "${row}".`, { cause });
      });
      const both = Object.values(samples).map((each) => medians(each.slice(1)));
      rows.push([
        `${feature}, ${figure(size)} → ${figure(size * 10)}`,
        row,
        ...both.map(({ ms }) => figure(ms, 1)),
        figure(both[1].ms / both[0].ms, 1),
        both.map(({ bytes }) => figure(bytes / 1000, 1)).join(" → "),
      ]);
    }
  }
  const floors = await interleave(7, {
    "a request for `/healthz`": () => timed(() => sites[0].http("GET", "/healthz")),
    "a bare `node`": () => timed(() => node(["-e", ""])),
  });
  await Promise.all(sites.map(({ tickmark }) => tickmark.stop()));
  const beside = Object.entries(floors).map(([floor, times]) => `${floor} takes ${figure(median(times), 1)} ms`);
  const header = ["Feature and sizes", "Interface", "Usual, ms", "Ten times, ms", "Ratio", "Response, KB"];
  return { tables: [table(header, rows), `For comparison, ${beside.join(", and ")}.`] };
}

/** Times a call, whose response must hold `wanted` at least so many times. */
const trial =
  (call, wanted, times = 1) =>
  async () => {
    const start = performance.now();
    const text = await call();
    const ms = performance.now() - start;
    const found = text.split(wanted).length - 1;
    assert.ok(found >= times, `The response has ${wanted} ${found} times of ${times}: ${text.slice(0, 1000)}`);
    return { ms, bytes: Buffer.byteLength(text) };
  };

const many = (length, make) => Array.from({ length }, (_, at) => make(at));
const nameOf = ({ repository, number }) => `${repository.fullName}#${number}`;
const pathOf = ({ repository, number }, rest) => `/v1/repos/${repository.fullName}/items/${number}/${rest}`;
const approval = () => ({ kind: "approval", title: `Ship ${write.path()}`, prompt: write.plan(800) });
const gateOf = ({ tickmark }, issue) => tickmark.api("GET", issue, `gates/${GATE}`);
const openSince = async ({ http }, since) =>
  JSON.parse(await http("GET", `/v1/owners/acme/gates?state=open&limit=1000&since=${since.toISOString()}`)).gates;

function attachment(size) {
  return { attachment: { name: "change.diff", text: `${write.diff(size)}+// ${END}\n` } };
}

function selection(size) {
  const options = many(size, (at) => ({ id: `fix-${at}`, label: at < size - 1 ? write.sentence() : END }));
  return { kind: "selection", options };
}

/** Up to the posted comment, each time on a new issue. */
function asking(requestOf) {
  return async (site, size) => {
    const { http, mcp, cli, page, standIn, tickmark } = site;
    const request = { kind: "approval", ...requestOf(size) };
    const { kind, prompt, attachment, options = [] } = request;
    const flags = [
      ...(prompt ? ["--prompt-file", saved(prompt)] : []),
      ...(attachment ? ["--attach", saved(attachment.text)] : []),
      ...options.flatMap(({ id, label }) => ["--option", `${id}=${label}`]),
    ];
    const posted = (ask) =>
      trial(async () => {
        const issue = standIn.addIssue();
        const response = await ask(issue);
        const { body } = await until("the gate's comment", () => issue.comments[0], 1);
        assert.ok(body.includes(END) || attachment?.text.length > 50_000, "The comment lacks the request's end.");
        return response;
      }, GATE);
    const { issue } = await tickmark.open(undefined, request);
    const gate = await gateOf(site, issue);
    return {
      HTTP: posted((issue) => http("PUT", pathOf(issue, `gates/${GATE}`), request)),
      MCP: posted((issue) => mcp("ask", { item: nameOf(issue), name: GATE, ...request })),
      CLI: posted((issue) => cli("ask", nameOf(issue), GATE, "--kind", kind, "--no-wait", "--json", ...flags)),
      ...(attachment && {
        "HTTP, fetching it": trial(() => http("GET", pathOf(issue, `gates/${GATE}/attachment`)), END),
      }),
      Page: trial(() => page(gate.page), END),
    };
  };
}

async function waitingGates({ http, cli, page, tickmark }, size) {
  await inParallel(size, 4, () => tickmark.open(undefined, approval()));
  const list = () => http("GET", "/v1/owners/acme/gates?for=alice&limit=1000");
  await until(
    "the list to fill",
    async () => JSON.parse(await list()).gates.filter(({ comment }) => comment).length === size,
  );
  return {
    HTTP: trial(list, "Ship src", size),
    CLI: trial(() => cli("waiting", "acme", "--for", "alice"), "Ship src", size),
    Page: trial(() => page("/"), "Ship src", size),
  };
}

async function quorum(site, size) {
  const { http, mcp, cli, page, tickmark, reviewers } = site;
  const { issue } = await tickmark.open(undefined, { ...approval(), quorum: size });
  for (const reviewer of reviewers.slice(0, size)) issue.seed(reviewer, `approve ${GATE}`);
  await tickmark.sync(issue);
  const gate = await gateOf(site, issue);
  assert.equal(gate.decision?.approvedBy.length, size);
  const last = reviewers[size - 1].login;
  return {
    HTTP: trial(() => http("GET", pathOf(issue, `gates/${GATE}`)), last),
    MCP: trial(() => mcp("wait", { item: nameOf(issue), name: GATE, seconds: 0 }), last),
    CLI: trial(() => cli("wait", nameOf(issue), GATE, "--json"), last),
    Page: trial(() => page(gate.page), last),
  };
}

/** Has so many gates of an issue approved, ten at a time. */
async function decide({ tickmark }, issue, count) {
  for (let from = 0; from < count; from += 10) {
    const names = many(Math.min(10, count - from), (at) => `step-${from + at}`);
    for (const name of names) await tickmark.api("PUT", issue, `gates/${name}`, { ...approval(), digest: name });
    for (const name of names)
      await until("the gate's comment", async () => (await tickmark.api("GET", issue, `gates/${name}`)).comment);
    for (const name of names) issue.seed(alice, `approve ${name}`);
    await tickmark.sync(issue);
  }
}

async function decisions(site, size) {
  const { http, mcp, cli, standIn } = site;
  const issue = standIn.addIssue();
  await decide(site, issue, size);
  const [item, last] = [nameOf(issue), `step-${size - 1}`];
  return {
    HTTP: trial(() => http("GET", pathOf(issue, "decisions")), last),
    "HTTP, `limit=1`": trial(() => http("GET", pathOf(issue, "decisions?limit=1")), "step-0"),
    "MCP, first page": trial(() => mcp("decisions", { item }), "step-0"),
    CLI: trial(() => cli("decisions", item), "alice", size),
    "HTTP, events": trial(() => http("GET", pathOf(issue, "events?limit=1000")), "gate.decided", size),
    "CLI, `why`": trial(() => cli("why", item), last),
  };
}

async function messages({ http, mcp, cli, tickmark }, size) {
  const { issue } = await tickmark.open();
  for (let at = 0; at < size; at++) issue.seed(at % 2 ? alice : bob, `${write.prose(400)} ${END}`);
  await tickmark.sync(issue);
  return {
    HTTP: trial(() => http("GET", pathOf(issue, "messages?limit=1000")), END, size),
    "MCP, first page": trial(() => mcp("messages", { item: nameOf(issue) }), END, 20),
    CLI: trial(() => cli("messages", nameOf(issue)), END, size),
  };
}

/** One comment in four is a stranger's. */
function refinements({ http, mcp, cli, standIn }, size) {
  const issue = standIn.repository.addIssue({ author: walter, body: write.plan(3000) });
  for (let at = 0; at < size; at++) issue.seed([alice, bob, walter, sam][at % 4], `${write.plan(800)}\n\n${END}`);
  const kept = (call) => trial(call, END, size * 0.75);
  const everyPart = async (after?) => {
    const part = await mcp("refinements", { item: nameOf(issue), after });
    const next = part.match(/call again with \\"(.+?)\\"/)?.[1];
    return next ? part + (await everyPart(next)) : part;
  };
  return {
    HTTP: kept(() => http("GET", pathOf(issue, "refinements"))),
    "HTTP, digest": kept(() => http("GET", pathOf(issue, "refinements"), undefined, { accept: "text/markdown" })),
    "MCP, every part": kept(everyPart),
    CLI: kept(() => cli("refinements", nameOf(issue))),
  };
}

async function exported(site, size) {
  const { http, cli, standIn } = site;
  const repository = addRepository(standIn.github, "acme/ledger");
  await inParallel(size, 4, () => decide(site, repository.addIssue({ author: walter }), 2));
  const withReceipts = () => cli("export", repository.fullName, "--receipts");
  const [file, key] = [saved(await withReceipts()), saved(await http("GET", "/receipt-key.pem"))];
  return {
    "CLI, with receipts": trial(withReceipts, '"receipt":', size * 2),
    "CLI, CSV": trial(() => cli("export", repository.fullName, "--format", "csv"), "approved,", size * 2),
    "CLI, `verify`": trial(() => cli("verify", file, "--key", key), `Receipts: ${size * 2}, all genuine`),
  };
}

function edit(size) {
  const before = write.code(size);
  return { file_path: write.path(), old_string: before, new_string: `${write.revised(before)}\n// ${END}` };
}

function questions(size) {
  const options = () => many(4, (at) => ({ label: `Way ${at}`, description: write.sentence() }));
  const question = (at) => `${at + 1}. ${write.sentence()} ${at < size - 1 ? "" : END}`;
  return { questions: many(size, (at) => ({ question: question(at), header: "Design", options: options() })) };
}

const callOf = (tool, input) => ({
  hook_event_name: "PermissionRequest",
  session_id: randomUUID(),
  cwd: "/home/alice/widgets",
  tool_name: tool,
  tool_input: input,
});

/** From a new session's call until its round's page has loaded. The round is then rejected, off the clock. */
function hook(tool, inputOf) {
  return (site, size) => {
    const input = inputOf(size);
    const shown = (ask) => async () => {
      let agent;
      let round;
      const sample = await trial(async () => {
        const since = new Date();
        agent = ask(callOf(tool, input));
        round = await until("the prompt's round", async () => (await openSince(site, since))[0]);
        return site.page(round.page);
      }, END)();
      await answerOnPage(site.passkey, round.page, { outcome: "changes-requested", words: "Not now." });
      assert.match(await agent, /"deny"/);
      return sample;
    };
    return { "HTTP hook to page": shown(site.httpHook), "CLI hook to page": shown(site.commandHook) };
  };
}
