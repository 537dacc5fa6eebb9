// @ts-check
// Which fields hold something that a person has entered and the server does not have yet.
// Every other field shows what the server last drew.

import { on, page } from "./dom.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

const FIELDS = "input:not([type=hidden]), textarea, select";
const TEXTS = "textarea, input:is(:not([type]), [type=text], [type=search], [type=url], [type=email])";

/**
 * Each draft, with what its field held before the editing began.
 * @type {Map<Field, string>}
 */
const bases = new Map();

/**
 * @param {unknown} thing
 * @returns {thing is Field}
 */
export function isField(thing) {
  return thing instanceof Element && thing.matches(FIELDS);
}

/**
 * @param {Field} field
 * @returns {boolean}
 */
export function isText(field) {
  return field.matches(TEXTS);
}

/**
 * @param {Field} field
 * @returns {field is HTMLInputElement & { type: "checkbox" | "radio" }}
 */
function isBox(field) {
  return field.type === "checkbox" || field.type === "radio";
}

/**
 * @param {Field} field
 * @returns {string}
 */
export function valueOf(field) {
  return isBox(field) ? String(field.checked) : field.value;
}

/**
 * What the server last drew in a field.
 * @param {Field} field
 * @returns {string}
 */
export function drawnValue(field) {
  if (field instanceof HTMLSelectElement) {
    return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value ?? "";
  }
  return isBox(field) ? String(field.defaultChecked) : field.defaultValue;
}

/**
 * @param {Field} field
 * @param {string} value
 * @returns {void}
 */
function show(field, value) {
  if (valueOf(field) === value) return;
  if (isBox(field)) field.checked = value === "true";
  else field.value = value;
}

/**
 * What a draft was begun from. A field with no draft has none.
 * @param {Field} field
 * @returns {string | undefined}
 */
export function baseOf(field) {
  return bases.get(field);
}

/**
 * @param {HTMLFormElement} form
 * @returns {Field[]}
 */
export function draftsOf(form) {
  return [...bases.keys()].filter((field) => field.form === form);
}

/**
 * Makes what a field shows a draft. A script that sets a field's value calls this, or `enter`.
 * @param {Field} field
 * @param {string} [base]
 * @returns {void}
 */
export function keepDraft(field, base = bases.get(field) ?? drawnValue(field)) {
  bases.set(field, base);
}

/**
 * Puts a value in a field as if it had been typed.
 * @param {Field} field
 * @param {string} value
 * @returns {void}
 */
export function enter(field, value) {
  show(field, value);
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * The field goes on showing its value until the next merge brings the server's.
 * @param {Field} field
 * @returns {void}
 */
export function endDraft(field) {
  bases.delete(field);
}

/**
 * @param {Field} field
 * @returns {void}
 */
export function discardDraft(field) {
  endDraft(field);
  show(field, drawnValue(field));
}

/**
 * Those that leaving the page would lose.
 * @returns {Field[]}
 */
export function unsavedTexts() {
  return [...bases.keys()].filter((field) => isUnsavedText(field) && field.isConnected);
}

/**
 * @param {Field} field
 * @returns {boolean}
 */
function isUnsavedText(field) {
  const isForSending = field.form?.getAttribute("method") === "post" && !field.form.dataset.into;
  return isForSending && isText(field) && field.value.trim() !== "" && field.value !== bases.get(field);
}

/**
 * Makes a change to the page, after which drafts are as they were and other fields are as the server drew them.
 * @param {() => void} change
 * @returns {Field[]} Unsaved texts whose fields have gone.
 */
export function keepingDrafts(change) {
  const values = new Map([...bases.keys()].map((field) => [field, valueOf(field)]));
  change();
  const lost = [];
  for (const [field, value] of values) {
    const isBusy = Boolean(field.form?.ariaBusy);
    const isOffered = !(field instanceof HTMLSelectElement) || [...field.options].some((it) => it.value === value);
    if (!field.isConnected && !isBusy && isUnsavedText(field)) lost.push(field);
    const isSpent = !isBusy && (value === drawnValue(field) || value === bases.get(field));
    if (!field.isConnected || !isOffered || isSpent) endDraft(field);
    else show(field, value);
  }
  for (const field of page.querySelectorAll(FIELDS)) {
    if (isField(field) && !bases.has(field) && !field.closest("[data-kept]")) show(field, drawnValue(field));
  }
  return lost;
}

/**
 * @param {Event} event
 * @returns {void}
 */
function noteEdit({ target }) {
  if (!isField(target)) return;
  // Choosing one radio button changes the others without an event.
  const group = target.type === "radio" ? document.getElementsByName(target.name) : [target];
  for (const field of group) if (isField(field) && field.form === target.form) keepDraft(field);
}
on("input", FIELDS, noteEdit, { capture: true });
on("change", "select, [type=file], [type=checkbox], [type=radio]", noteEdit, { capture: true });
on("reset", "form", (_, form) => form instanceof HTMLFormElement && draftsOf(form).forEach(endDraft));
