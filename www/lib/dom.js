// Builds elements. Strings always become text nodes, so nothing in a trace can become markup.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, ...children);
}

/**
 * Replaces the children of `parent`, leaving out null and false.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => child !== null && child !== false));
  return parent;
}

/**
 * Makes `child` the only child. If it is already there it is left alone, and so keeps its focus and
 * scroll position.
 * @param {Element} parent
 * @param {Element} child
 */
export function display(parent, child) {
  if (parent.firstChild !== child) fill(parent, child);
}

/**
 * @param {string} className
 * @param {Child[]} children
 */
export function div(className, ...children) {
  return element('div', { class: className }, ...children);
}

/**
 * @param {string} className
 * @param {Child[]} children
 */
export function span(className, ...children) {
  return element('span', { class: className }, ...children);
}

/** @param {Child[]} children */
export function hint(...children) {
  return element('p', { class: 'hint' }, ...children);
}

/** @param {Child[]} children */
export function failure(...children) {
  return element('p', { class: 'failure', role: 'alert' }, ...children);
}

/**
 * A message that is shown instead of a view's content.
 * @param {string} title
 * @param {Child[]} children
 */
export function notice(title, ...children) {
  return element('section', { class: 'notice' }, element('h2', {}, title), ...children);
}

/** @param {[term: Child, value: Child][]} pairs */
export function definitions(pairs) {
  const items = pairs.flatMap(([term, value]) => [
    element('dt', {}, term),
    element('dd', {}, value),
  ]);
  return element('dl', {}, ...items);
}

/**
 * Whether `node` is in the document and not hidden. Inactive views stay in the document, hidden.
 * @param {Element} node
 */
export function isShown(node) {
  return node.isConnected && !node.closest('[hidden]');
}

/**
 * Whether two controls look the same to the user, as a control and its replacement do.
 * @param {Element} a
 * @param {Element} b
 */
export function isAlike(a, b) {
  /** @param {Element} node */
  const labelOf = (node) => node.getAttribute('aria-label') ?? node.textContent;
  return a.localName === b.localName && labelOf(a) === labelOf(b);
}
