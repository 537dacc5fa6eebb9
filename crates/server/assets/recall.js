// @ts-check
// Keeps what is being written through a reload, or a visit to another page. It stays in the tab's own storage.

import { on, page } from "./dom.js";
import { baseOf, draftsOf, enter, isField, isText, keepDraft, keepingDrafts, unsavedTexts, valueOf } from "./drafts.js";
import { refresh } from "./live.js";
import { handBack } from "./notices.js";

/** @typedef {import("./drafts.js").Field} Field */
/** @typedef {{ holder: string, purpose: string, value: string, base: string, isText: boolean }} Kept */

/** These are saved on leaving, or are sent by the browser with no word of whether they arrived. */
const NOT_KEPT = "form:is([data-auto], [data-plain]), dialog:not([open])";

/** @type {((holder: string) => unknown)[]} */
const hooks = [];
/** @type {string | undefined} */
let keptAt;
let isLoggingOut = false;

/**
 * Lets a script put back a form that it had opened. The hook is given the id of that form, or of what was around it.
 * @param {(holder: string) => unknown} hook
 * @returns {void}
 */
export function beforeRecall(hook) {
  hooks.push(hook);
}

/** @returns {string} */
function placeInStorage() {
  return JSON.stringify([page.dataset.visitor, location.pathname, location.search]);
}

/**
 * @param {Field} field
 * @returns {string}
 */
function holderOf(field) {
  return field.form?.closest("[id]")?.getAttribute("id") ?? "";
}

/**
 * Which field it is, and what its form is about. A draft never comes back into a form about something else.
 * @param {Field} field
 * @returns {string}
 */
function purposeOf(field) {
  const hidden = [...(field.form?.querySelectorAll("[type=hidden]:not([data-kept])") ?? [])];
  const about = hidden.filter((it) => it.getAttribute("name") !== field.dataset.base).map((it) => it.getAttribute("value"));
  const choice = field.matches("[type=checkbox], [type=radio]") ? field.value : "";
  return JSON.stringify([holderOf(field), field.name, field.type, choice, ...about]);
}

/**
 * A browser may refuse its storage, or have no room in it. The warning on leaving is then all that there is.
 * @template T
 * @param {(storage: Storage) => T} use
 * @returns {T | undefined}
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/** @returns {void} */
function forget() {
  withStorage((storage) => keptAt && storage.removeItem(keptAt));
}

/** @returns {void} */
function keep() {
  forget();
  const forms = new Set(unsavedTexts().flatMap((field) => (field.form && !field.closest(NOT_KEPT) ? [field.form] : [])));
  const fields = [...forms].flatMap(draftsOf).filter((field) => field.type !== "file" && field.type !== "password");
  /** @type {Kept[]} */
  const drafts = fields.map((field) => ({
    holder: holderOf(field),
    purpose: purposeOf(field),
    value: valueOf(field),
    base: baseOf(field) ?? "",
    isText: isText(field),
  }));
  if (drafts.length === 0 || isLoggingOut) return;
  const place = (keptAt = placeInStorage());
  withStorage((storage) => storage.setItem(place, JSON.stringify(drafts)));
}

/** @returns {Promise<void>} */
async function recall() {
  const place = placeInStorage();
  /** @type {Kept[]} */
  const drafts = withStorage((storage) => JSON.parse(storage.getItem(place) ?? "[]")) ?? [];
  if (drafts.length === 0) return;
  for (const holder of new Set(drafts.map((draft) => draft.holder))) await Promise.all(hooks.map((hook) => hook(holder)));
  const fields = [...document.forms].flatMap((form) => [...form.querySelectorAll("*")].filter(isField));
  for (const draft of drafts) {
    const field = fields.find((it) => baseOf(it) === undefined && purposeOf(it) === draft.purpose);
    if (field) putBack(field, draft);
    else if (draft.isText && draft.value.trim()) handBack("What you were writing here has no place on the page now.", draft.value);
  }
  withStorage((storage) => storage.removeItem(place));
  // The text may have changed meanwhile, which a merge shows.
  refresh();
}

/**
 * @param {Field} field
 * @param {Kept} draft
 * @returns {void}
 */
function putBack(field, { value, base }) {
  if (valueOf(field) === value) return;
  keepDraft(field, base);
  enter(field, value);
  for (let fold = field.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) fold.open = true;
}

on("submit", 'form[action="/logout"]', () => {
  isLoggingOut = true;
  withStorage((storage) => storage.clear());
});

addEventListener("pagehide", keep);
// A phone may drop a tab that is out of view without another word.
document.addEventListener("visibilitychange", () => (document.hidden ? keep() : forget()));
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) return forget();
  // After Back, the browser fills fields with what they last held, even those that are out of sight or were saved.
  const [navigation] = performance.getEntriesByType("navigation");
  if (navigation instanceof PerformanceNavigationTiming && navigation.type === "back_forward") keepingDrafts(() => {});
  recall();
});
