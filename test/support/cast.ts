const person = (id, login, slack) => ({ id, login, type: "User", slack });

/** Approver and admin, with a Slack id. In token mode the service posts as her. */
export const alice = person(1001, "alice", "U0ALICE");
/** Approver and writer, pinned by account id, with a Slack id. */
export const bob = person(1002, "bob", "U0BOB");
/** Approver and maintainer. Her Slack id is not in the configuration, and GitHub spells her login with a capital. */
export const carol = person(1003, "Carol", "U0CAROL");
/** Writer and member of the team acme/release, which the default configuration does not authorize. */
export const dave = person(1004, "dave", "U0DAVE");
/** Writer who is no approver, and a pending member of acme/release. He wrote the issue. */
export const walter = person(1005, "walter", "U0WALTER");
/** Stranger, who can only read and comment. */
export const sam = person(1006, "sam", "U0SAM");
/** Another App's bot, with write access. */
export const bot = { id: 1007, login: "helper", type: "Bot" };

export const TEAM = "acme/release";

export const channels = {
  /** Holds every grant. */
  review: "C0REVIEW",
  /** Holds only the default grant, `work-item.reply`. */
  chat: "C0CHAT",
  unlisted: "C0UNLISTED",
};

export const defaultConfig = {
  repositories: ["acme/*"],
  authorizedUsers: [
    { github: "alice", slack: alice.slack },
    { github: "bob", githubId: bob.id, slack: bob.slack },
    "carol",
  ],
  slack: {
    channels: {
      [channels.review]: { publish: ["work-item.reply", "gate.feedback", "control.command"] },
      [channels.chat]: {},
    },
  },
};

const cast = [alice, bob, carol, dave, walter, sam, bot];
const originals = structuredClone(cast);

/** Puts everybody back as described above, whatever an earlier test did to them. */
export function resetCast(github) {
  github.accounts.clear();
  github.accounts.register(github.app.bot);
  for (const [at, account] of cast.entries()) {
    github.accounts.register(Object.assign(account, originals[at], { deleted: false }));
  }
  github.accounts.setTeam(TEAM, [dave], [walter]);
}

/** A private repository in which the cast hold their roles. */
export function addRepository(github, fullName) {
  const repository = github.addRepository(fullName);
  repository.setRole(alice, "admin");
  repository.setRole(carol, "maintain");
  for (const writer of [bob, dave, walter, bot]) repository.setRole(writer, "write");
  repository.setRole(sam, "read");
  return repository;
}
