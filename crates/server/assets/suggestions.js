// @ts-check
// Suggests while one types: in an input with data-suggest, and after an @ in a text area with data-mentions.

import { read } from "./calls.js";
import { make, on, pause } from "./dom.js";
import { enter } from "./drafts.js";
import { afterMerge } from "./live.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextField */
/** @typedef {{ value: string, label: string, note: string }} Suggestion */

const FIELDS = "[data-suggest], [data-mentions]";
/** An @ at the start of a word, and up to two words of a name after it. */
const MENTION = /(?<![A-Za-z0-9/@.])@((?:[^\s@]+(?: [^\s@]*)?)?)$/u;
const TYPING_MS = 80;

const list = make("ul", { id: "suggestions", role: "listbox", ariaLabel: "Suggestions", popover: "manual" });

/** @type {{ field: TextField, found: Suggestion[], active: number } | undefined} */
let shown;
/**
 * The latest look-up, until it has been answered.
 * @type {Promise<void> | undefined}
 */
let looking;
let turn = 0;

/**
 * @param {unknown} element
 * @returns {element is TextField}
 */
function isTextField(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

/**
 * What a suggestion would take the place of.
 * @param {TextField} field
 * @returns {string | undefined}
 */
function soughtIn(field) {
  if (field.dataset.suggest) return field.value;
  return field.value.slice(0, field.selectionStart ?? 0).match(MENTION)?.[1];
}

/**
 * @param {TextField} field
 * @param {string | undefined} sought
 * @returns {void}
 */
function suggest(field, sought) {
  if (sought === undefined) return close();
  const own = ++turn;
  const address = new URL(field.dataset.suggest ?? field.dataset.mentions ?? "", location.href);
  address.searchParams.set("q", sought);
  looking = pause(TYPING_MS).then(async () => {
    const answer = own === turn ? await read(address.href) : {};
    if (own !== turn) return;
    looking = undefined;
    /** @type {Suggestion[]} */
    const found = answer.suggestions ?? [];
    const isBlank = Boolean(field.dataset.suggest) && sought.trim() === "";
    shown = found.length > 0 ? { field, found, active: isBlank ? -1 : found.findIndex((it) => holds(it, sought)) } : undefined;
    draw(field);
  });
}

/**
 * Only such a suggestion is taken by Enter or Tab alone. One that is merely alike is a guess, which the person has to choose.
 * @param {Suggestion} suggestion
 * @param {string} sought
 * @returns {boolean}
 */
function holds({ value, label }, sought) {
  const own = `${value} ${label}`.toLowerCase();
  return sought.toLowerCase().split(/\s+/).every((word) => own.includes(word));
}

/** @returns {void} */
function close() {
  const field = shown?.field;
  turn++;
  shown = looking = undefined;
  if (field) draw(field);
}

/**
 * @param {TextField} field
 * @returns {void}
 */
function draw(field) {
  if (field.role === "combobox") field.ariaExpanded = String(Boolean(shown));
  field.removeAttribute("aria-controls");
  field.removeAttribute("aria-activedescendant");
  if (!shown) return list.remove();
  const { found, active } = shown;
  list.replaceChildren(...found.map((suggestion, place) => option(suggestion, place, place === active)));
  field.setAttribute("aria-controls", list.id);
  if (active >= 0) field.setAttribute("aria-activedescendant", `suggestion-${active}`);
  // Outside an open dialog it would take no click.
  (field.closest("dialog, [popover], main") ?? document.body).append(list);
  list.showPopover();
  position();
}

/**
 * @param {Suggestion} suggestion
 * @param {number} place
 * @param {boolean} isActive
 * @returns {HTMLElement}
 */
function option({ value, label, note }, place, isActive) {
  const row = make("li", { id: `suggestion-${place}`, role: "option", ariaSelected: String(isActive) });
  if (label) row.append(make("span", { className: "key" }, value));
  row.append(make("span", { className: "spring" }, label || value), make("small", {}, note));
  row.addEventListener("click", () => choose(value));
  return row;
}

/**
 * Below its field if there is room, and else above, but always in the window.
 * @returns {void}
 */
function position() {
  if (!shown) return;
  const field = shown.field.getBoundingClientRect();
  const { width, height } = list.getBoundingClientRect();
  const top = field.bottom + height < innerHeight ? field.bottom + 4 : field.top - height - 4;
  list.style.top = `${top < 0 ? innerHeight - height - 8 : top}px`;
  list.style.left = `${Math.max(8, Math.min(field.left, document.documentElement.clientWidth - width - 8))}px`;
}

/**
 * @param {string} value
 * @returns {void}
 */
function choose(value) {
  const field = shown?.field;
  if (!field) return;
  if (field.dataset.suggest) {
    enter(field, value);
    field.dispatchEvent(new Event("change", { bubbles: true }));
    if (field.form?.matches("[data-adds]")) field.form.requestSubmit();
  } else {
    const caret = field.selectionStart ?? 0;
    field.setRangeText(`${value} `, caret - (soughtIn(field)?.length ?? 0), caret, "end");
    enter(field, field.value);
  }
  close();
}

/**
 * Enter came before the suggestions did.
 * @param {TextField} field
 * @returns {Promise<void>}
 */
async function chooseOnArrival(field) {
  const own = turn;
  await looking;
  if (own !== turn) return;
  if (shown && shown.active >= 0) choose(shown.found[shown.active].value);
  else field.form?.requestSubmit();
}

on("input", FIELDS, (event, field) => event.isTrusted && isTextField(field) && suggest(field, soughtIn(field)));
on("click", FIELDS, (_, field) => {
  if (field instanceof HTMLInputElement) {
    if (!shown) field.select();
    suggest(field, "");
  } else {
    close();
  }
});
on("focusout", FIELDS, close);
on("submit", "form", close);
on(
  "keydown",
  FIELDS,
  (event, field) => {
    if (!isTextField(field) || event.isComposing || event.ctrlKey || event.metaKey) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const isPicker = Boolean(field.dataset.suggest);
    if (shown && step) {
      const count = shown.found.length;
      shown.active = shown.active < 0 && step < 0 ? count - 1 : (shown.active + step + count) % count;
      draw(field);
    } else if (step && isPicker) suggest(field, "");
    else if (event.key === "Enter" && isPicker && looking) chooseOnArrival(field);
    else if (shown && shown.active >= 0 && ["Enter", "Tab"].includes(event.key) && !looking) choose(shown.found[shown.active].value);
    else if (shown && event.key === "Escape") close();
    else return void (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key) && !isPicker && close());
    event.preventDefault();
  },
  { capture: true },
);
// The field keeps the focus.
list.addEventListener("mousedown", (event) => event.preventDefault());
addEventListener("scroll", position, true);
addEventListener("resize", position);
afterMerge(() => {
  if (shown?.field.isConnected) draw(shown.field);
  else if (shown) close();
});
