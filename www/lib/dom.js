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
 * @param {string} text
 * @param {() => void} action
 * @param {Record<string, string>} [attributes]
 */
export function button(text, action, attributes = {}) {
  const node = element('button', { type: 'button', ...attributes }, text);
  node.addEventListener('click', action);
  return node;
}

/**
 * A button that shows a symbol, and has `label` as its name and tooltip.
 * @param {string} symbol
 * @param {string} label
 * @param {() => void} action
 */
export function iconButton(symbol, label, action) {
  return button(symbol, action, { class: 'icon', title: label, 'aria-label': label });
}

/** @param {Child[]} children */
export function hint(...children) {
  return element('p', { class: 'hint' }, ...children);
}

/** @param {Child[]} children */
export function failure(...children) {
  return element('p', { class: 'failure', role: 'alert' }, ...children);
}
