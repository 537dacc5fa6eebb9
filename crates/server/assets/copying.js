// @ts-check
// A button with data-copy copies the text beside it.

import { on } from "./dom.js";
import { tell } from "./notices.js";

on("click", "[data-copy]", async (_, button) => {
  const text = button.parentElement?.querySelector("pre");
  if (!text) return;
  try {
    await navigator.clipboard.writeText(text.textContent);
    tell("Copied");
  } catch {
    // Browsers keep the clipboard from a page that came by plain HTTP.
    text.closest("details")?.setAttribute("open", "");
    getSelection()?.selectAllChildren(text);
    tell("The text is selected, ready to copy");
  }
});
