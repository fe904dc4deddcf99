import { expect, vi } from "vitest";
import { addRepository, alice, bob, carol, sam, walter } from "../support/cast.ts";

/**
 * Brings the stand-ins to where the release left them. It acts as people would, with the recorded ids and times, so
 * that it need not know what else an issue or a comment holds.
 */
export function restoreWorld({ github, slack }, { app, repository: recorded, issues, slack: messages }) {
  Object.assign(github.app, { permissions: app.permissions, events: app.events });
  const accounts = [alice, bob, carol, sam, walter, github.app.bot];
  const account = (id) => accounts.find((each) => each.id === id);

  // The release's harness had made one repository before this one, and ids are given in turn.
  addRepository(github, "acme/earlier");
  const repository = addRepository(github, recorded.fullName);
  repository.statuses.push(...recorded.statuses);
  expect([repository.id, github.app.bot.id]).toEqual([recorded.id, app.botId]);

  const [now, nextId] = [vi.spyOn(github, "now"), vi.spyOn(github, "nextId")];
  github.deliveries.mode = "lose";
  for (const { id, nodeId, title, author, createdAt, head, updatedAt, closedAt, comments } of issues) {
    now.mockReturnValue(createdAt);
    nextId.mockReturnValue(id);
    const issue = repository.addIssue({ author: account(author), title, pullRequest: head !== null });
    expect(issue.nodeId).toBe(nodeId);
    for (const { id, nodeId, revisions } of comments) {
      const [original, ...edits] = revisions;
      now.mockReturnValue(original.at);
      nextId.mockReturnValue(id);
      const comment = issue.seed(account(original.editor), original.body);
      for (const { at, editor, body } of edits) {
        now.mockReturnValue(at);
        comment.edit(account(editor), body);
      }
      expect(comment).toMatchObject({ nodeId, revisions: revisions.map(({ id, at }) => ({ id, at })) });
    }
    Object.assign(issue, { head, updatedAt, closedAt });
  }
  for (const spy of [now, nextId]) spy.mockRestore();
  github.deliveries.mode = "deliver";

  // New comments must sort after the old ones.
  const lastId = Math.max(...issues.flatMap((issue) => [issue, ...issue.comments]).map(({ id }) => id));
  while (github.nextId() < lastId + 100);

  for (const message of messages) slack.messages.set(message.ts, message);
  return repository;
}
