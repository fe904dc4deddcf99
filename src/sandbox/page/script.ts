/** Runs in the browser: posts what the person does, and patches the panels in place, so that focus and clicks survive. */
export const SCRIPT = `
import { Idiomorph } from "/idiomorph.js";

const OFFLINE = "The sandbox is not answering. Has it been stopped?";
const POLL_MS = 400;
const REPEAT_MS = 1000;
const ES256 = -7;
const RS256 = -257;
const people = [...document.querySelectorAll("[name=as]")];
const who = () => people.find(({ checked }) => checked).value;

// The person, the drafts and the focus belong to the tab, and outlast a reload.

function restoreDrafts() {
  for (const field of document.querySelectorAll("[data-draft]")) field.value ||= sessionStorage.getItem(field.id) ?? "";
}

function setDraft(field, text) {
  field.value = text;
  sessionStorage.setItem(field.id, text);
}

// Showing

const shown = {};
let latestRefresh = 0;
let unanswered = 0;

async function refresh() {
  const mine = ++latestRefresh;
  const response = await fetch("/panels?as=" + who()).catch(() => null);
  const body = await response?.text().catch(() => null);
  // Panels that were drawn before the person's last act would undo it on the screen.
  if (mine !== latestRefresh || unanswered > 0) return;
  document.querySelector("#notice").textContent = !body ? OFFLINE : response.ok ? "" : body;
  if (!body || !response.ok) return;
  for (const [name, markup] of Object.entries(JSON.parse(body))) {
    if (shown[name] !== markup) patch(document.querySelector("[data-panel=" + name + "]"), markup);
    shown[name] = markup;
  }
  restoreDrafts();
}

function patch(panel, markup) {
  const count = panel.childElementCount;
  const atEnd = panel.scrollHeight - panel.scrollTop - panel.clientHeight < 40;
  Idiomorph.morph(panel, markup, {
    morphStyle: "innerHTML",
    // What is unfolded and what is typed are the person's.
    callbacks: { beforeAttributeUpdated: (name) => name !== "open" && name !== "value" },
  });
  if (atEnd && count > 0 && panel.childElementCount > count) showEnd(panel);
}

function showEnd(panel) {
  panel.scrollTop = panel.scrollHeight;
}

// Acting

let sending = Promise.resolve();
let previous = {};

/** Sends acts one at a time, so that they arrive in the order of the clicks. Resolves to whether it was accepted. */
async function act(control, fields) {
  const note = control.closest("section").querySelector(".note");
  const body = new URLSearchParams({ as: who(), ...control.dataset, ...fields });
  latestRefresh++;
  unanswered++;
  sending = sending.then(() => fetch("/actions/" + body.get("action"), { method: "POST", body }).catch(() => null));
  const response = await sending;
  tell(note, response ? await response.text() : OFFLINE, response?.ok);
  unanswered--;
  refresh();
  return response?.ok;
}

function tell(note, text, isFine) {
  for (const other of document.querySelectorAll(".note")) other.textContent = "";
  note.textContent = text;
  note.classList.toggle("bad", !isFine);
  if (text) note.scrollIntoView({ block: "nearest" });
}

/** A button or a form. The same act twice in a moment, as from a bouncing key, is one act. */
async function send(control, field) {
  const text = field?.value ?? "";
  const isRepeat = previous.control === control && previous.as === who() && Date.now() - previous.at < REPEAT_MS;
  if (isRepeat && (text === previous.text || text === "")) return;
  previous = { control, text, as: who(), at: Date.now() };
  if (!(await act(control, { text }))) return;
  if (field?.value === text) setDraft(field, "");
  for (const thread of document.querySelectorAll(".thread")) showEnd(thread);
}

/** Makes a passkey for the chosen person. One from an earlier run has the same user id, so the device replaces it. */
async function enrol(button) {
  const note = button.closest("section").querySelector(".note");
  if (location.hostname !== "localhost") {
    return tell(note, "Passkeys need a host name. Open http://localhost:" + location.port + " instead.", false);
  }
  const as = who();
  const name = as + " (tickmark sandbox)";
  button.disabled = true;
  try {
    const { id, response } = await navigator.credentials.create({
      publicKey: {
        rp: { name: "tickmark sandbox" },
        user: { id: new TextEncoder().encode(name), name, displayName: name },
        challenge: crypto.getRandomValues(new Uint8Array(32)),
        pubKeyCredParams: [ES256, RS256].map((alg) => ({ type: "public-key", alg })),
        authenticatorSelection: { residentKey: "required", userVerification: "required" },
      },
    });
    const base64 = btoa(String.fromCharCode(...new Uint8Array(response.getPublicKey())));
    const publicKey = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
    tell(note, "Deploying the Worker again with the new passkey…", true);
    await act(button, { action: "enrol", as, id, publicKey });
  } catch (error) {
    tell(note, "No passkey was made. " + error.message, false);
  }
  button.disabled = false;
}

document.addEventListener("change", ({ target }) => {
  if (target.name === "as") {
    sessionStorage.setItem("as", who());
    refresh();
  } else if (target.dataset.action === "tick") {
    previous = {};
    // A box that is ticked and then cleared by the service may leave the markup as it was.
    delete shown.issue;
    act(target, { checked: target.checked });
  }
});
document.addEventListener("click", ({ target }) => {
  if (target.id === "enrol") enrol(target);
  if (target.matches("button[data-action]")) send(target, target.closest("article")?.querySelector("[data-draft]"));
});
document.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.target, event.target.elements.text);
});
document.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) target.form?.requestSubmit();
});
document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-draft]")) return;
  sessionStorage.setItem(target.id, target.value);
  target.closest("section").querySelector(".note").textContent = "";
});
addEventListener("pagehide", () => sessionStorage.setItem("focus", document.activeElement.id));

for (const person of people) person.checked ||= person.value === sessionStorage.getItem("as");
restoreDrafts();
await refresh();
// The comment that the address names was not there when the browser first looked for it.
if (location.hash) location.replace(location.hash);
document.getElementById(sessionStorage.getItem("focus"))?.focus({ preventScroll: location.hash !== "" });

for (;;) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  await refresh();
}
`;
