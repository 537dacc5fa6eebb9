// @ts-check
// Sees that a click goes to what it was aimed at, and only once.

import { on, page, pause } from "./dom.js";

const CONTROLS = "a, button, summary, input, select, textarea, label";
/** Links are left out: a card that somebody ranks last must not take the window with it. */
const ANCHORS = "button, summary, input, select, textarea";
const ARRIVING = "arriving";
const ARRIVING_MS = 500;
const AIMING_MS = 150;
const LONGEST_AIM_MS = 600;
/** A browser's own menu can swallow the end of a press. */
const LONGEST_PRESS_MS = 2000;

/** @type {{ x: number, y: number } | undefined} */
let pointer;
let movedAt = -Infinity;
let pressedAt = -Infinity;

addEventListener("pointermove", ({ clientX, clientY, pointerType }) => {
  if (pointerType === "touch" || (pointer?.x === clientX && pointer.y === clientY)) return;
  pointer = { x: clientX, y: clientY };
  movedAt = performance.now();
});
document.documentElement.addEventListener("pointerleave", () => (pointer = undefined));
addEventListener("pointerdown", () => (pressedAt = performance.now()), true);
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (pressedAt = movedAt = -Infinity), true);

/**
 * @param {string} selector
 * @returns {Element | null}
 */
function underPointer(selector) {
  const found = pointer ? document.elementFromPoint(pointer.x, pointer.y)?.closest(selector) : null;
  return found && page.contains(found) ? found : null;
}

/**
 * Waits for a press to end, and for a moment if the pointer is still on its way to a control.
 * @returns {Promise<void>}
 */
export async function pointerRests() {
  const began = performance.now();
  for (let now = began; ; now = performance.now()) {
    const isAiming = now - movedAt < AIMING_MS && now - began < LONGEST_AIM_MS && underPointer(CONTROLS);
    if (!isAiming && now - pressedAt > LONGEST_PRESS_MS) return;
    await pause(30);
  }
}

/**
 * Makes a change to the page, and scrolls so that the control under the pointer stays there.
 * Where that cannot be done, whatever has come in its place takes no click for a moment.
 * @param {() => void} change
 * @returns {void}
 */
export function keepingAim(change) {
  const aimedAt = underPointer(CONTROLS);
  const address = aimedAt?.getAttribute("href");
  const anchor = underPointer(ANCHORS);
  const top = anchor?.getBoundingClientRect().top ?? 0;
  const decisions = new Map(decisionButtons().map((button) => [button, standingOf(button)]));
  change();
  if (anchor?.checkVisibility()) scrollWith(anchor, anchor.getBoundingClientRect().top - top);

  const arrived = underPointer(CONTROLS);
  if (arrived && (arrived !== aimedAt || arrived.getAttribute("href") !== address)) {
    arrived.animate({ filter: ["grayscale(1)", "none"] }, { id: ARRIVING, duration: ARRIVING_MS });
  }
  for (const button of decisionButtons()) {
    if (decisions.get(button) !== standingOf(button)) for (const wait of waitsOf(button)) wait.currentTime = 0;
  }
}

/**
 * @param {Element} anchor
 * @param {number} distance
 * @returns {void}
 */
function scrollWith(anchor, distance) {
  if (Math.abs(distance) < 1 || Math.abs(distance) > innerHeight) return;
  let left = distance;
  for (let box = anchor.parentElement; box && box !== page; box = box.parentElement) {
    const before = box.scrollTop;
    box.scrollTop += left;
    left -= box.scrollTop - before;
  }
  // A short page needs room to scroll into.
  if (left >= 1) document.documentElement.style.setProperty("--least-height", `${scrollY + left + innerHeight}px`);
  scrollBy(0, left);
}

/** @returns {Element[]} */
function decisionButtons() {
  return [...page.querySelectorAll(".decision button")];
}

/**
 * Where a decision's button is, and what it would send.
 * @param {Element} button
 * @returns {string}
 */
function standingOf(button) {
  const { x, y } = button.getBoundingClientRect();
  const form = button.closest("form");
  const fields = [...(form?.querySelectorAll("[type=hidden]") ?? [])].map((field) => field.getAttribute("value"));
  const shown = button.closest(".decision")?.getAttribute("data-shown");
  return [Math.round(x), Math.round(y), shown, form?.getAttribute("action"), ...fields].join();
}

/**
 * @param {Element} control
 * @returns {Animation[]}
 */
function waitsOf(control) {
  return control.getAnimations().filter((it) => (it instanceof CSSAnimation ? it.animationName : it.id) === ARRIVING);
}

// One gesture does one thing: the rest of a double click does nothing, whatever it lands on.
let lastClickActed = false;
on("input", "*", () => (lastClickActed = false));
on(
  "click",
  "*",
  (event, target) => {
    const control = target.closest(CONTROLS);
    const isArriving = control && waitsOf(control).some((wait) => wait.playState === "running");
    if (isArriving || (event.detail > 1 && lastClickActed)) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      const form = control instanceof HTMLButtonElement ? control.form : null;
      lastClickActed = form?.getAttribute("method") === "post" || Boolean(control?.matches("#notice button, summary"));
    }
  },
  { capture: true },
);
on("keydown", "form[method=post] :is(button, input)", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
});
