// @ts-check
// Files that are pasted or dropped into a text area with data-files are attached, and named in the text.

import { post } from "./calls.js";
import { on } from "./dom.js";
import { enter } from "./drafts.js";
import { refreshAfterWrite } from "./live.js";
import { complain, tell } from "./notices.js";

const FIELDS = "textarea[data-files]";

/**
 * Every pasted picture is called image.png, and a text must go on meaning the file that it was written with.
 * @param {File} file
 * @returns {string}
 */
function uniqueName({ name }) {
  const [, stem, ending] = name.replace(/[^\p{L}\p{N}._-]+/gu, "-").replace("-.", ".").match(/^(.*?)(\.[^.]*)?$/u) ?? [];
  const mark = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
  return `${stem?.slice(0, 80) || "file"}-${mark}${ending?.slice(0, 20) ?? ""}`;
}

/**
 * @param {HTMLTextAreaElement} field
 * @param {File} file
 * @returns {Promise<void>}
 */
async function attach(field, file) {
  const name = uniqueName(file);
  const label = file.name.replace(/[[\]\\]/g, "");
  const link = `${file.type.startsWith("image/") ? "!" : ""}[${label}](${name})`;
  const isAtLineStart = /(^|\n)$/.test(field.value.slice(0, field.selectionStart));
  const written = `${isAtLineStart ? "" : "\n"}${link}\n`;
  field.setRangeText(written, field.selectionStart, field.selectionEnd, "end");
  enter(field, field.value);

  const body = new FormData();
  body.append("file", file, name);
  tell(`Attaching ${file.name}…`);
  const { error } = await post(field.dataset.files ?? "", body);
  if (error) {
    enter(field, field.value.replace(written, ""));
    return complain(error);
  }
  tell(`Attached ${file.name}`);
  refreshAfterWrite();
}

/**
 * @param {Event} event
 * @param {HTMLElement} field
 * @param {DataTransfer | null} data
 * @returns {void}
 */
function take(event, field, data) {
  if (!(field instanceof HTMLTextAreaElement) || !data?.files.length) return;
  event.preventDefault();
  field.focus();
  for (const file of data.files) attach(field, file);
}

on("paste", FIELDS, (event, field) => {
  // Cells that are copied from a spreadsheet come with a picture of themselves.
  const isText = ["text/html", "text/plain"].every((type) => event.clipboardData?.types.includes(type));
  if (!isText) take(event, field, event.clipboardData);
});
on("drop", FIELDS, (event, field) => take(event, field, event.dataTransfer));
on("dragover", FIELDS, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
