import type { Account } from "./accounts.ts";
import type { GitHubCall } from "./calls.ts";
import type { GitHub } from "./github.ts";
import { Issue, type IssueFields } from "./issue.ts";
import { accountPayload, repositoryPayload } from "./payloads.ts";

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
  /** The calls that named this repository or something in it. */
  readonly calls: GitHubCall[] = [];
  readonly statuses: CommitStatus[] = [];
  fullName: string;
  private = false;
  /** Whether the App can see the repository, and so is sent its deliveries. */
  installed = true;
  /** Comments and edits made from now on take this long to show in reads. Their deliveries do not wait. */
  lagMs = 0;
  readonly #issues: Issue[] = [];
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

  addIssue(fields: IssueFields): Issue {
    const issue = new Issue(this, this.#issues.length + 1, fields);
    this.#issues.push(issue);
    this.github.nodes.set(issue.nodeId, issue);
    return issue;
  }

  addPullRequest(fields: IssueFields): Issue {
    return this.addIssue({ ...fields, pullRequest: true });
  }

  issue(number: number): Issue | undefined {
    const issue = this.#issues[number - 1];
    return issue?.gone ? undefined : issue;
  }

  setRole(account: Account, base: BaseRole, name: string = base): void {
    this.#roles.set(account.id, { base, name });
  }

  /** Anyone can read a public repository. */
  roleOf(account: Account): Role {
    const base = this.private ? "none" : "read";
    return this.#roles.get(account.id) ?? { base, name: base };
  }

  canWrite(account: Account): boolean {
    return ["admin", "maintain", "write"].includes(this.roleOf(account).base);
  }

  /** The old name leads here until a new repository takes it. */
  rename(by: Account, fullName: string): void {
    const from = this.name;
    this.fullName = fullName;
    this.github.names.set(fullName.toLowerCase(), this);
    this.deliver("repository", by, { action: "renamed", changes: { repository: { name: { from } } } });
  }

  visibleAt(): number {
    return this.github.now() + this.lagMs;
  }

  /** Every node id names its repository, so that a call can be charged to it before it runs. */
  nodeIdFor(prefix: string, id: number): string {
    return `${prefix}_r${this.id}_${id.toString(36)}`;
  }

  deliver(event: string, sender: Account | null, payload: object): void {
    if (!this.installed) return;
    this.github.deliver(event, {
      ...payload,
      repository: repositoryPayload(this),
      sender: accountPayload(sender),
      installation: { id: this.github.installationId(this.owner) },
    });
  }
}
