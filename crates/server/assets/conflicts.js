// @ts-check
// When a text changes under someone who is editing it: shows both, to choose between or merge.

import { on, page } from "./dom.js";
import { baseOf, drawnValue, enter, isField, keepDraft } from "./drafts.js";
import { afterSend } from "./forms.js";
import { afterMerge } from "./live.js";
import { tell } from "./notices.js";

/** @typedef {import("./drafts.js").Field} Field */

/**
 * @param {Element} conflict
 * @returns {Field | undefined}
 */
function fieldOf(conflict) {
  const field = conflict.closest("form")?.querySelector("[data-base]");
  return isField(field) ? field : undefined;
}

/** @returns {void} */
function showConflicts() {
  for (const conflict of page.querySelectorAll(".conflict")) {
    const field = fieldOf(conflict);
    const copy = conflict.querySelector(".theirs");
    if (!field || !copy) continue;
    const theirs = drawnValue(field);
    // While a save is on its way, the new text may well be our own.
    const isOvertaken = (baseOf(field) ?? theirs) !== theirs && field.value !== theirs;
    const isKnown = !field.form?.ariaBusy || copy.textContent !== "";
    const text = isOvertaken && isKnown ? theirs || "(nothing)" : "";
    conflict.toggleAttribute("hidden", text === "");
    if (copy.textContent !== text) copy.textContent = text;
  }
}

/**
 * The lines of `base` that an edit replaced, from the first to the last, and what it put there.
 * @param {string[]} base
 * @param {string[]} edited
 * @returns {{ start: number, end: number, lines: string[] }}
 */
function changeOf(base, edited) {
  const shorter = Math.min(base.length, edited.length);
  let start = 0;
  while (start < shorter && base[start] === edited[start]) start++;
  let tail = 0;
  while (tail < shorter - start && base.at(-1 - tail) === edited.at(-1 - tail)) tail++;
  return { start, end: base.length - tail, lines: edited.slice(start, edited.length - tail) };
}

/**
 * Makes both edits where they are apart. Where they meet, their lines are followed by ours, so that none is lost.
 * @param {string} base
 * @param {string} theirs
 * @param {string} ours
 * @returns {{ text: string, meet: boolean }}
 */
function merged(base, theirs, ours) {
  const lines = base.split("\n");
  const changes = [theirs, ours].map((text) => changeOf(lines, text.split("\n")));
  const [first, last] = changes.toSorted((a, b) => a.start - b.start || a.end - b.end);
  const end = Math.max(first.end, last.end);
  const meet = last.start < first.end;
  const middle = meet
    ? changes.flatMap((it) => [...lines.slice(first.start, it.start), ...it.lines, ...lines.slice(it.end, end)])
    : [...first.lines, ...lines.slice(first.end, last.start), ...last.lines];
  return { text: [...lines.slice(0, first.start), ...middle, ...lines.slice(end)].join("\n"), meet };
}

/**
 * @param {Field} field
 * @returns {void}
 */
function giveUp(field) {
  const ours = field.value;
  field.form?.querySelector("[type=reset]")?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const run = () => {
    field.closest("details")?.setAttribute("open", "");
    enter(field, ours);
  };
  tell("Their text is kept", { action: { label: "Bring mine back", run } });
}

on("click", ".conflict [data-choice]", (_, button) => {
  const field = fieldOf(button);
  if (!field) return;
  const base = baseOf(field) ?? "";
  const theirs = drawnValue(field);
  // Their text has now been read, so the draft goes on from it.
  keepDraft(field, theirs);
  if (button.dataset.choice === "mine") {
    field.form?.requestSubmit();
  } else if (button.dataset.choice === "theirs") {
    giveUp(field);
  } else {
    const { text, meet } = merged(base, theirs, field.value);
    enter(field, text);
    field.focus();
    tell(meet ? "You both changed the same lines, so both are there. Tidy them, then save." : "Both changes are in. Read it over, then save.");
  }
  showConflicts();
});

afterMerge(showConflicts);
on("reset", "form", () => setTimeout(showConflicts));
afterSend("form:has(.conflict)", ({ answer }) => {
  if (answer.error?.code !== "edited_meanwhile") return false;
  tell("Not saved: someone else changed this text. Choose what to keep, below yours.", { tone: "bad" });
  return true;
});
