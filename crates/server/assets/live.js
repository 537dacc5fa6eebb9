// @ts-check
// Keeps the page as the server would draw it now, without disturbing what someone is doing in it.

import { page, pause } from "./dom.js";
import { isField, keepingDrafts } from "./drafts.js";
import { merge } from "./merge.js";
import { handBack, tell } from "./notices.js";
import { keepingAim, pointerRests } from "./pointer.js";

const CLOCK_MS = 60_000;
const RETRY_MS = 2000;

/** @type {((fresh: HTMLElement) => void)[]} */
const beforeHooks = [];
/** @type {(() => void)[]} */
const afterHooks = [];
/**
 * Those who have asked for a refresh and not yet had it.
 * @type {(() => void)[]}
 */
const waiting = [];
let isFetching = false;
let holds = 0;
/** Rises whenever a copy of the page that is on its way may be behind what the person sees. */
let epoch = 0;
/** @type {number | undefined} */
let retry;

/**
 * Lets a script put marks of its own, such as a class, on each fresh copy of the page.
 * @param {(fresh: HTMLElement) => void} hook
 * @returns {void}
 */
export function beforeMerge(hook) {
  beforeHooks.push(hook);
}

/**
 * Runs a hook once the page has loaded, and after each merge.
 * @param {() => void} hook
 * @returns {void}
 */
export function afterMerge(hook) {
  afterHooks.push(hook);
  queueMicrotask(hook);
}

/**
 * Stops merging until `release`, for as long as the page is ahead of the server.
 * @returns {void}
 */
export function hold() {
  holds++;
  epoch++;
}

/** @returns {Promise<void>} */
export function release() {
  holds--;
  return refresh();
}

/**
 * For after a write: a copy that was asked for earlier is not used.
 * @returns {Promise<void>}
 */
export function refreshAfterWrite() {
  epoch++;
  return refresh();
}

/**
 * Resolves once the page shows the record as it is now, or the server has failed to give it.
 * @returns {Promise<void>}
 */
export function refresh() {
  /** @type {Promise<void>} */
  const done = new Promise((resolve) => waiting.push(resolve));
  if (!isFetching) serveWaiting();
  return done;
}

/** @returns {Promise<void>} */
async function serveWaiting() {
  isFetching = true;
  while (waiting.length > 0 && holds === 0) {
    const began = performance.now();
    const asked = { count: waiting.length, address: location.href, epoch };
    const fresh = await fetchPage();
    const took = performance.now() - began;
    await pointerRests();
    if (asked.address !== location.href || asked.epoch !== epoch) continue;
    try {
      if (fresh) show(fresh);
    } catch (error) {
      // One script's faulty hook must not end all updates.
      reportError(error);
    }
    for (const resolve of waiting.splice(0, asked.count)) resolve();
    // A page that is slow to make is asked for less often.
    await pause(Math.min(took, RETRY_MS));
  }
  isFetching = false;
}

/** @returns {Promise<Document | undefined>} */
async function fetchPage() {
  // A page that must keep what it shows says where to ask for that.
  const source = page.querySelector("[data-live-address]")?.getAttribute("data-live-address") ?? location.href;
  try {
    const response = await fetch(source, { headers: { accept: "text/html", "scrumline-live": "1" } });
    if (response.ok) return new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.status === 401) tell("Your login has ended. Copy anything unsaved, then reload.", { tone: "bad" });
    if (response.status < 500 && response.status !== 429) return undefined;
  } catch {
    // The network is away, which is as passing a trouble as a busy server.
  }
  retry ??= setTimeout(() => {
    retry = undefined;
    if (!document.hidden) refresh();
  }, RETRY_MS);
  return undefined;
}

/**
 * @param {Document} copy
 * @returns {void}
 */
function show(copy) {
  const fresh = copy.getElementById("page");
  if (!fresh) return;
  // A parsed copy is one without scripts, in which these have elements and not text.
  for (const unused of fresh.querySelectorAll("noscript")) unused.textContent = unused.innerHTML;
  for (const hook of beforeHooks) hook(fresh);
  keepingAim(() => {
    const lost = keepingDrafts(() => keepingFocus(() => merge(page, fresh)));
    for (const field of lost) handBack("The page changed, and what you were writing has no place on it now.", field.value);
    document.title = copy.title;
    for (const hook of afterHooks) hook();
  });
}

/**
 * @param {() => void} change
 * @returns {void}
 */
function keepingFocus(change) {
  const focused = document.activeElement;
  const owner = focused?.closest("li[id]")?.id;
  const text = isField(focused) && !(focused instanceof HTMLSelectElement) ? focused : undefined;
  const caret = { start: text?.selectionStart ?? null, end: text?.selectionEnd ?? null, way: text?.selectionDirection };
  change();
  if (!(focused instanceof HTMLElement) || focused === document.activeElement) return;
  // A card may have been drawn anew, as when it moves from a list to a column.
  const successor = focused.isConnected ? focused : document.getElementById(owner ?? "")?.querySelector("a");
  successor?.focus({ preventScroll: true });
  if (caret.start !== null) text?.setSelectionRange(caret.start, caret.end, caret.way ?? undefined);
}

/** @type {EventSource | undefined} */
let events;

/**
 * Only a tab that is in view listens, since a browser allows few connections to one server.
 * @returns {void}
 */
function listen() {
  events?.close();
  if (document.hidden) return;
  const stream = new EventSource("/events");
  events = stream;
  stream.addEventListener("message", ({ data }) => {
    document.body.classList.remove("offline");
    if (data !== page.dataset.version) refresh();
  });
  stream.addEventListener("error", async () => {
    await pause(RETRY_MS);
    if (stream !== events || stream.readyState === EventSource.OPEN) return;
    document.body.classList.add("offline");
    if (stream.readyState === EventSource.CLOSED) listen();
  });
}
document.addEventListener("visibilitychange", listen);
addEventListener("pagehide", () => events?.close());
addEventListener("pageshow", (event) => event.persisted && listen());
setInterval(() => document.hidden || refresh(), CLOCK_MS);
listen();
