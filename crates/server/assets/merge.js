// @ts-check
// Makes one tree like another, and keeps each element that means the same in both.
//
// An element with an id is the same one wherever it has moved to. Any other is matched among its siblings by what it
// is for, so that a field can only ever become a field of the same name.

/** @typedef {Map<string, Element>} Movable */

/**
 * Takes `fresh` apart.
 * @param {Element} old
 * @param {Element} fresh
 * @returns {void}
 */
export function merge(old, fresh) {
  const wanted = byId(fresh);
  const movable = new Map([...byId(old)].filter(([id, element]) => wanted.get(id)?.nodeName === element.nodeName));
  mergeNode(old, fresh, movable);
}

/**
 * A field named "id" hides a form's own.
 * @param {Node} node
 * @returns {string}
 */
function idOf(node) {
  return (node instanceof Element && node.getAttribute("id")) || "";
}

/**
 * An id that is there twice identifies nothing.
 * @param {Element} root
 * @returns {Movable}
 */
function byId(root) {
  const groups = Map.groupBy(root.querySelectorAll("[id]"), idOf);
  return new Map([...groups].filter(([, group]) => group.length === 1).map(([id, [only]]) => [id, only]));
}

/**
 * @param {Node} old
 * @param {Node} fresh
 * @param {Movable} movable
 * @returns {void}
 */
function mergeNode(old, fresh, movable) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (!old.hasAttribute("data-kept") && !old.isEqualNode(fresh)) {
    mergeAttributes(old, fresh);
    mergeChildren(old, fresh, movable);
  }
}

/**
 * @param {Element} old
 * @param {Element} fresh
 * @returns {void}
 */
function mergeAttributes(old, fresh) {
  // The person opens things, and the script marks what is being sent.
  const ours = old.matches("details, dialog") ? ["open"] : old.matches("form") ? ["aria-busy"] : [];
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !ours.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !ours.includes(name)) old.setAttribute(name, value);
  }
}

/**
 * @param {Element} old
 * @param {Element} fresh
 * @param {Movable} movable
 * @returns {void}
 */
function mergeChildren(old, fresh, movable) {
  const wanted = [...fresh.childNodes];
  const matches = match([...old.childNodes], wanted, movable);
  // A new element may hold old ones, so it starts empty and is filled like any other.
  const children = wanted.map((node) => matches.get(node) ?? (holdsAny(node, movable) ? node.cloneNode() : node));
  const staying = new Set(children);
  for (const child of [...old.childNodes]) if (!staying.has(child)) child.remove();
  /** @type {Node | null} */
  let next = old.firstChild;
  for (const child of children) {
    if (child === next) next = child.nextSibling;
    else place(old, child, next);
  }
  children.forEach((child, index) => child === wanted[index] || mergeNode(child, wanted[index], movable));
}

/**
 * @param {Node} node
 * @param {Movable} movable
 * @returns {boolean}
 */
function holdsAny(node, movable) {
  return node instanceof Element && [...node.querySelectorAll("[id]")].some((inner) => movable.has(idOf(inner)));
}

/**
 * Where a browser has `moveBefore`, what is moved keeps its focus and its scrolling.
 * @param {Element & { moveBefore?: (node: Node, next: Node | null) => void }} parent
 * @param {Node} child
 * @param {Node | null} next
 * @returns {void}
 */
function place(parent, child, next) {
  if (parent.moveBefore && parent.isConnected && document.contains(child)) parent.moveBefore(child, next);
  else parent.insertBefore(child, next);
}

/**
 * The old node that each wanted one is to be made from.
 * @param {Node[]} present
 * @param {Node[]} wanted
 * @param {Movable} movable
 * @returns {Map<Node, Node>}
 */
function match(present, wanted, movable) {
  /** @type {Map<Node, Node>} */
  const matches = new Map();
  for (const node of wanted) {
    const same = movable.get(idOf(node));
    if (same) matches.set(node, same);
  }
  // First those that hold the same form, so that a draft stays with its own wrapping.
  const spare = new Set(present.filter((node) => !movable.has(idOf(node))));
  for (const keyOf of [kindAndContent, kindOf]) {
    const alike = Map.groupBy(spare, keyOf);
    for (const node of wanted.filter((it) => !matches.has(it))) {
      const same = alike.get(keyOf(node))?.shift();
      if (!same) continue;
      matches.set(node, same);
      spare.delete(same);
    }
  }
  return matches;
}

/**
 * @param {Node} node
 * @returns {string}
 */
function kindOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const kind = [node.nodeName, idOf(node), node.getAttribute("name"), node.getAttribute("type")];
  if (node.matches("option")) kind.push(node.getAttribute("value") ?? node.textContent);
  else if (node.matches("button, [type=checkbox], [type=radio]")) kind.push(node.getAttribute("value"));
  else if (node.matches("form")) kind.push(...purposeOf(node));
  else if (!node.matches("input, select, textarea")) kind.push(node.classList[0]);
  return JSON.stringify(kind);
}

/**
 * Where a form goes, and what it is about.
 * @param {Element} form
 * @returns {(string | null)[]}
 */
function purposeOf(form) {
  const subject = form.getAttribute("method") === "post" && form.querySelector("[type=hidden]:not([data-kept])");
  return idOf(form) ? [] : [form.getAttribute("action"), subject ? subject.getAttribute("value") : null];
}

/**
 * @param {Node} node
 * @returns {string}
 */
function kindAndContent(node) {
  const inner = node instanceof Element && (node.querySelector("form") ?? node.querySelector("summary"));
  if (!inner) return kindOf(node);
  return kindOf(node) + (inner.matches("form") ? kindOf(inner) : inner.textContent);
}
