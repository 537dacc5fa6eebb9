// @ts-check
// Calling tools from a script.

import { page } from "./dom.js";
import { hold, release } from "./live.js";

/**
 * A tool's answer, which holds `error` if it said no.
 * @typedef {{ error?: import("./notices.js").Problem } & Record<string, any>} Answer
 */

/** Browsers let only a small request outlive its page. */
const LARGEST_TO_OUTLIVE = 16_000;

/** @type {WeakMap<object, Promise<unknown>>} */
const lines = new WeakMap();
let unsent = 0;

/**
 * Calls a tool for the page's team. Calls arrive in the order in which they were made.
 * The page may be changed beforehand: it is left alone until the answer, and then refreshed.
 * @param {string} tool
 * @param {Record<string, unknown> | URLSearchParams} input
 * @returns {Promise<Answer>}
 */
export async function call(tool, input) {
  const body = input instanceof URLSearchParams ? input : asFields(input);
  const address = `/do/${tool}${page.dataset.place ?? ""}`;
  hold();
  const answer = await inTurn(page, () => post(address, body));
  release();
  return answer;
}

/**
 * Starts a task once the earlier ones of its owner have ended.
 * @template T
 * @param {object} owner
 * @param {() => Promise<T>} task
 * @returns {Promise<T>}
 */
export function inTurn(owner, task) {
  unsent++;
  const done = (lines.get(owner) ?? Promise.resolve()).then(() => {
    unsent--;
    return task();
  });
  lines.set(owner, done.catch(reportError));
  return done;
}

/**
 * @param {string} address
 * @param {URLSearchParams | FormData} body
 * @returns {Promise<Answer>}
 */
export function post(address, body) {
  const keepalive = body instanceof URLSearchParams && String(body).length < LARGEST_TO_OUTLIVE;
  return ask(address, { method: "POST", body, keepalive }, "Check whether it was saved, then try again");
}

/**
 * Gets JSON from one of the server's addresses.
 * @param {string} address
 * @returns {Promise<Answer>}
 */
export function read(address) {
  return ask(address, {}, "Try again");
}

/**
 * @param {string} address
 * @param {RequestInit} request
 * @param {string} hint For when no answer comes.
 * @returns {Promise<Answer>}
 */
async function ask(address, request, hint) {
  try {
    const response = await fetch(address, { ...request, headers: { accept: "application/json" } });
    return await response.json();
  } catch {
    return { error: { message: "The server did not answer", hint } };
  }
}

/**
 * As `web/forms.rs` reads them.
 * @param {Record<string, unknown>} input
 * @returns {URLSearchParams}
 */
function asFields(input) {
  const fields = new URLSearchParams();
  for (const [name, given] of Object.entries(input)) {
    for (const value of Array.isArray(given) ? given : [given]) {
      if (value === undefined) continue;
      const text = typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "");
      fields.append(Array.isArray(given) ? `${name}[]` : name, text);
    }
  }
  return fields;
}

addEventListener("beforeunload", (event) => unsent > 0 && event.preventDefault());
