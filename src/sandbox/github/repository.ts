import { createHash } from "node:crypto";
import type { Account } from "./accounts.ts";
import type { App } from "./credentials.ts";
import type { GitHub } from "./github.ts";
import { Issue, PullRequest, type PullRequestFields } from "./issue.ts";
import { accountPayload, repositoryPayload } from "./payloads.ts";
import { Comment } from "./posts.ts";
import { Runs } from "./runs.ts";

export type BaseRole = "admin" | "maintain" | "write" | "triage" | "read" | "none";

export interface Role {
  /** A custom role has a name of its own and inherits from `base`. */
  name: string;
  base: BaseRole;
}

export interface CommitStatus {
  sha: string;
  state: string;
  context: string;
  description?: string;
  target_url?: string;
}

export class Repository {
  readonly github: GitHub;
  readonly id: number;
  readonly nodeId: string;
  readonly statuses: CommitStatus[] = [];
  fullName: string;
  private = true;
  hasIssues = true;
  deleted = false;
  /** Whether the App can see the repository, and so is sent its deliveries. */
  installed = true;
  /** Comments, reviews, edits and changes to runs made from now on take this long to show in reads. Their deliveries do not wait. */
  lagMs = 0;
  readonly issues: Issue[] = [];
  readonly runs: Runs = new Runs(this);
  readonly #roles = new Map<number, Role>();

  constructor(github: GitHub, id: number, fullName: string) {
    this.github = github;
    this.id = id;
    this.nodeId = this.nodeIdFor("R", id);
    this.fullName = fullName;
  }

  get owner(): string {
    return this.fullName.slice(0, this.fullName.indexOf("/"));
  }

  get name(): string {
    return this.fullName.slice(this.owner.length + 1);
  }

  get url(): string {
    return `${this.github.webUrl}/${this.fullName}`;
  }

  /** Without a delivery, as if it had been there all along. */
  addIssue(fields: PullRequestFields & { pullRequest?: boolean }): Issue {
    if (fields.pullRequest) return this.addPullRequest(fields);
    return this.#add(new Issue(this, this.issues.length + 1, fields));
  }

  addPullRequest(fields: PullRequestFields): PullRequest {
    return this.#add(new PullRequest(this, this.issues.length + 1, fields));
  }

  openPullRequest(fields: PullRequestFields): PullRequest {
    const pull = this.addPullRequest(fields);
    pull.announce("opened", fields.author);
    return pull;
  }

  newCommit(): string {
    return createHash("sha1").update(String(this.github.nextId())).digest("hex");
  }

  /** The state that the commit shows for a context, which is the last one posted. */
  statusOf(sha: string, context: string): string | undefined {
    return this.statuses.findLast((status) => status.sha === sha && status.context === context)?.state;
  }

  issue(number: number): Issue | undefined {
    const issue = this.issues[number - 1];
    return issue?.gone ? undefined : issue;
  }

  comment(id: number): Comment | undefined {
    const comment = this.github.nodes.get(this.nodeIdFor("IC", id));
    return comment instanceof Comment && !comment.deleted && !comment.issue.gone ? comment : undefined;
  }

  setRole(account: Account, base: BaseRole, name: string = base): void {
    this.#roles.set(account.id, { base, name });
  }

  /** Anyone can read a public repository. */
  roleOf(account: Account): Role {
    const base = this.private ? "none" : "read";
    const role = this.#roles.get(account.id);
    return role && role.base !== "none" ? role : { base, name: base };
  }

  hasCollaborator(account: Account): boolean {
    return (this.#roles.get(account.id)?.base ?? "none") !== "none";
  }

  /** A private App can be installed only by its owner. */
  hasInstalled(app: App): boolean {
    return this.installed && (app.public || app.owner.toLowerCase() === this.owner.toLowerCase());
  }

  canWrite(account: Account): boolean {
    return ["admin", "maintain", "write"].includes(this.roleOf(account).base);
  }

  /** The old name leads here until a new repository takes it. */
  rename(by: Account, fullName: string): void {
    const from = this.name;
    this.#takeName(fullName);
    this.deliver("repository", by, { action: "renamed", changes: { repository: { name: { from } } } });
  }

  /** Moves to another owner, and so to another installation. Ids stay, and the old name leads here. */
  transfer(by: Account, owner: string): void {
    const from = { [this.github.ownerType(this.owner).toLowerCase()]: { login: this.owner } };
    this.#takeName(`${owner}/${this.name}`);
    this.deliver("repository", by, { action: "transferred", changes: { owner: { from } } });
  }

  delete(by: Account): void {
    this.deleted = true;
    this.deliver("repository", by, { action: "deleted" });
  }

  visibleAt(): number {
    return this.github.now() + this.lagMs;
  }

  /** Every node id names its repository, so that a call can be charged to it before it runs. */
  nodeIdFor(prefix: string, id: number): string {
    return `${prefix}_r${this.id}_${id.toString(36)}`;
  }

  /** Tells the App, if it is installed here and subscribes to the event. */
  deliver(event: string, sender: Account | null, payload: object): void {
    const { app } = this.github;
    if (!this.hasInstalled(app) || !app.events.includes(event)) return;
    if (event === "merge_group" && !app.permissions.merge_queues) return;
    this.github.deliver(event, {
      ...payload,
      repository: repositoryPayload(this),
      sender: accountPayload(sender),
      installation: { id: this.github.installationId(this.owner) },
    });
  }

  #add<Item extends Issue>(item: Item): Item {
    this.issues.push(item);
    this.github.nodes.set(item.nodeId, item);
    return item;
  }

  #takeName(fullName: string): void {
    this.fullName = fullName;
    this.github.names.set(fullName.toLowerCase(), this);
  }
}
