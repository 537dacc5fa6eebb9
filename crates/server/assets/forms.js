// @ts-check
// Sends forms without leaving the page. `docs/architecture.md` lists the attributes that say how.

import { inTurn, post } from "./calls.js";
import { on } from "./dom.js";
import { baseOf, discardDraft, draftsOf, endDraft, enter, isField, isText, keepDraft, unsavedTexts, valueOf } from "./drafts.js";
import { beforeMerge, hold, refresh, refreshAfterWrite, release } from "./live.js";
import { complain, handBack, tell } from "./notices.js";

/** @typedef {import("./calls.js").Answer} Answer */
/** @typedef {import("./drafts.js").Field} Field */
/** @typedef {{ form: HTMLFormElement, fields: FormData, answer: Answer }} Sent */
/**
 * One sending of a form, with the drafts that went with it. A form that is `cleared` is ready for the next at once.
 * @typedef {{ button: HTMLElement | null, drafts: Map<Field, string>, cleared: boolean }} Sending
 */

const FILTERS = "form#filters, form[data-filters]";
/** How long a field that saves itself must be left alone, so that stepping through its values stores only the last. */
const REST_MS = 700;

/** @type {{ selector: string, hook: (sent: Sent) => unknown }[]} */
const hooks = [];
/** @type {Map<HTMLFormElement, Sending[]>} */
const unanswered = new Map();
/** @type {Map<HTMLFormElement, number>} */
const resting = new Map();

/**
 * Hears the answers to the forms that match a selector, refusals included.
 * A hook that returns `true` has told the person, so the usual notice is left out.
 * @param {string} selector
 * @param {(sent: Sent) => unknown} hook
 * @returns {void}
 */
export function afterSend(selector, hook) {
  hooks.push({ selector, hook });
}

/**
 * @param {HTMLFormElement} form
 * @returns {boolean}
 */
function showsStoredValue(form) {
  return form.matches("[data-auto]:not([data-adds], [enctype])");
}

/**
 * @param {HTMLFormElement} form
 * @returns {boolean}
 */
function waitsForAnswer(form) {
  return form.matches("[data-stays], [data-into]") || Boolean((form.closest(".decision") ?? panelOf(form)) && !form.matches("[data-auto], [data-adds]"));
}

/**
 * What opens only to show this form. Something that merely has the form in it, as a file of a diff does, is not that.
 * @param {HTMLFormElement} form
 * @returns {Element | null}
 */
function panelOf(form) {
  return form.parentElement?.matches("details") ? form.parentElement : form.closest("dialog, [popover]");
}

/**
 * Whether this says something that the form's unanswered sendings do not.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @returns {boolean}
 */
function isNews(form, button) {
  const last = unanswered.get(form)?.at(-1);
  const drafts = draftsOf(form);
  if (!last) return drafts.length > 0 || !form.matches("[data-auto]");
  if (waitsForAnswer(form)) return false;
  if (last.cleared) return drafts.some(isEntry);
  const isOtherButton = button !== last.button && !form.matches("[data-auto]");
  return isOtherButton || drafts.some((field) => last.drafts.get(field) !== valueOf(field));
}

/**
 * @param {Field} field
 * @returns {boolean}
 */
function isEntry(field) {
  return (isText(field) || field.type === "file") && field.value !== "" && baseOf(field) === "";
}

/**
 * @param {HTMLFormElement} form
 * @returns {void}
 */
function showBusy(form) {
  form.ariaBusy = unanswered.has(form) || resting.has(form) ? "true" : null;
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @returns {Promise<void>}
 */
async function send(form, button) {
  clearTimeout(resting.get(form));
  resting.delete(form);
  showBusy(form);
  const question = button?.dataset.confirm ?? form.dataset.confirm;
  if (!isNews(form, button) || (question && !confirm(question))) return;

  const address = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const fields = fieldsOf(form, button);
  const drafts = draftsOf(form);
  const cleared = !showsStoredValue(form) && !waitsForAnswer(form) && drafts.some(isEntry);
  const sending = { button, drafts: new Map(drafts.map((field) => [field, valueOf(field)])), cleared };
  if (cleared) drafts.filter(isEntry).forEach(discardDraft);
  unanswered.set(form, [...(unanswered.get(form) ?? []), sending]);
  showBusy(form);
  const output = document.getElementById(form.dataset.into ?? "");
  output?.replaceChildren("Working on it…");
  // A decision stays as it was shown until its outcome is known.
  const decision = form.closest(".decision");
  if (decision) hold();

  const answer = await inTurn(form, async () => {
    const isOvertaken = showsStoredValue(form) && unanswered.get(form)?.at(-1) !== sending;
    return isOvertaken ? undefined : post(address, form.matches("[enctype]") ? fields : asText(fields));
  });
  const later = unanswered.get(form)?.filter((other) => other !== sending) ?? [];
  if (later.length > 0) unanswered.set(form, later);
  else unanswered.delete(form);
  showBusy(form);
  if (!answer) return void (decision && release());

  output?.replaceChildren();
  if (answer.error) takeBack(form, sending);
  else if (output) output.innerHTML = answer.html;
  else settle(form, sending);
  if (decision) conclude(decision, answer);
  if (decision) release();
  else if (!output) refreshAfterWrite();
  announce({ form, fields, answer }, button);
}

/**
 * A field with `data-base` also sends, under that name, the text from which its draft was begun.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @returns {FormData}
 */
function fieldsOf(form, button) {
  const fields = new FormData(form, button);
  for (const field of draftsOf(form)) if (field.dataset.base) fields.set(field.dataset.base, baseOf(field) ?? "");
  return fields;
}

/**
 * @param {FormData} fields
 * @returns {URLSearchParams}
 */
function asText(fields) {
  return new URLSearchParams([...fields].map(([name, value]) => [name, String(value)]));
}

/**
 * @param {Sent} sent
 * @param {HTMLElement | null} button
 * @returns {void}
 */
function announce(sent, button) {
  const { form, answer } = sent;
  const heard = hooks.filter(({ selector }) => form.matches(selector)).map(({ hook }) => hook(sent));
  const says = button?.dataset.says ?? form.dataset.says;
  if (heard.includes(true)) return;
  if (answer.error) complain(answer.error);
  else if (says) tell([says, answer.key].join(" ").trim());
}

/**
 * After a success. Whatever was typed meanwhile is the next draft.
 * @param {HTMLFormElement} form
 * @param {Sending} sending
 * @returns {void}
 */
function settle(form, { drafts, cleared }) {
  if (cleared) return;
  for (const [field, sent] of drafts) {
    if (valueOf(field) !== sent || form.ariaBusy) keepDraft(field, sent);
    else if (showsStoredValue(form) || field.dataset.base) endDraft(field);
    else discardDraft(field);
  }
  if (draftsOf(form).length === 0 && !form.matches("[data-auto]")) closePanel(form);
}

/**
 * After a refusal. A stored value shows as it is stored, and nothing that was written is lost.
 * @param {HTMLFormElement} form
 * @param {Sending} sending
 * @returns {void}
 */
function takeBack(form, { drafts, cleared }) {
  for (const [field, sent] of drafts) {
    if (showsStoredValue(form)) {
      if (valueOf(field) === sent && !form.ariaBusy) discardDraft(field);
    } else if (isText(field) && sent !== "" && (cleared || !field.isConnected)) {
      if (field.isConnected && field.value === "") enter(field, sent);
      else handBack("This was not saved.", sent);
    }
  }
}

/**
 * @param {HTMLFormElement} form
 * @returns {void}
 */
function closePanel(form) {
  const panel = panelOf(form);
  if (panel instanceof HTMLDialogElement) {
    panel.close();
  } else if (panel instanceof HTMLDetailsElement) {
    const hadFocus = panel.contains(document.activeElement);
    panel.open = false;
    if (hadFocus) panel.querySelector("summary")?.focus();
  } else if (panel instanceof HTMLElement) {
    panel.togglePopover(false);
  }
}

/**
 * A decision's form goes on naming what was first shown, until the person has been told that it changed.
 * @type {Set<Element>}
 */
const toldOfChange = new Set();

/**
 * @param {Element} decision
 * @param {Answer} answer
 * @returns {void}
 */
function conclude(decision, { error }) {
  if (error?.code === "changed_since_shown") toldOfChange.add(decision);
  // Taking one way gives up what was typed for the others.
  if (!error) [...decision.querySelectorAll("form")].flatMap(draftsOf).forEach(discardDraft);
}

beforeMerge(() => {
  // Without the mark, the merge brings the field up to date, and the mark with it.
  for (const decision of toldOfChange) {
    for (const field of decision.querySelectorAll("[data-kept]")) field.removeAttribute("data-kept");
  }
  toldOfChange.clear();
});

/**
 * @param {HTMLFormElement} form
 * @returns {void}
 */
function applyFilters(form) {
  const query = String(new URLSearchParams([...asText(new FormData(form))].filter(([, value]) => value)));
  const address = (form.getAttribute("action") ?? location.pathname) + (query && `?${query}`);
  if (address === location.pathname + location.search) return;
  history.replaceState(null, "", address);
  refresh();
}

/**
 * @param {HTMLFormElement} form
 * @returns {void}
 */
function saveNow(form) {
  clearTimeout(resting.get(form));
  resting.delete(form);
  showBusy(form);
  if (form.isConnected && draftsOf(form).length > 0) form.requestSubmit();
}

on("submit", "form", (event, form) => {
  if (!(form instanceof HTMLFormElement) || event.defaultPrevented) return;
  if (form.matches(FILTERS)) applyFilters(form);
  else if (form.matches("[method=post]:not([data-plain])")) send(form, event.submitter);
  else return;
  event.preventDefault();
});

// A date changes with each digit typed, so a typed one is saved on leaving it.
let isTyping = false;
addEventListener("keydown", () => (isTyping = true), true);
addEventListener("pointerdown", () => (isTyping = false), true);

for (const type of /** @type {const} */ (["input", "change"])) {
  on(type, "*", (_, field) => isField(field) && field.form?.matches(FILTERS) && applyFilters(field.form));
}
on("change", "form[data-auto]", ({ target }, form) => {
  if (!(form instanceof HTMLFormElement) || !isField(target) || (target.type === "date" && isTyping)) return;
  if (!showsStoredValue(form) || isText(target)) return saveNow(form);
  clearTimeout(resting.get(form));
  resting.set(form, setTimeout(saveNow, REST_MS, form));
  showBusy(form);
});
on("focusout", "form[data-auto]", (_, form) => {
  if (form instanceof HTMLFormElement && showsStoredValue(form) && document.hasFocus()) saveNow(form);
});

on("click", "[type=reset]", (_, button) => {
  if (button instanceof HTMLButtonElement && button.form) closePanel(button.form);
});
on(
  "toggle",
  "details[open]",
  (event, panel) => {
    const first = event.target === panel && panel.querySelector(":scope > form :is(input:not([type=hidden]), textarea)");
    if (first instanceof HTMLElement && !panel.querySelector("form :focus")) first.focus();
  },
  { capture: true },
);

addEventListener("beforeunload", (event) => {
  for (const form of [...resting.keys()]) saveNow(form);
  // A draft may have come back by itself, and a browser asks nothing of someone who has not touched the page.
  if (navigator.userActivation?.hasBeenActive === false) return;
  if (unsavedTexts().some((field) => field instanceof HTMLTextAreaElement)) event.preventDefault();
});
