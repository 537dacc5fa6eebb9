// @ts-check
// Which items an action is about. Each card's box says whether it is selected, so a merge keeps the selection.

import { on, page } from "./dom.js";
import { enter } from "./drafts.js";
import { afterMerge } from "./live.js";

export const CARD = ".lane li";

/**
 * Where a range begins.
 * @type {Element | undefined}
 */
let anchor;

/**
 * @param {Element} card
 * @returns {string}
 */
export function keyOf(card) {
  return card.querySelector(".key")?.textContent ?? "";
}

/**
 * @param {Element} card
 * @returns {HTMLInputElement | null}
 */
function boxOf(card) {
  return card.querySelector("input.pick");
}

/** @returns {Element[]} */
function selectable() {
  return [...page.querySelectorAll(`${CARD}:has(> .pick)`)];
}

/** @returns {Element[]} */
export function selectedCards() {
  return selectable().filter((card) => boxOf(card)?.checked);
}

/**
 * Those that go along with a card: all that are selected if it is one of them.
 * @param {Element} card
 * @returns {Element[]}
 */
export function companyOf(card) {
  return boxOf(card)?.checked ? selectedCards() : [card];
}

/**
 * @param {Element[]} cards
 * @returns {string[]}
 */
export function keysOf(cards) {
  return [...new Set(cards.map(keyOf))];
}

/**
 * The selected items, or else the one that has the focus, or else the one whose page this is.
 * @returns {string[]}
 */
export function currentKeys() {
  // The layout offers a new item only to those who may change this project.
  if (!document.getElementById("new-item-link")) return [];
  const selected = selectedCards();
  if (selected.length > 0) return keysOf(selected);
  const focused = document.activeElement?.closest(CARD);
  if (focused) return [keyOf(focused)];
  return location.pathname.match(/^\/items\/([^/]+)$/)?.slice(1) ?? [];
}

/**
 * @param {Element[]} cards
 * @param {boolean} isSelected
 * @returns {void}
 */
function select(cards, isSelected) {
  for (const box of cards.map(boxOf)) if (box) enter(box, String(isSelected));
}

/**
 * @param {Element} card
 * @returns {void}
 */
export function toggle(card) {
  anchor = card;
  select([card], !boxOf(card)?.checked);
}

/**
 * From the card that was last chosen up to this one.
 * @param {Element} card
 * @param {boolean} [isSelected]
 * @returns {void}
 */
export function selectUpTo(card, isSelected = true) {
  const cards = selectable();
  const ends = [anchor?.isConnected ? anchor : card, card].map((end) => cards.indexOf(end));
  select(cards.slice(Math.min(...ends), Math.max(...ends) + 1), isSelected);
  anchor = card;
}

/** @returns {boolean} Whether there is anything to select. */
export function selectAll() {
  select(selectable(), true);
  return selectable().length > 0;
}

/** @returns {void} */
export function clearSelection() {
  select(selectedCards(), false);
  anchor = undefined;
}

/** @returns {void} */
function showCount() {
  const count = document.getElementById("selected-count");
  if (count) count.textContent = `${keysOf(selectedCards()).length} selected`;
}

on("click", `${CARD}:has(> .pick)`, (event, card) => {
  const box = boxOf(card);
  if (event.target === box) {
    if (event.shiftKey) selectUpTo(card, box?.checked);
    anchor = card;
  } else if (event.shiftKey) {
    event.preventDefault();
    getSelection()?.removeAllRanges();
    selectUpTo(card);
  }
});
on("input", ".pick", () => queueMicrotask(showCount));
afterMerge(showCount);
