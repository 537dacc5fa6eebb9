// @ts-check
// The line at the foot of the window that says what has just happened.

import { fixture, make } from "./dom.js";

/** @typedef {{ code?: string, message: string, hint?: string }} Problem */
/** @typedef {{ label: string, run: () => unknown } | { label: string, href: string }} Action */

const SHORT_MS = 3000;
const LONG_MS = 12_000;
const notice = fixture("notice");

/**
 * Takes the place of the last notice, unless that one is of a failure and this one is not.
 * @param {string} words
 * @param {{ tone?: "bad" | "sr", action?: Action | Action[] }} [options] The tone "sr" is for screen readers alone.
 * @returns {void}
 */
export function tell(words, { tone, action } = {}) {
  const line = make("p", { className: tone ?? "" }, make("span", {}, words));
  for (const offered of [action ?? []].flat()) line.append(controlFor(offered, line));
  for (const old of notice.querySelectorAll(tone === "bad" ? ":scope > p" : ":scope > p:not(.bad)")) old.remove();
  notice.append(line);
  const leave = setInterval(
    () => {
      if (line.matches(":hover, :focus-within")) return;
      line.remove();
      clearInterval(leave);
    },
    tone === "bad" || action ? LONG_MS : SHORT_MS,
  );
}

/**
 * @param {Problem} problem
 * @returns {void}
 */
export function complain({ message, hint }) {
  tell(hint ? `${message}. ${hint}.` : `${message}.`, { tone: "bad" });
}

/**
 * Shows text that was typed and has nowhere to go, until it is dismissed.
 * @param {string} why
 * @param {string} text
 * @returns {void}
 */
export function handBack(why, text) {
  const copy = make("textarea", { readOnly: true, value: text, ariaLabel: "Your unsaved text" });
  const box = make("div", { className: "unsaved panel" }, make("strong", {}, why), copy);
  box.append(make("button", { type: "button", onclick: () => box.remove() }, "Dismiss"));
  notice.prepend(box);
}

/**
 * @param {Action} action
 * @param {HTMLElement} line
 * @returns {HTMLElement}
 */
function controlFor(action, line) {
  if ("href" in action) return make("a", { href: action.href }, action.label);
  const button = make("button", { type: "button" }, action.label);
  button.addEventListener("click", () => {
    line.remove();
    action.run();
  });
  return button;
}
