// @ts-check
// A list to choose from by typing, by the arrow keys or by the pointer. The palette and every field's menu are one.

import { make } from "./dom.js";

/** @typedef {{ label: string, note?: string, run: () => unknown }} Entry */
/** @typedef {(typed: string) => Entry[] | Promise<Entry[]>} Source */

const MOST_SHOWN = 60;

const heading = make("small", { id: "chooser-heading" });
const input = make("input", { role: "combobox", autocomplete: "off", spellcheck: false, ariaExpanded: "true" });
const list = make("ul", { id: "chooser-list", role: "listbox", ariaLabel: "Choices", tabIndex: -1 });
const status = make("p", { role: "status", className: "muted" });
const dialog = make("dialog", { id: "chooser", className: "chooser panel" }, heading, input, list, status);
input.setAttribute("aria-controls", list.id);
for (const named of [dialog, input]) named.setAttribute("aria-labelledby", heading.id);

/** @type {Source[]} */
let sources = [];
/** @type {Entry[]} */
let entries = [];
let active = 0;
/** Rises with each search, so that a slow answer to an earlier one is dropped. */
let round = 0;
/** Resolves once what is listed is for what has been typed. */
let listed = Promise.resolve();

/**
 * The sources' entries are listed in order, so a slow one comes last and moves nothing.
 * @param {{ title: string, hint: string, sources: Source[], value?: string, near?: Element | null }} what
 * @returns {void}
 */
export function choose(what) {
  sources = what.sources;
  heading.textContent = what.title;
  input.placeholder = what.hint;
  input.value = what.value ?? "";
  show([]);
  if (!dialog.isConnected) document.body.append(dialog);
  if (!dialog.open) dialog.showModal();
  placeNear(what.near);
  input.select();
  search();
}

/** @returns {boolean} Whether it was open. */
export function closeChooser() {
  const wasOpen = dialog.open;
  dialog.close();
  return wasOpen;
}

/**
 * Those that hold every word that was typed, with an exact match first.
 * @template {{ label: string }} Labelled
 * @param {Labelled[]} all
 * @param {string} typed
 * @returns {Labelled[]}
 */
export function matching(all, typed) {
  const sought = typed.toLowerCase();
  const words = sought.split(/\s+/);
  const found = all.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
  const exact = found.filter(({ label }) => label.toLowerCase() === sought);
  return [...new Set([...exact, ...found])];
}

/**
 * @param {Element | null | undefined} near
 * @returns {void}
 */
function placeNear(near) {
  dialog.removeAttribute("style");
  dialog.classList.toggle("near", Boolean(near));
  if (!near) return;
  const { left, top, bottom } = near.getBoundingClientRect();
  const isLow = bottom > innerHeight * 0.55;
  dialog.style.left = `${Math.max(8, Math.min(left, document.documentElement.clientWidth - dialog.offsetWidth - 8))}px`;
  dialog.style[isLow ? "bottom" : "top"] = `${(isLow ? innerHeight - top : bottom) + 6}px`;
}

/** @returns {void} */
function search() {
  const own = ++round;
  const asked = sources.map((source) => source(input.value.trim()));
  status.textContent = "";
  listed = new Promise((resolve) => {
    gather(own, asked, resolve).finally(resolve);
  });
}

/**
 * @param {number} own The round that this is for.
 * @param {ReturnType<Source>[]} asked
 * @param {() => void} onFirst Called once there is something to choose.
 * @returns {Promise<void>}
 */
async function gather(own, asked, onFirst) {
  /** @type {Entry[]} */
  const found = [];
  for (const answer of asked) {
    const more = await answer;
    if (own !== round) return;
    if (more.length === 0) continue;
    const place = found.length === 0 ? 0 : active;
    found.push(...more);
    show(found.slice(0, MOST_SHOWN), place);
    onFirst();
  }
  if (found.length === 0) show([]);
  if (found.length === 0) status.textContent = "Nothing matches.";
  if (found.length > MOST_SHOWN) status.textContent = `Type to see the other ${found.length - MOST_SHOWN}.`;
}

/**
 * @param {Entry[]} shown
 * @param {number} [place]
 * @returns {void}
 */
function show(shown, place = 0) {
  entries = shown;
  const options = shown.map(({ label, note }, nth) =>
    make("li", { id: `choice-${nth}`, role: "option" }, make("span", {}, label), make("small", {}, note ?? "")),
  );
  list.replaceChildren(...options);
  list.hidden = shown.length === 0;
  input.ariaExpanded = String(!list.hidden);
  activate(place);
}

/**
 * @param {number} place
 * @returns {void}
 */
function activate(place) {
  active = place;
  [...list.children].forEach((option, nth) => (option.ariaSelected = String(nth === place)));
  input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
}

/**
 * @param {Entry | undefined} entry
 * @returns {void}
 */
function take(entry) {
  if (!entry || !dialog.open) return;
  dialog.close();
  entry.run();
}

/**
 * @param {Event} event
 * @returns {number}
 */
function placeOf({ target }) {
  return [...list.children].findIndex((option) => target instanceof Node && option.contains(target));
}

input.addEventListener("input", search);
dialog.addEventListener("keydown", async (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || (!step && event.key !== "Enter")) return;
  event.preventDefault();
  if (step) {
    activate((active + step + entries.length) % Math.max(entries.length, 1));
    list.children[active]?.scrollIntoView({ block: "nearest" });
  } else if (!event.repeat) {
    const own = round;
    await listed;
    if (own === round) take(entries[active]);
  }
});
list.addEventListener("pointermove", (event) => placeOf(event) >= 0 && activate(placeOf(event)));

// The second half of a double click would land on whatever the first half opened or uncovered.
let lastClickWasOurs = false;
addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && (lastClickWasOurs || (dialog.open && event.target !== input))) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      lastClickWasOurs = dialog.open && event.target !== input;
    }
  },
  { capture: true },
);
dialog.addEventListener("click", (event) => {
  if (event.target === dialog) dialog.close();
  else take(entries[placeOf(event)]);
});
