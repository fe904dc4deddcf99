// The sandbox's stand-ins, each with a `traffic` that logs its calls and can make them go wrong.
import { Actions as PlainActions } from "../../src/sandbox/actions.ts";
import { GitHub as PlainGitHub } from "../../src/sandbox/github/github.ts";
import { servePush } from "../../src/sandbox/push.ts";
import { Slack as PlainSlack } from "../../src/sandbox/slack/slack.ts";
import { describeGraphql, describeRest, type GitHubCall } from "./github-calls.ts";
import { Traffic } from "./traffic.ts";

export class GitHub extends PlainGitHub {
  traffic = new Traffic<GitHubCall>();

  /** Its `calls` are those that named it or something in it. */
  addRepository(fullName) {
    return Object.assign(super.addRepository(fullName), { calls: [] });
  }

  serve(request, graphql) {
    const { method } = request;
    const path = new URL(request.url).pathname;
    const { kind, repository } = graphql ? describeGraphql(this, graphql) : describeRest(this, path);
    const call = { kind, method, path, at: this.now(), repositoryId: repository?.id, variables: graphql?.variables };
    repository?.calls.push(call);
    return this.traffic.pass(call, () => super.serve(request, graphql));
  }
}

export class Slack extends PlainSlack {
  traffic = new Traffic();

  serve(method, token, args) {
    return this.traffic.pass({ kind: method, args, at: this.now() }, () => super.serve(method, token, args));
  }
}

export class Actions extends PlainActions {
  traffic = new Traffic();

  constructor({ now }) {
    super({ now });
    this.now = now;
  }

  serve(request) {
    const kind = new URL(request.url).pathname.split("/").at(-1);
    return this.traffic.pass({ kind, at: this.now() }, () => super.serve(request));
  }
}

export class PushService {
  traffic = new Traffic();

  fetch = async (request) => {
    const headers = Object.fromEntries(request.headers);
    const body = Buffer.from(await request.clone().arrayBuffer());
    const reply = await servePush(request);
    return this.traffic.pass({ kind: "push", path: new URL(request.url).pathname, headers, body }, () => reply);
  };
}
