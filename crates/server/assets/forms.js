// Sends forms without leaving the page, and marks those that hold a draft.

let noticeTimer;
function tell(words, tone = "") {
  const line = Object.assign(document.createElement("p"), { textContent: words, className: tone });
  document.getElementById("notice").replaceChildren(line);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => line.remove(), tone === "bad" ? 12_000 : 3000);
}

// Resolves to the server's answer, which holds `error` if it said no.
async function post(address, body) {
  try {
    return await (await fetch(address, { method: "POST", body, headers: { accept: "application/json" } })).json();
  } catch {
    return { error: { message: "The server did not answer", hint: "Check whether it was saved, then try again" } };
  }
}

function complain({ message, hint }) {
  tell(hint ? `${message}. ${hint}.` : `${message}.`, "bad");
}

async function send(form, submitter) {
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const fields = new FormData(form, submitter);
  const typed = () => [...new FormData(form).values()].join();
  const sent = typed();
  form.ariaBusy = "true";
  const output = document.getElementById(form.dataset.into);
  output?.replaceChildren("Working on it…");
  // An answer can take a minute, and changes nothing on the page.
  if (!output) hold();
  const answer = await post(form.getAttribute("action"), form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields));
  form.ariaBusy = null;
  output?.replaceChildren();
  if (answer.error?.code === "stale_revision") {
    form.elements.revision.value = "";
    tell("This item changed while you were editing. Your text is kept: save again to put it in place of theirs.", "bad");
  } else if (answer.error) {
    complain(answer.error);
    if (answer.error.code === "changed_since_shown") toldOfChange.add(form.closest(".decision"));
    if ("auto" in form.dataset) form.reset();
  } else if (output) {
    output.innerHTML = answer.html;
  } else {
    if (form.dataset.says) tell([form.dataset.says, answer.key].join(" ").trim());
    // Whatever was typed meanwhile is the next draft.
    if (typed() === sent) settle(form);
  }
  if (!output) release();
}

function settle(form) {
  closePanel(form);
  // A field that saves itself goes on showing its new value until the server's arrives.
  const showsValue = "auto" in form.dataset && !form.querySelector("[name^=add_], [type=file]");
  if (showsValue) delete form.dataset.draft;
  else form.reset();
}

function applyFilters(form) {
  const filled = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", form.getAttribute("action") + (filled.length ? `?${new URLSearchParams(filled)}` : ""));
  refresh();
}

// One gesture sends one form: neither the rest of a double click nor a held key sends another.
document.addEventListener("click", (event) => {
  const button = event.target.closest("form[method=post] button");
  const isArriving = button?.getAnimations().some((wait) => wait.playState === "running");
  if (button && (event.detail > 1 || isArriving)) event.preventDefault();
});
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && event.target.matches("form[method=post] :is(button, input)")) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (idOf(form) === "filters") applyFilters(form);
  else if (form.method === "post" && !("plain" in form.dataset)) send(form, event.submitter);
  else return;
  event.preventDefault();
});

function noteEdit({ form }) {
  if (form?.method === "post") form.dataset.draft = "";
  else if (form && idOf(form) === "filters") applyFilters(form);
}
document.addEventListener("input", ({ target }) => noteEdit(target));

// A date changes with each digit typed, so a typed one is saved on leaving it.
let isTyping = false;
document.addEventListener("keydown", () => (isTyping = true), true);
document.addEventListener("pointerdown", () => (isTyping = false), true);
const savesItself = ({ form }) => form?.matches("[data-auto][data-draft]");
document.addEventListener("change", ({ target }) => {
  if (target.matches("select, [type=file]")) noteEdit(target);
  if (savesItself(target) && !(target.type === "date" && isTyping)) target.form.requestSubmit();
});
document.addEventListener("focusout", ({ target }) => {
  if (savesItself(target) && target.type === "date") target.form.requestSubmit();
});

document.addEventListener("reset", ({ target: form }) => {
  delete form.dataset.draft;
});

// Cancelling or saving closes the panel that a form is in.
function closePanel(form) {
  const panel = form.closest("details[open]");
  if (!panel) return;
  panel.open = false;
  panel.querySelector("summary").focus();
}
document.addEventListener("click", ({ target }) => {
  if (target.type !== "reset") return;
  closePanel(target.form);
  refresh();
});
document.addEventListener("toggle", ({ target }) => target.open && target.querySelector("input:not([type=hidden])")?.focus(), true);

// Browsers keep the clipboard from a page that came by plain HTTP, so there the text is selected instead.
document.addEventListener("click", async ({ target }) => {
  const text = target.closest("[data-copy]")?.parentElement.querySelector("pre");
  if (!text) return;
  try {
    await navigator.clipboard.writeText(text.textContent);
    tell("Copied");
  } catch {
    text.closest("details").open = true;
    getSelection().selectAllChildren(text);
    tell("The text is selected, ready to copy");
  }
});

addEventListener("beforeunload", (event) => {
  if ([...document.querySelectorAll("[data-draft] textarea")].some((field) => field.value !== field.defaultValue)) event.preventDefault();
});

