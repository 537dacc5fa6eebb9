// @ts-check
// Changing items, saying what came of it, and taking it back.

import { call } from "./calls.js";
import { afterSend } from "./forms.js";
import { complain, tell } from "./notices.js";

/** @typedef {import("./calls.js").Answer} Answer */
/** @typedef {Record<string, unknown>} Patch */
/** @typedef {{ tool: string, input: Record<string, unknown> }} Undoing */

/**
 * How to take back each change of this page, oldest first. One that is still on its way has its place already.
 * @type {Promise<Undoing | undefined>[]}
 */
const done = [];

/**
 * @param {string[]} keys
 * @param {Patch} patch
 * @returns {Promise<void>}
 */
export async function change(keys, patch) {
  await tellOf(call("change_items", { keys, ...patch }));
}

/**
 * @param {Promise<Answer>} answered Of `change_items`.
 * @returns {Promise<void>}
 */
async function tellOf(answered) {
  const undo = offerUndo(answered.then(({ undo }) => undo && { tool: "undo_change", input: { undo } }));
  const answer = await answered;
  report(answer, answer.undo ? undo : undefined);
}

/**
 * Remembers how to take something back, and gives the action that does.
 * @param {Promise<Undoing | undefined>} undoing
 * @returns {import("./notices.js").Action}
 */
export function offerUndo(undoing) {
  done.push(undoing);
  return { label: "Undo", run: () => takeBack(undoing) };
}

/** @returns {Promise<void>} */
export async function undoLast() {
  for (let last = done.at(-1); last; last = done.at(-1)) {
    if (await takeBack(last)) return;
  }
  tell("There is nothing to undo.");
}

/**
 * @param {Promise<Undoing | undefined>} undoing
 * @returns {Promise<boolean>} Whether there was anything to take back.
 */
async function takeBack(undoing) {
  if (!done.includes(undoing)) return false;
  done.splice(done.indexOf(undoing), 1);
  const way = await undoing;
  if (way) report(await call(way.tool, way.input));
  return Boolean(way);
}

/**
 * @param {Answer} answer
 * @param {import("./notices.js").Action} [action]
 * @returns {void}
 */
function report(answer, action) {
  if (answer.error) complain(answer.error);
  else tell(answer.summary, { tone: answer.refused.length > 0 ? "bad" : undefined, action });
}

afterSend('form[action^="/do/change_items"]', ({ answer }) => {
  tellOf(Promise.resolve(answer));
  return true;
});
