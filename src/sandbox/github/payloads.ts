// The model as REST and deliveries show it, with only the parts that the service reads.
import { type Account, restLogin } from "./accounts.ts";
import type { ChangedFile, Commit, Issue, PullRequest } from "./issue.ts";
import type { Comment, Review } from "./posts.ts";
import type { Repository } from "./repository.ts";

const GHOST: Account = { id: 10137, login: "ghost", type: "User" };

/** GitHub's times have whole seconds. */
export function timestamp(ms: number | null): string | null {
  return ms === null ? null : `${new Date(ms).toISOString().slice(0, 19)}Z`;
}

/** REST and deliveries show a deleted account as `ghost`, where GraphQL shows null. */
export function accountPayload(account: Account | null): object {
  const shown = account && !account.deleted ? account : GHOST;
  return { login: restLogin(shown), id: shown.id, type: shown.type };
}

export function repositoryPayload({ id, nodeId, name, fullName, owner }: Repository): object {
  return { id, node_id: nodeId, name, full_name: fullName, owner: { login: owner } };
}

export function issuePayload(issue: Issue): object {
  return {
    id: issue.id,
    node_id: issue.nodeId,
    number: issue.number,
    body: issue.body,
    state: issue.closedAt === null ? "open" : "closed",
    created_at: timestamp(issue.createdAt),
    updated_at: timestamp(issue.updatedAt),
    closed_at: timestamp(issue.closedAt),
  };
}

export function pullRequestPayload(pull: PullRequest): object {
  const { head, base, draft } = pull;
  return { ...issuePayload(pull), head: { sha: head }, base: { ref: base }, draft };
}

export function commentPayload({ issue, id, nodeId, author, latest }: Comment): object {
  return {
    issue: { ...issuePayload(issue), ...(issue.head && { pull_request: {} }) },
    comment: { id, node_id: nodeId, body: latest.body, user: accountPayload(author), updated_at: timestamp(latest.at) },
  };
}

export function reviewPayload({ issue, id, nodeId, submittedAt }: Review): object {
  return {
    pull_request: pullRequestPayload(issue),
    review: { id, node_id: nodeId, submitted_at: timestamp(submittedAt) },
  };
}

export function filePayload({ repository, head }: PullRequest, file: ChangedFile): object {
  const { status = file.previous_filename ? "renamed" : "modified" } = file;
  // A removed file is only in the base.
  const ref = status === "removed" ? "0".repeat(40) : head;
  return {
    ...file,
    status,
    contents_url: `${repository.url}/contents/${encodeURIComponent(file.filename)}?ref=${ref}`,
  };
}

export const commitPayload = ({ sha, author, committer }: Commit): object => ({
  sha,
  author: author && accountPayload(author),
  committer: committer && accountPayload(committer),
});
