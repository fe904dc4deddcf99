name: tickmark
description: Wait for a person to approve, on an issue or pull request. The step fails unless the gate passes.
branding: { icon: check-square, color: green }

inputs:
  url:
    description: The service's address.
    required: true
  name:
    description: The gate's name. Runs that share an item and a name replace each other's round, unless you put the run's id in the name.
    required: true
  item:
    description: "The issue or pull request: a number or a key in this repository, owner/repo#12, owner/repo#a-key, or its address. Default: the event's. A run with no issue or pull request gets an issue of its own."
  token:
    description: "A token of the service's. Default: the job's OIDC token, which needs `id-token: write`."
  kind:
    description: quiz, approval, selection or question.
    default: approval
  digest:
    description: "What is attested. Default: the run's id, or the run's commit if the gate follows the head."
  digest-of:
    description: Files whose SHA-256 is the digest, one a line.
  title:
    description: One line that heads the comment and the lists. It is never private.
  prompt:
    description: What to ask, in Markdown.
  prompt-file:
    description: A file that holds the prompt.
  attach:
    description: A file to show whole and verbatim, such as a plan or a diff. Up to 1 MB, of which a comment shows about 50 KB.
  link:
    description: An address to show with the question.
  statement:
    description: A quiz's line to tick.
  option:
    description: A selection's options as id=label, one a line.
  checked:
    description: The ids of the options that start ticked.
  slack-channel:
    description: The id of a Slack channel in which to announce the round.
  round:
    description: The current round + 1 asks the same question again.
  approvers:
    description: Only these logins or org/team may answer.
  exclude:
    description: These logins or org/team may not answer.
  exclude-author:
    description: If true, the item's author may not answer.
  exclude-requester:
    description: If true, whoever started or re-ran the run may not answer. It needs the job's OIDC token.
  exclude-contributors:
    description: If true, whoever wrote, committed or pushed to the pull request may not approve.
  quorum:
    description: How many accounts must answer.
  expires-in:
    description: Seconds, or a time such as 30m or 4h, after which the round expires.
  valid-for:
    description: How long a decision holds. A re-run after that asks again.
  via:
    description: "How a pass may be given: tick, reply, review, slack or passkey, with commas. Default: all."
  private:
    description: If true, only the page and the API show the prompt, and only a passkey passes. Use prompt-file, since the runner logs every input.
  strict:
    description: If true, a reply approves only if it is the phrase and the gate's name.
  follow-head:
    description: >-
      If true, the gate is about the pull request's head commit, and a push asks again. The step fails as stale if the
      head has moved past its commit. A pull request's event names that commit, as do workflow_run, check_run and
      check_suite. Other events use `digest`, or else GITHUB_SHA, so set `digest` on issue_comment. In a merge queue the
      step reuses its pull request's pass. It fails there if it asks for other rules, or if it has exclude-requester and
      different people started the two runs.
  reviews:
    description: If true, the verdict of a pull request review answers.
  notify:
    description: "Logins or org/team to mention. Default: who may answer."
  notify-nobody:
    description: If true, nobody is mentioned.
  remind-after:
    description: How long until those who have not answered are reminded, once.
  timeout:
    description: How long to wait before the step fails.
  stop-on:
    description: A command, such as pause, that cancels the round and fails the step. `tickmark stop` needs no such input, unless the gate follows the head.
  park-after:
    description: >-
      How long to wait before the step fails and leaves the gate open. A pass then re-runs the run's failed jobs. It
      needs the job's OIDC token, and an App with Actions: write. `timeout` and timeout-minutes must be longer than
      this, any expiry must outlast the wait, and `valid-for` must last until the new attempt asks. A step in a merge
      queue cannot park. A round takes 20 parked runs or 256 steps, and a run takes 50 re-runs within 30 days.

outputs:
  outcome:
    description: The decision's outcome, or parked, expired, cancelled, stale, stopped, lapsed, overturned or erased.
  passed:
    description: true or false.
  approver:
    description: Whose answer decided. Empty unless the gate passed.
  approvers:
    description: Everyone whose answer counted, with commas. Empty unless the gate passed.
  actor:
    description: Whose answer or command ended the wait.
  comment:
    description: The address of that comment, or else of the gate's.
  page:
    description: The round's address on the approvers' page. Empty if the service has none.
  round:
    description: The round's number.
  selected:
    description: A selection's ids, with commas. Empty unless the gate passed.

runs:
  using: node24
  main: action/main.js
  post: action/post.js
  post-if: always()
