// @ts-check
// An item's page, and the inbox that leads to it.

import { call } from "./calls.js";
import { on } from "./dom.js";
import { afterSend } from "./forms.js";
import { complain, tell } from "./notices.js";

on("click", "[data-edits]", (_, text) => {
  if (getSelection()?.isCollapsed !== false) text.closest(".editable")?.querySelector("details")?.setAttribute("open", "");
});
on("keydown", ".editor :is(input, textarea)", (event, field) => {
  const isUntouched = (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) && field.value === field.defaultValue;
  const cancel = field.closest("form")?.querySelector("[type=reset]");
  if (event.key !== "Escape" || event.defaultPrevented || !isUntouched || !(cancel instanceof HTMLElement)) return;
  event.preventDefault();
  cancel.click();
});

/**
 * @param {string} words
 * @param {Record<string, unknown>} patch What would undo it.
 * @returns {void}
 */
function offerUndo(words, patch) {
  const run = async () => {
    const { error } = await call("update_item", patch);
    if (error) complain(error);
    else tell("Undone");
  };
  tell(words, { action: { label: "Undo", run } });
}

/**
 * What the page showed as each form was sent. A live update may overtake the answer.
 * @type {WeakMap<Element, DOMStringMap>}
 */
const shown = new WeakMap();
on("submit", "#fields form", (_, form) => shown.set(form, { ...document.getElementById("fields")?.dataset }), { capture: true });

// A rule may change the state along with the assignee, or the assignee along with the state.
afterSend("#field-assignee, #field-state, #field-type", ({ form, fields, answer }) => {
  const { state, assignee } = shown.get(form) ?? {};
  if (answer.error) return;
  const back = { key: answer.key, state, assignee: assignee ?? "none" };
  if (fields.has("assignee") && answer.state !== state) {
    offerUndo(`Nobody has ${answer.key} now, so it went back to ${answer.state}`, back);
  } else if (fields.has("state") && answer.assignee !== assignee) {
    offerUndo(`${answer.key} is ${answer.state}, and ${answer.assignee ?? "nobody"} has it now`, back);
  } else if (fields.has("type") && answer.state !== state) {
    tell(`A ${answer.type} has other states, so ${answer.key} is ${answer.state} now`);
  }
});

afterSend("form[data-undone-by]", ({ form, fields, answer }) => {
  const [, removed] = [...fields].find(([name]) => name.startsWith("remove_")) ?? [];
  if (!answer.error) offerUndo(`Removed ${removed}`, { key: answer.key, [form.dataset.undoneBy ?? ""]: [removed] });
});

on("click", ".inbox .unread > a", (_, link) => link.parentElement?.querySelector("form")?.requestSubmit());
