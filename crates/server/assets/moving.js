// @ts-check
// Moving cards. The page changes at once; if the server refuses, the next refresh puts the card back.

import { call } from "./calls.js";
import { on } from "./dom.js";
import { hold, release } from "./live.js";
import { complain, tell } from "./notices.js";

/**
 * @param {HTMLElement} card
 * @param {Element | null} from
 * @returns {Promise<void>}
 */
async function saveMove(card, from) {
  const { sets, ranked } = card.parentElement?.dataset ?? {};
  const edit = new URLSearchParams({ key: card.id });
  if (card.parentElement !== from) for (const [field, value] of Object.entries(JSON.parse(sets ?? "{}"))) edit.set(field, value);
  if (ranked !== undefined && card.nextElementSibling) edit.set("rank", `before ${card.nextElementSibling.id}`);
  else if (ranked !== undefined && card.previousElementSibling) edit.set("rank", `after ${card.previousElementSibling.id}`);
  const where = card.parentElement === from ? "ranked" : `moved to ${card.closest(".lane")?.ariaLabel}`;
  const { error } = await call("update_item", edit);
  if (error) complain(error);
  else tell(`${card.id} ${where}`, { tone: "sr" });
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
  const lists = [...document.querySelectorAll(".lane > ol")].filter((other) => other === list || isUseful(other));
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
  const other = listBeside(from, across || down);
  const beside = neighbour(card, down);
  if (down && beside && "ranked" in from.dataset) beside[down < 0 ? "before" : "after"](card);
  else if (across && isColumn && other) other.insertBefore(card, other.children[[...from.children].indexOf(card)] ?? null);
  else if (down && !isColumn && other) other[down < 0 ? "append" : "prepend"](card);
  else return;
  focusCard(card);
  saveMove(card, from);
}
