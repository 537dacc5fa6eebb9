// @ts-check
// Keyboard shortcuts. A page offers one by marking an element with data-key, or a link with data-go.

import { undoLast } from "./changes.js";
import { on } from "./dom.js";
import { isField } from "./drafts.js";
import { editByKey } from "./editing.js";
import { focusCard, goFrom, shift } from "./moving.js";
import { togglePalette } from "./palette.js";
import { CARD, clearSelection, selectAll, selectUpTo, toggle } from "./selection.js";

/** @type {Record<string, [number, number] | undefined>} */
const DIRECTIONS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1], h: [-1, 0], l: [1, 0], k: [0, -1], j: [0, 1] };
let isGoing = false;

/**
 * @param {string} attribute
 * @param {string} key
 * @returns {HTMLElement | null}
 */
function marked(attribute, key) {
  return document.querySelector(`[${attribute}="${CSS.escape(key)}"]`);
}

/**
 * @param {KeyboardEvent} event
 * @param {import("./drafts.js").Field} field
 * @returns {void}
 */
function inField(event, field) {
  // With two buttons, there is no telling which is meant.
  const sends = event.key === "Enter" && (event.ctrlKey || event.metaKey) && !field.form?.querySelector("button[name]");
  if (sends) field.form?.requestSubmit();
  if (event.key === "Escape" && !field.closest("dialog")) field.blur();
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} Whether it was a shortcut.
 */
function withControl(event) {
  if (event.shiftKey) return false;
  const key = event.key.toLowerCase();
  if (key === "z" && !event.repeat) undoLast();
  return key === "z" || (key === "a" && selectAll());
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLElement} target
 * @returns {boolean} Whether it was a shortcut.
 */
function alone(event, target) {
  const { key } = event;
  const direction = DIRECTIONS[key.toLowerCase()];
  const card = target.closest(CARD);
  const first = document.querySelector(CARD);
  const offered = marked("data-key", key);
  const wasGoing = isGoing;
  isGoing = key === "g";
  if (key === "Escape" && !document.querySelector(":popover-open")) clearSelection();
  if (wasGoing) marked("data-go", key)?.click();
  else if (direction && card instanceof HTMLElement) (event.shiftKey ? shift : goFrom)(card, direction);
  else if (direction && first && (key.length === 1 || document.getElementById("board"))) focusCard(first);
  else if (card && key.toLowerCase() === "x") (event.shiftKey ? selectUpTo : toggle)(card);
  else if (offered?.matches("input, textarea")) offered.focus();
  else if (offered) offered.click();
  else return editByKey(key);
  return true;
}

on("keydown", "*", (event, target) => {
  if (event.defaultPrevented || event.altKey) return;
  const hasControl = event.ctrlKey || event.metaKey;
  if (hasControl && event.key.toLowerCase() === "k" && !event.shiftKey) {
    event.preventDefault();
    togglePalette();
  } else if (isField(target) && !target.matches(".pick")) {
    inField(event, target);
  } else if (!document.querySelector("dialog:modal") && (hasControl ? withControl(event) : alone(event, target))) {
    event.preventDefault();
  }
});
