/** Runs in the browser: posts what the person does, and swaps in the panels that have changed. */
export const SCRIPT = `
const notice = document.querySelector("#notice");
const who = () => document.querySelector("[name=as]:checked").value;
const OFFLINE = "The sandbox is not answering. Has it been stopped?";
const shown = {};
let latestRefresh = 0;

async function refresh() {
  const mine = ++latestRefresh;
  const panels = await fetch("/panels?as=" + who()).then((r) => (r.ok ? r.json() : null), () => null);
  if (mine !== latestRefresh) return;
  if (!panels) notice.textContent = OFFLINE;
  else if (notice.textContent === OFFLINE) notice.textContent = "";
  for (const [name, markup] of Object.entries(panels ?? {})) {
    if (shown[name] === markup) continue;
    const panel = document.querySelector("[data-panel=" + name + "]");
    const before = panel.childElementCount;
    panel.innerHTML = shown[name] = markup;
    if (before > 0 && panel.childElementCount > before) panel.scrollTo({ top: panel.scrollHeight, behavior: "smooth" });
  }
}

async function act(action, fields) {
  latestRefresh++;
  const body = new URLSearchParams({ ...fields, as: who() });
  const response = await fetch("/actions/" + action, { method: "POST", body }).catch(() => null);
  notice.textContent = response ? await response.text() : OFFLINE;
  // A box that was ticked and then cleared again may leave the markup as it was.
  if (action === "tick") delete shown.issue;
  refresh();
  return response?.ok;
}

document.addEventListener("change", ({ target }) => {
  if (target.dataset.box) act("tick", { ...target.dataset, checked: target.checked });
  if (target.name === "as") refresh();
});
document.addEventListener("click", ({ target }) => {
  if (target.dataset.action) act(target.dataset.action, target.dataset);
});
document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (await act(form.dataset.submit, { text: form.elements.text.value })) form.reset();
});
document.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) target.form?.requestSubmit();
});

for (;;) {
  await refresh();
  await new Promise((resolve) => setTimeout(resolve, 400));
}
`;
