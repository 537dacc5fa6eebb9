// Moving cards. The page changes at once; if the server refuses, the next refresh puts the card back.

// One after another, so that quick moves arrive in order.
let moves = Promise.resolve();

function saveMove(card, from) {
  const { field, value, ranked } = card.parentElement.dataset;
  const edit = new URLSearchParams({ key: card.id });
  if (card.parentElement !== from) edit.set(field, value);
  if (ranked !== undefined && card.nextElementSibling) edit.set("rank", `before ${card.nextElementSibling.id}`);
  else if (ranked !== undefined && card.previousElementSibling) edit.set("rank", `after ${card.previousElementSibling.id}`);
  const where = card.parentElement === from ? "ranked" : `moved to ${card.closest(".lane").ariaLabel}`;
  hold();
  moves = moves.then(async () => {
    const { error } = await post(`/do/update_item${page.dataset.place}`, edit);
    if (error) complain(error);
    else tell(`${card.id} ${where}`, "sr");
    release();
  });
}

let drag;

document.addEventListener("dragstart", ({ target, dataTransfer }) => {
  const card = target.closest?.("li[draggable]");
  if (!card) return;
  drag = { card, from: card.parentElement, next: card.nextElementSibling };
  dataTransfer.effectAllowed = "move";
  dataTransfer.setDragImage(card, 24, 20);
  hold();
  // After the browser has taken its picture.
  requestAnimationFrame(() => drag?.card.classList.add("dragged"));
});

function followPointer(event) {
  const list = drag && event.target.closest?.(".lane")?.querySelector("ol[data-field]");
  if (!list) return;
  event.preventDefault();
  const isBelow = (other) => {
    const { top, height } = other.getBoundingClientRect();
    return other !== drag.card && event.clientY < top + height / 2;
  };
  const next = [...list.children].find(isBelow) ?? null;
  if (drag.card.parentElement !== list || drag.card.nextElementSibling !== next) list.insertBefore(drag.card, next);
}
document.addEventListener("dragenter", followPointer);
document.addEventListener("dragover", followPointer);

document.addEventListener("drop", (event) => {
  if (!drag) return;
  event.preventDefault();
  const { card, from, next } = drag;
  if (card.parentElement !== from || card.nextElementSibling !== next) saveMove(card, from);
});

document.addEventListener("dragend", () => {
  if (!drag) return;
  drag.card.classList.remove("dragged");
  drag = null;
  release();
});

function focusCard(card) {
  card?.querySelector(".title")?.focus();
}

// The list that lies `step` lists away, passing over those that `isUseful` rejects.
function listBeside(list, step, isUseful = () => true) {
  const lists = [...document.querySelectorAll(".lane > ol")].filter((other) => other === list || isUseful(other));
  return lists[lists.indexOf(list) + step];
}

const placeOf = (card) => [...card.parentElement.children].indexOf(card);
const neighbour = (card, step) => (step < 0 ? card.previousElementSibling : card.nextElementSibling);

function goFrom(card, [across, down]) {
  const isColumn = card.parentElement.matches(".cards");
  const other = listBeside(card.parentElement, across || down, (list) => list.children.length > 0);
  if (across) return focusCard(isColumn && other ? (other.children[placeOf(card)] ?? other.lastElementChild) : null);
  focusCard(neighbour(card, down) ?? (isColumn ? null : down < 0 ? other?.lastElementChild : other?.firstElementChild));
}

function shift(card, [across, down]) {
  const from = card.parentElement;
  const isColumn = from.matches(".cards");
  const other = listBeside(from, across || down);
  if (!card.draggable) return;
  if (down && neighbour(card, down) && "ranked" in from.dataset) neighbour(card, down)[down < 0 ? "before" : "after"](card);
  else if (across && isColumn && other) other.insertBefore(card, other.children[placeOf(card)] ?? null);
  else if (down && !isColumn && other) other[down < 0 ? "append" : "prepend"](card);
  else return;
  focusCard(card);
  saveMove(card, from);
}

