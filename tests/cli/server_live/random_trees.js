// @ts-check
// Merges random trees into each other, and gives the first fault. server_live.rs runs this in a page.

export default (async () => {
  const loaded = performance.getEntriesByType("resource").find(({ name }) => name.endsWith("/merge.js"));
  /** @type {typeof import("../../../crates/server/assets/merge.js")} */
  const { merge } = await import(loaded?.name ?? "");
  let seed = 18;
  /** @type {(limit: number) => number} */
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;

  /** @type {(depth: number) => Element} */
  const tree = (depth) => {
    const element = document.createElement(["div", "section", "form", "span"][below(4)]);
    // So few ids that they move between parents, change their tags, and come twice.
    if (below(2) === 0) element.id = `random-${below(14)}`;
    if (below(2) === 0) element.className = ["a", "b", "a b"][below(3)];
    for (let left = depth > 0 ? below(4) : 0; left > 0; left--) element.append(below(4) === 0 ? `${below(3)}` : tree(depth - 1));
    return element;
  };
  /** @type {(root: Element, element: Element) => Element | undefined} */
  const onlyOneLike = (root, { id, nodeName }) => {
    const all = root.querySelectorAll(`#${id}`);
    return all.length === 1 && all[0].nodeName === nodeName ? all[0] : undefined;
  };

  const root = document.body.appendChild(document.createElement("div"));
  for (let round = 0; round < 2000; round++) {
    const fresh = document.createElement("div");
    fresh.append(tree(3), tree(3));
    const expected = fresh.cloneNode(true);
    const lasting = [...root.querySelectorAll("[id]")].filter((it) => onlyOneLike(root, it) && onlyOneLike(fresh, it));
    merge(root, fresh);
    if (!root.isEqualNode(expected)) return `round ${round} ended as ${root.outerHTML}`;
    const lost = lasting.find((it) => !root.contains(it));
    if (lost) return `round ${round} replaced #${lost.id}`;
  }
  return null;
})();
