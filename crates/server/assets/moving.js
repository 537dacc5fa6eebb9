// @ts-check
// Moving cards. The page changes at once; if the server refuses, the next refresh puts the card back.

import { change } from "./changes.js";
import { on } from "./dom.js";
import { hold, refresh, release } from "./live.js";
import { companyOf, keyOf, keysOf } from "./selection.js";

/**
 * The fields that the cards of a list have for being there.
 * @param {Element | null} list
 * @returns {Record<string, string | undefined>}
 */
function fieldsOf(list) {
  return JSON.parse(list?.getAttribute("data-sets") ?? "{}");
}

/**
 * Where a card now is, by its nearest neighbour that is not moving too.
 * @param {Element} card
 * @param {Element[]} moving
 * @returns {string | undefined}
 */
function placeOf(card, moving) {
  const staying = [...(card.parentElement?.children ?? [])].filter((other) => other === card || !moving.includes(other));
  const place = staying.indexOf(card);
  if (staying[place + 1]) return `before ${keyOf(staying[place + 1])}`;
  return staying[place - 1] && `after ${keyOf(staying[place - 1])}`;
}

/**
 * A selected card takes the others along.
 * @param {HTMLElement} card
 * @param {Element | null} from
 * @returns {void}
 */
function saveMove(card, from) {
  const list = card.parentElement;
  const moving = companyOf(card);
  const origins = moving.map((other) => fieldsOf(other === card ? from : other.parentElement));
  const differing = Object.entries(fieldsOf(list)).filter(([name, value]) => origins.some((had) => had[name] !== value));
  const { label, ...fields } = Object.fromEntries(differing);
  /** @type {import("./changes.js").Patch} */
  const patch = { ...fields, rank: list?.hasAttribute("data-ranked") ? placeOf(card, moving) : undefined };
  if (label !== undefined) {
    patch.remove_labels = origins.map((had) => had.label).filter((old) => old !== label);
    patch.add_labels = label ? [label] : [];
  }
  if (differing.length > 0 || patch.rank) change(keysOf(moving), patch);
  else refresh();
}

/** @type {{ card: HTMLElement, from: Element | null, next: Element | null } | undefined} */
let drag;

on("dragstart", "li[draggable]", ({ dataTransfer }, card) => {
  if (!dataTransfer) return;
  drag = { card, from: card.parentElement, next: card.nextElementSibling };
  dataTransfer.effectAllowed = "move";
  dataTransfer.setDragImage(card, 24, 20);
  hold();
  // After the browser has taken its picture.
  requestAnimationFrame(() => drag?.card.classList.add("dragged"));
});

/**
 * @param {DragEvent} event
 * @param {HTMLElement} lane
 * @returns {void}
 */
function followPointer(event, lane) {
  const list = lane.querySelector("ol[data-sets]");
  const card = drag?.card;
  if (!list || !card) return;
  event.preventDefault();
  const next = [...list.children].find((other) => {
    const { top, height } = other.getBoundingClientRect();
    return other !== card && event.clientY < top + height / 2;
  });
  if (card.parentElement !== list || card.nextElementSibling !== (next ?? null)) list.insertBefore(card, next ?? null);
}
on("dragenter", ".lane", followPointer);
on("dragover", ".lane", followPointer);

document.addEventListener("drop", (event) => {
  if (!drag) return;
  event.preventDefault();
  const { card, from, next } = drag;
  if (card.parentElement !== from || card.nextElementSibling !== next) saveMove(card, from);
});

document.addEventListener("dragend", () => {
  if (!drag) return;
  drag.card.classList.remove("dragged");
  drag = undefined;
  release();
});

/**
 * @param {Element | null | undefined} card
 * @returns {void}
 */
export function focusCard(card) {
  const title = card?.querySelector(".title");
  if (title instanceof HTMLElement) title.focus();
}

/**
 * The list that lies `step` lists away, passing over those that `isUseful` rejects.
 * @param {Element} list
 * @param {number} step
 * @param {(list: Element) => boolean} [isUseful]
 * @returns {Element | undefined}
 */
function listBeside(list, step, isUseful = () => true) {
  const lists = [...document.querySelectorAll(".lane ol")].filter((other) => other === list || isUseful(other));
  return lists[lists.indexOf(list) + step];
}

/**
 * @param {Element} card
 * @param {number} step
 * @returns {Element | null}
 */
function neighbour(card, step) {
  return step < 0 ? card.previousElementSibling : card.nextElementSibling;
}

/**
 * @param {HTMLElement} card
 * @param {[number, number]} direction
 * @returns {void}
 */
export function goFrom(card, [across, down]) {
  const from = card.parentElement;
  if (!from) return;
  const isColumn = from.matches(".cards");
  const other = listBeside(from, across || down, (list) => list.children.length > 0);
  const place = [...from.children].indexOf(card);
  if (across) return focusCard(isColumn && other ? (other.children[place] ?? other.lastElementChild) : null);
  focusCard(neighbour(card, down) ?? (isColumn ? null : down < 0 ? other?.lastElementChild : other?.firstElementChild));
}

/**
 * @param {HTMLElement} card
 * @param {[number, number]} direction
 * @returns {void}
 */
export function shift(card, [across, down]) {
  const from = card.parentElement;
  if (!from || !card.draggable) return;
  const isColumn = from.matches(".cards");
  const other = listBeside(from, across || down, (list) => list.matches("[data-sets]") && list.closest(".board") === from.closest(".board"));
  const beside = neighbour(card, down);
  if (down && beside && "ranked" in from.dataset) beside[down < 0 ? "before" : "after"](card);
  else if (across && isColumn && other) other.insertBefore(card, other.children[[...from.children].indexOf(card)] ?? null);
  else if (down && !isColumn && other) other[down < 0 ? "append" : "prepend"](card);
  else return;
  focusCard(card);
  saveMove(card, from);
}
