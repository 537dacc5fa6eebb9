// @ts-check
// Making items: the form for a new one opens over any page, and what was added is shown and can be taken back.

import { offerUndo } from "./changes.js";
import { make, on } from "./dom.js";
import { enter } from "./drafts.js";
import { afterSend } from "./forms.js";
import { refresh } from "./live.js";
import { complain, tell } from "./notices.js";
import { beforeRecall } from "./recall.js";

/** The address names no more than this of the items that were just added. */
const MOST_REMEMBERED = 20;

const dialog = make("dialog", { id: "new-item-dialog", className: "creating panel", ariaLabel: "New item" });
/** What the dialog's form came from. Closing keeps the form, so that nothing typed is lost. */
let source = "";

/**
 * @param {string} address
 * @returns {Promise<void>}
 */
async function open(address) {
  if (!dialog.isConnected) document.body.append(dialog);
  const written = [...dialog.querySelectorAll("[name=title], textarea")].map((field) => Reflect.get(field, "value"));
  if (address === source && written.some(Boolean)) return dialog.showModal();
  source = address;

  // Until the form has come, its title can be typed here.
  const early = make("input", { ariaLabel: "Title", placeholder: "Title", value: written[0] ?? "" });
  let isSent = false;
  early.addEventListener("keydown", ({ key }) => (isSent ||= key === "Enter"));
  dialog.replaceChildren(head("New item"), early);
  dialog.showModal();
  early.focus();

  const copy = await fetchPage(address);
  const form = copy?.getElementById("new-item");
  if (!early.isConnected) return;
  if (!(form instanceof HTMLFormElement)) return location.assign(address);
  dialog.replaceChildren(head(copy?.querySelector("h1")?.textContent ?? ""), form);
  const title = form.querySelector("input[name=title]");
  const description = form.querySelector("textarea");
  if (description && written[1]) enter(description, written[1]);
  if (!(title instanceof HTMLInputElement)) return;
  if (early.value) enter(title, early.value);
  title.focus();
  if (isSent) form.requestSubmit();
}

/**
 * @param {string} address
 * @returns {Promise<Document | undefined>}
 */
async function fetchPage(address) {
  try {
    const response = await fetch(address, { headers: { accept: "text/html" } });
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return undefined;
  }
}

/**
 * @param {string} title
 * @returns {HTMLElement}
 */
function head(title) {
  const close = make("button", { type: "button", className: "quiet", ariaLabel: "Close", onclick: () => dialog.close() }, "×");
  return make("div", { className: "line" }, make("h2", {}, title), close);
}

/**
 * A list shows the items that its address names as added, however long or narrow it is.
 * @param {string} key
 * @returns {void}
 */
function keepInSight(key) {
  if (!document.getElementById("filters")) return;
  const address = new URL(location.href);
  const earlier = address.searchParams.get("added")?.split(",") ?? [];
  address.searchParams.set("added", [...earlier, key].slice(-MOST_REMEMBERED).join());
  history.replaceState(null, "", address);
  refresh();
}

on("click", 'a[href^="/new"]', (event, link) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey || location.pathname === "/new") return;
  event.preventDefault();
  open(link.getAttribute("href") ?? "");
});

beforeRecall((holder) => {
  const address = document.getElementById("new-item-link")?.getAttribute("href");
  return holder === "new-item" && address && !document.getElementById(holder) ? open(address) : undefined;
});

afterSend('form[action^="/do/create_item"]', ({ form, answer: { error, key } }) => {
  // A notice would be behind the dialog.
  const alert = dialog.open && form.querySelector("[role=alert]");
  if (error && alert) alert.textContent = [error.message, error.hint, ""].filter((words) => words !== undefined).join(". ");
  else if (error) complain(error);
  if (error) return true;

  if (dialog.contains(form)) {
    dialog.close();
    dialog.replaceChildren();
  }
  keepInSight(key);
  const undo = offerUndo(Promise.resolve({ tool: "undo_creation", input: { key } }));
  tell(`Added ${key}`, { action: [{ label: "Open", href: `/items/${key}` }, undo] });
  return true;
});
