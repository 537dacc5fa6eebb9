// @ts-check
// Opens the form for a comment under a line of a diff at once, and keeps each such form through live updates.

import { on, page } from "./dom.js";
import { discardDraft, draftsOf } from "./drafts.js";
import { afterSend } from "./forms.js";
import { afterMerge, beforeMerge, refresh } from "./live.js";
import { beforeRecall } from "./recall.js";

const LINE_LINKS = "table.code tr[id]:not(.remark) a";

/** The ids of the lines that have a form. The server draws one, if the address asks for it. */
const editing = new Set([...page.querySelectorAll("tr.writing")].map((row) => row.getAttribute("data-line") ?? ""));

/**
 * Puts the form under a line and its comments, unless it is there or the change takes no more comments.
 * @param {Element} root
 * @param {string} id Like `f2-new-14`.
 * @returns {void}
 */
function addEditor(root, id) {
  const blank = root.querySelector("#line-editor");
  const line = root.querySelector(`#${id}`);
  if (!(blank instanceof HTMLTemplateElement) || !line || root.querySelector(`#editor-${id}`)) return;
  const editor = blank.content.firstElementChild?.cloneNode(true);
  if (!(editor instanceof Element)) return;
  editor.id = `editor-${id}`;
  editor.setAttribute("data-line", id);
  const [, side, number] = id.split("-");
  const fields = { path: line.closest("table")?.dataset.path ?? "", side, line: number };
  for (const [name, value] of Object.entries(fields)) editor.querySelector(`[name=${name}]`)?.setAttribute("value", value);
  let last = line;
  while (last.nextElementSibling?.matches(".remark")) last = last.nextElementSibling;
  last.after(editor);
}

/**
 * @param {Element} inside Any part of the form.
 * @returns {void}
 */
function closeEditor(inside) {
  const editor = inside.closest("tr.writing");
  const form = editor?.querySelector("form");
  if (!editor || !form) return;
  const id = editor.getAttribute("data-line") ?? "";
  const hadFocus = editor.contains(document.activeElement);
  draftsOf(form).forEach(discardDraft);
  editing.delete(id);
  editor.remove();
  waiveNote();
  if (hadFocus) document.getElementById(id)?.querySelector("a")?.focus({ preventScroll: true });
}

/**
 * The forms whose comments are not added yet.
 * @returns {HTMLFormElement[]}
 */
function unfinished() {
  return [...document.forms].filter((form) => form.closest("tr.writing") && form.querySelector("textarea")?.value.trim());
}

/**
 * A comment that is being written is reason enough to send a change back.
 * @returns {void}
 */
function waiveNote() {
  document.getElementById("send-back")?.toggleAttribute("novalidate", unfinished().length > 0);
}

/**
 * The decision that waits until the comments have been added.
 * @type {{ id: string | null, action: string | null } | undefined}
 */
let deciding;

/** @returns {Promise<void>} */
async function goOnDeciding() {
  const decided = deciding;
  await refresh();
  if (!decided || decided !== deciding) return;
  deciding = undefined;
  const form = document.getElementById(decided.id ?? "");
  if (form instanceof HTMLFormElement && form.getAttribute("action") === decided.action) form.requestSubmit();
}

// What is being written is added first. It then goes back with the change, and an approval asks about it.
on(
  "submit",
  "#decide form",
  (event, form) => {
    if (!deciding && unfinished().length === 0) return;
    event.preventDefault();
    deciding ??= { id: form.getAttribute("id"), action: form.getAttribute("action") };
    for (const comment of unfinished()) comment.requestSubmit();
  },
  { capture: true },
);
on("input", "tr.writing textarea", waiveNote);
afterMerge(waiveNote);

beforeMerge((fresh) => editing.forEach((id) => addEditor(fresh, id)));
beforeRecall((holder) => {
  const id = holder.match(/^editor-(f\d+-\w+-\d+)$/)?.[1];
  if (!id) return;
  editing.add(id);
  addEditor(page, id);
});

on("click", LINE_LINKS, (event, link) => {
  const id = link.closest("tr")?.id;
  if (!id || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  editing.add(id);
  addEditor(page, id);
  document.getElementById(`editor-${id}`)?.querySelector("textarea")?.focus();
});

on("keydown", LINE_LINKS, (event, link) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const links = [...page.querySelectorAll(`details[open] ${LINE_LINKS}`)];
  const next = links[links.indexOf(link) + step];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
});

on("click", "tr.writing .cancel", (event, link) => {
  event.preventDefault();
  closeEditor(link);
});
on("keydown", "tr.writing textarea", ({ key }, field) => {
  if (key === "Escape" && field instanceof HTMLTextAreaElement && field.value === "") closeEditor(field);
});
afterSend("tr.writing form", ({ form, answer }) => {
  // Whatever was typed meanwhile is another comment.
  if (!answer.error && !form.querySelector("textarea")?.value) closeEditor(form);
  if (answer.error || (form.isConnected && !form.ariaBusy)) deciding = undefined;
  else if (deciding && unfinished().length === 0) goOnDeciding();
});

// A file that was folded opens when it is chosen from the list.
on("click", "#files a[href^='#']", (_, link) => {
  page.querySelector(link.getAttribute("href") ?? "")?.setAttribute("open", "");
});
