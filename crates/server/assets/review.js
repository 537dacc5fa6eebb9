// @ts-check
// Opens the form for a comment under a line of a diff at once, and keeps each such form through live updates.

import { on, page } from "./dom.js";
import { discardDraft, draftsOf } from "./drafts.js";
import { afterSend } from "./forms.js";
import { beforeMerge } from "./live.js";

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
  if (hadFocus) document.getElementById(id)?.querySelector("a")?.focus({ preventScroll: true });
}

beforeMerge((fresh) => editing.forEach((id) => addEditor(fresh, id)));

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
});

// A file that was folded opens when it is chosen from the list.
on("click", "#files a[href^='#']", (_, link) => {
  page.querySelector(link.getAttribute("href") ?? "")?.setAttribute("open", "");
});
