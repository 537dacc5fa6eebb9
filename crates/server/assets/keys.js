// Keyboard shortcuts. A page offers one by marking an element with data-key, or a link with data-go.

const DIRECTIONS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1], h: [-1, 0], l: [1, 0], k: [0, -1], j: [0, 1] };
let isGoing = false;

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.form) {
    // With two buttons, there is no telling which is meant.
    if (!target.form.querySelector("button[name]")) target.form.requestSubmit();
    return;
  }
  if (target.matches("input, textarea, select")) return void (key === "Escape" && target.blur());
  if (event.ctrlKey || event.metaKey || event.altKey) return;

  const marked = (attribute) => document.querySelector(`[${attribute}="${CSS.escape(key)}"]`);
  const [direction, card] = [DIRECTIONS[key.toLowerCase()], target.closest(".lane li")];
  const [first, wasGoing] = [document.querySelector(".lane li"), isGoing];
  isGoing = key === "g";
  if (wasGoing) marked("data-go")?.click();
  else if (direction && card) (event.shiftKey ? shift : goFrom)(card, direction);
  else if (direction && first && (key.length === 1 || document.getElementById("board"))) focusCard(first);
  else if (marked("data-key")?.matches("input, textarea")) marked("data-key").focus();
  else if (marked("data-key")) marked("data-key").click();
  else return;
  event.preventDefault();
});
