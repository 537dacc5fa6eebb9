// @ts-check
// Keyboard shortcuts. A page offers one by marking an element with data-key, or a link with data-go.

import { on } from "./dom.js";
import { isField } from "./drafts.js";
import { focusCard, goFrom, shift } from "./moving.js";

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

on("keydown", "*", (event, target) => {
  const { key } = event;
  if (event.defaultPrevented) return;
  if (isField(target)) {
    // With two buttons, there is no telling which is meant.
    const sends = key === "Enter" && (event.ctrlKey || event.metaKey) && !target.form?.querySelector("button[name]");
    if (sends) target.form?.requestSubmit();
    if (key === "Escape") target.blur();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;

  const direction = DIRECTIONS[key.toLowerCase()];
  const card = target.closest(".lane li");
  const first = document.querySelector(".lane li");
  const offered = marked("data-key", key);
  const wasGoing = isGoing;
  isGoing = key === "g";
  if (wasGoing) marked("data-go", key)?.click();
  else if (direction && card instanceof HTMLElement) (event.shiftKey ? shift : goFrom)(card, direction);
  else if (direction && first && (key.length === 1 || document.getElementById("board"))) focusCard(first);
  else if (offered?.matches("input, textarea")) offered.focus();
  else if (offered) offered.click();
  else return;
  event.preventDefault();
});
