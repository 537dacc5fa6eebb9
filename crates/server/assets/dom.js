// @ts-check
// What every script needs in order to find, hear and make elements.

/**
 * An element that the layout puts on every page.
 * @param {string} id
 * @returns {HTMLElement}
 */
export function fixture(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}`);
  return found;
}

/** The part of the document that live updates keep as the server draws it. */
export const page = fixture("page");

/**
 * Hears an event on whatever matches a selector, now or after any merge.
 * @template {keyof HTMLElementEventMap} Type
 * @param {Type} type
 * @param {string} selector
 * @param {(event: HTMLElementEventMap[Type], element: HTMLElement) => unknown} listener
 * @param {AddEventListenerOptions} [options]
 * @returns {void}
 */
export function on(type, selector, listener, options) {
  document.documentElement.addEventListener(
    type,
    (event) => {
      // An icon is not an HTMLElement, so the search starts from what holds it.
      const target = event.target instanceof SVGElement ? event.target.closest(":not(svg, svg *)") : event.target;
      const element = target instanceof Element && target.closest(selector);
      if (element instanceof HTMLElement) listener(event, element);
    },
    options,
  );
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {number} ms
 * @returns {Promise<void>}
 */
export function pause(ms) {
  return new Promise((done) => setTimeout(done, ms));
}
