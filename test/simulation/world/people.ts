// What people do. A step that finds nothing to act on does nothing.
import { buttonsOf, escapeText } from "../../../src/sandbox/slack/messages.ts";
import { alice, walter } from "../../support/cast.ts";
import { GATES, PEOPLE, PHRASES } from "../script.ts";
import { earlierHead } from "./changes.ts";

const recent = (list, back = 0) => list.at(-1 - back) ?? list.at(-1);

const REVIEW_OUTCOMES = { APPROVED: "approved", CHANGES_REQUESTED: "changes-requested" };

/** What an answer without words means. */
export const meaningOf = (outcome) => ({ outcome, is: outcome === "changes-requested" ? "no" : "yes" });

export function peopleOn(item, { slack, clock }) {
  const { truth, issue } = item;

  /** With no box to be found on the gate that was meant, a person turns to another that has one. */
  function postOf({ gate, back }) {
    const posts = truth.posts.filter((post) => post.gate && !post.comment.deleted);
    const meant = recent(
      posts.filter((post) => post.gate === gate),
      back,
    );
    return meant?.comment.boxes.length ? meant : (posts.findLast(({ comment }) => comment.boxes.length) ?? meant);
  }
  const replyOf = ({ back }) =>
    recent(
      truth.acts.filter(({ via, comment }) => via === "reply" && !comment.deleted),
      back,
    )?.comment;

  /** The phrase, with the number of the last round that it allows, or of one further back. */
  function worded({ phrase: name, back }) {
    const phrase = PHRASES[name];
    if (!phrase?.text.includes("round N")) return phrase;
    const fits = ({ gate }) => GATES[gate]?.kind === phrase.kind && gate === (phrase.gate ?? gate);
    const { round = 1 } = recent(truth.posts.filter(fits), back) ?? {};
    return { ...phrase, round, text: phrase.text.replace("round N", `round ${round}`) };
  }

  /** True if the change left a revision. */
  function revise(comment, change) {
    const before = comment.latest;
    change();
    if (comment.latest !== before) truth.byPeople.add(comment.latest);
    return comment.latest !== before;
  }

  /** Any edit of a gate's comment that turns its one box on is a tick. */
  const onGateComment = (change) => (step) => {
    const { comment, gate, round } = postOf(step) ?? {};
    if (!comment) return;
    const who = PEOPLE[step.who];
    const wasOn = comment.boxes[0]?.checked;
    if (!revise(comment, () => change(comment, who, step))) return;
    if (!wasOn && comment.boxes[0]?.checked && GATES[gate].kind !== "selection") {
      const meaning = meaningOf(GATES[gate].kind === "quiz" ? "attested" : "approved");
      truth.acts.push({ via: "tick", who, at: clock.now, comment, revision: comment.latest, gate, round, ...meaning });
    }
  };
  const onBox = (method) =>
    onGateComment((comment, who, { box }) => comment.boxes.length && comment[method](who, box % comment.boxes.length));

  function reply(who, phrase) {
    const comment = issue.reply(who, phrase.text);
    truth.byPeople.add(comment.original);
    truth.acts.push({ via: "reply", who, at: clock.now, comment, revision: comment.original, ...phrase });
    return comment;
  }

  function remove(comment) {
    comment?.delete(walter);
    if (comment) truth.deletedAt.set(comment, clock.now);
  }

  const answers = () => truth.acts.filter(({ outcome }) => outcome);
  const noes = () => truth.acts.filter(({ is }) => is === "no");

  /** Whoever gave an answer, by default the last, speaks again. */
  function changeMind(phrase, inSlack, answer = answers().at(-1)) {
    const last = answer?.who ?? alice;
    const who = Object.keys(PEOPLE).find((name) => PEOPLE[name] === last);
    people[inSlack && truth.slackPosts.length ? "say" : "reply"]({ who, phrase });
  }

  const people = {
    tick: onBox("tick"),
    untick: onBox("untick"),
    /** Makes a long history, which the service reads in another way. */
    fidget(step) {
      for (let times = 0; times < 5; times++) for (const action of [people.tick, people.untick]) action(step);
    },
    resave: onGateComment((comment, who) => comment.edit(who, comment.body.replace(/\r?\n/g, "\r\n"))),
    alter: onGateComment((comment, who, { how }) => {
      const reworded = comment.body.replace(/^(- \[.\] .*?)( or not)?(\r?)$/m, how === "undo" ? "$1$3" : "$1 or not$3");
      comment.edit(who, how === "rewordAndTick" ? reworded.replace("- [ ]", "- [x]") : reworded);
    }),
    copy(step) {
      const original = postOf(step)?.comment;
      if (!original) return;
      const copy = reply(PEOPLE[step.who], { text: original.body, unread: true });
      if (copy.boxes.length) revise(copy, () => copy.tick(alice));
    },
    eraseRevision(step) {
      const comment = postOf(step)?.comment;
      if (comment?.revisions.length > 1) comment.deleteRevision(-1 - (step.revision % comment.revisions.length));
    },
    deleteComment: (step) => remove(postOf(step)?.comment),

    reply: (step) => reply(PEOPLE[step.who], worded(step)),
    command: (step) => people[step.inSlack && truth.slackPosts.length ? "say" : "reply"](step),
    takeBack: ({ phrase, inSlack }) => changeMind(phrase, inSlack),
    object: (step) => people.reply(step),
    relent: ({ phrase, back, inSlack }) => changeMind(phrase, inSlack, recent(noes(), back)),
    rethink: ({ gate, objects, inSlack }) =>
      changeMind(
        (objects ? "rejectNAME" : "approveNAMERound").replace("NAME", gate === "merge" ? "Merge" : "Deploy"),
        inSlack,
      ),
    /** Either its verdict speaks or its words do. */
    review({ who, verdict, phrase, ofEarlierCommit }) {
      const commit = (ofEarlierCommit && earlierHead(item)) || issue.head;
      const words = worded({ phrase });
      const comment = issue.review(PEOPLE[who], verdict, words?.text, commit);
      const outcome = verdict === "APPROVED" && phrase ? "approved-with-comments" : REVIEW_OUTCOMES[verdict];
      const meaning = outcome ? meaningOf(outcome) : words;
      const act = { via: "review", who: PEOPLE[who], at: clock.now, comment, revision: comment.original, commit };
      truth.acts.push({ ...act, ...meaning, hasDoubt: words?.is === "doubt" });
    },
    dismiss({ back }) {
      const standing = (issue.reviews ?? []).filter(({ state }) => state in REVIEW_OUTCOMES);
      const review = recent(standing, back);
      if (!review) return;
      review.dismiss(alice);
      const visibleAt = Math.max(review.original.visibleAt, issue.repository.visibleAt());
      truth.dismissals.set(review, { at: clock.now, visibleAt });
    },
    deleteReply: (step) => remove(replyOf(step)),
    hideReply(step) {
      const comment = replyOf(step);
      if (!comment || comment.minimized) return;
      comment.minimize(walter);
      truth.hiddenAt.set(comment, clock.now);
    },
    editReply(step) {
      const comment = replyOf(step);
      const editor = PEOPLE[step.who] ?? comment?.author;
      if (comment) revise(comment, () => comment.edit(editor, worded(step).text));
    },
    editRecord({ who, phrase }) {
      const comment = truth.posts.findLast((post) => post.source === "slack")?.comment;
      if (comment) revise(comment, () => comment.edit(PEOPLE[who], comment.body.replace(/^> .*/m, `> ${phrase}`)));
    },

    say({ who, as, ...step }) {
      const root = truth.slackPosts[0]?.message;
      if (!root) return;
      const phrase = worded(step);
      const text = (as === "mention" ? `<@${slack.bot.user}> ` : "") + escapeText(phrase.text);
      const { ts } = slack.reply(PEOPLE[who].slack, root, text, as === "app" ? { bot_id: "B0OTHER" } : {});
      truth.acts.push({ via: "slack", who: PEOPLE[who], at: clock.now, ts, byApp: as === "app", ...phrase });
    },
    /** On the announcement as it was first shown, so the buttons of an ended round can still be pressed. */
    press({ who, gate, back, button }) {
      const announcements = truth.slackPosts.filter((post) => post.gate === gate && buttonsOf(post.message).length);
      const { message, round } = recent(announcements, back) ?? {};
      if (!message) return;
      // Where Slack may not pass an approval, only its second button is left.
      const outcomes =
        GATES[gate].kind === "quiz"
          ? ["attested"]
          : ["approved", "changes-requested"].slice(-buttonsOf(message).length);
      const index = button % outcomes.length;
      slack.press(PEOPLE[who].slack, message, index);
      const { actions } = JSON.parse(new URLSearchParams(slack.deliveries.last.body).get("payload"));
      truth.acts.push({
        via: "slack",
        who: PEOPLE[who],
        at: clock.now,
        ts: actions[0].action_ts,
        gate,
        round,
        ...meaningOf(outcomes[index]),
      });
    },
  };
  return people;
}
