// @ts-check
// The command palette: go to any page, view or item, or act on the current items.

import { read } from "./calls.js";
import { undoLast } from "./changes.js";
import { choose, closeChooser, matching } from "./chooser.js";
import { on } from "./dom.js";
import { actionsFor, changesByName, here, inWords } from "./editing.js";
import { currentKeys } from "./selection.js";

/** @typedef {import("./chooser.js").Entry} Entry */

/** @returns {void} */
export function togglePalette() {
  if (closeChooser()) return;
  const keys = currentKeys();
  const near = [...actionsFor(keys), ...commands(), ...linksIn(document, "a[data-go], .switcher nav a", "page")];
  const views = savedViews();
  const { known, made } = changesByName(keys);
  choose({
    title: keys.length > 0 ? `Act on ${inWords(keys)}, or go somewhere` : "Go somewhere",
    hint: keys.length > 0 ? 'A page, an item, or a change like "priority high"' : "A page, a view, an item or an action",
    sources: [(typed) => matching(near, typed), known, async (typed) => matching(await views, typed), items, made, search],
  });
}

/** @returns {Entry[]} */
function commands() {
  const create = document.getElementById("new-item-link");
  const help = { label: "Keyboard shortcuts", note: "?", run: () => document.getElementById("keys")?.showPopover() };
  if (!create) return [help];
  return [{ label: "New item", note: "n", run: () => create.click() }, { label: "Undo", note: "Ctrl Z", run: undoLast }, help];
}

/**
 * @param {string} label
 * @param {string} note
 * @param {string} address
 * @returns {Entry}
 */
function going(label, note, address) {
  return { label, note, run: () => location.assign(address) };
}

/**
 * @param {Document} source
 * @param {string} selector
 * @param {string} note
 * @returns {Entry[]}
 */
function linksIn(source, selector, note) {
  return [...source.querySelectorAll(selector)].map((link) => {
    // Its own words, without a badge's.
    const words = [...link.childNodes].filter((node) => node instanceof Text).map((node) => node.data);
    return going(words.join("").trim() || (link.textContent ?? ""), note, link.getAttribute("href") ?? "/");
  });
}

/** @returns {Promise<Entry[]>} */
async function savedViews() {
  try {
    const response = await fetch(here("/views"), { headers: { accept: "text/html" } });
    return linksIn(new DOMParser().parseFromString(await response.text(), "text/html"), "a.view", "view");
  } catch {
    // The rest of the palette works without the server.
    return [];
  }
}

/**
 * @param {string} typed
 * @returns {Promise<Entry[]>}
 */
async function items(typed) {
  /** @type {{ value: string, label: string, note: string }[]} */
  const found = typed ? ((await read(here("/suggest/items", { q: typed }))).suggestions ?? []) : [];
  return found.map(({ value, label, note }) => going(`${value} ${label}`, note, `/items/${value}`));
}

/**
 * @param {string} typed
 * @returns {Entry[]}
 */
function search(typed) {
  return typed ? [going(`Search for "${typed}"`, "in all text", here("/search", { q: typed }))] : [];
}

on("click", "#palette-button", togglePalette);
