// An area along the bottom of a view, whose top edge can be dragged.
import { element } from '../lib/dom.js';
import { bindFocusKeys } from '../lib/keys.js';

const KEY_STEP = 40;

/**
 * @param {string} label
 * @param {HTMLElement[]} children
 */
export function drawer(label, ...children) {
  const attributes = { role: 'separator', tabindex: '0', 'aria-label': `Resize: ${label}` };
  const grip = element('div', { class: 'grip', ...attributes });
  const node = element('section', { class: 'drawer', 'aria-label': label }, grip, ...children);
  /** @param {number} height which the style sheet keeps within bounds */
  const resize = (height) => (node.style.height = `${Math.max(0, height)}px`);
  grip.addEventListener('pointerdown', ({ pointerId }) => grip.setPointerCapture(pointerId));
  grip.addEventListener('pointermove', ({ pointerId, clientY }) => {
    if (grip.hasPointerCapture(pointerId)) resize(node.getBoundingClientRect().bottom - clientY);
  });
  bindFocusKeys(grip, {
    ArrowUp: () => resize(node.offsetHeight + KEY_STEP),
    ArrowDown: () => resize(node.offsetHeight - KEY_STEP),
  });
  return node;
}
