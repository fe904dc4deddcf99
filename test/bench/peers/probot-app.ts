// A Probot app that asks GitHub who ticked, stores that durably, and wakes a held reader. Runs as a child process.
import { once } from "node:events";
import { fsyncSync, openSync, writeSync } from "node:fs";
import { createServer } from "node:http";
import { Probot, ProbotOctokit } from "probot";
import { tickerIn, variablesFor } from "./thread-query.ts";

process.on("disconnect", () => process.exit());
const [{ options, captured, journalPath }] = await once(process, "message");

const journal = openSync(journalPath, "a");
/** Held responses, by issue number. */
const readers = new Map();

// A function, because Probot overrides plain defaults and the throttle would stay on. Retries go too: their queue
// costs each call a few timers.
const unthrottled = (given) => ({ ...given, throttle: { enabled: false }, retry: { enabled: false } });
const probot = new Probot({ ...options, Octokit: ProbotOctokit.defaults(unthrottled) });

probot.on("issue_comment.edited", async ({ octokit, payload: { repository, issue, comment } }) => {
  const ids = { repository: repository.node_id, issue: issue.node_id, comment: comment.node_id };
  const data = await octokit.graphql(captured.query, variablesFor(captured, ids));
  const decision = JSON.stringify({ issue: issue.number, attestedBy: tickerIn(data) });
  writeSync(journal, `${decision}\n`);
  fsyncSync(journal);
  readers.get(issue.number)?.end(decision);
  readers.delete(issue.number);
});

const webhooks = await probot.getNodeMiddleware({ path: "/webhooks/github" });
const server = createServer((request, response) => {
  if (request.method === "GET") readers.set(Number(request.url.slice(1)), response);
  else webhooks(request, response);
});
server.keepAliveTimeout = 0;
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));
