// Keeps the keyboard's focus from falling to the page's body, where Tab would start over and a
// screen reader would lose its position. Views need not care when they replace, hide or disable a
// control: the focus moves to its replacement, or else to what is nearest.
import { isAlike } from './dom.js';

/** @typedef {{node: HTMLElement, siblings: (Element | null)[]}} Level */

const CONTROLS = 'a[href], button, input, select, textarea, summary, [contenteditable]';
const FOCUSABLE = `${CONTROLS}, [tabindex]:not([data-holds-focus])`;
const UNUSABLE = '[hidden], :disabled, dialog:not([open])';

/**
 * @type {Level[][]} For each child of the body, such as a dialog, the element that last had the
 *   focus in it and that element's ancestors. The most recent comes first.
 */
let paths = [];

/** @param {HTMLElement} fallback takes the focus if nothing nearer can */
export function keepFocus(fallback) {
  // The body has the focus while it moves, and a handler of `blur` may change the page just then.
  let isMoving = false;
  const check = () => !isMoving && isLost() && restore(fallback);
  const checkWhenArrived = () => {
    isMoving = false;
    check();
  };
  addEventListener('blur', ({ relatedTarget }) => (isMoving = Boolean(relatedTarget)), true);
  addEventListener('focusin', ({ target }) => target instanceof HTMLElement && remember(target));
  // Both come before the focus has arrived where it is going.
  for (const type of ['focusout', 'focus']) {
    addEventListener(type, () => setTimeout(checkWhenArrived));
  }
  // A click on plain content then focuses that content, from where Tab and scrolling go on.
  addEventListener('mousedown', ({ target }) => {
    const node = target instanceof SVGElement ? target.closest('svg')?.parentElement : target;
    if (node instanceof HTMLElement && !node.closest(`${FOCUSABLE}, label`)) makeFocusable(node);
  });
  const attributeFilter = ['hidden', 'disabled', 'open'];
  new MutationObserver(check).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter,
  });
}

/**
 * Focuses any element, even one that is no control. Returns whether that worked.
 * @param {Element | null | undefined} node
 */
export function moveFocusTo(node) {
  // An element without height, such as an emptied list, is no better than the body.
  if (!(node instanceof HTMLElement) || node.closest(UNUSABLE) || !node.offsetHeight) return false;
  if (!node.matches(FOCUSABLE)) makeFocusable(node);
  node.focus({ preventScroll: true });
  return document.activeElement === node;
}

/** @param {HTMLElement} node focusable until another element takes the focus */
function makeFocusable(node) {
  if (node.contains(document.body)) return;
  node.tabIndex = -1;
  node.dataset.holdsFocus = '';
}

/** @param {HTMLElement} focused */
function remember(focused) {
  for (const node of document.querySelectorAll('[data-holds-focus]')) {
    if (node === focused) continue;
    node.removeAttribute('tabindex');
    node.removeAttribute('data-holds-focus');
  }
  /** @type {Level[]} */
  const path = [];
  for (let node = focused; node.parentElement && node !== document.body; node = node.parentElement)
    path.push({ node, siblings: [node.nextElementSibling, node.previousElementSibling] });
  const others = paths.filter((old) => {
    const root = old.at(-1)?.node;
    return root?.isConnected && !root.contains(focused);
  });
  paths = [path, ...others];
}

/** The focus is not lost while it is in the browser's own controls, or in another window. */
function isLost() {
  const focused = document.activeElement;
  return document.hasFocus() && (focused === document.body || focused?.closest(UNUSABLE));
}

/** @param {HTMLElement} fallback */
function restore(fallback) {
  const dialogs = [...document.querySelectorAll('dialog')];
  [...paths.flatMap(candidatesFor), ...dialogs, fallback].some(moveFocusTo);
}

/**
 * Where the focus may go, best first. It never goes to a different control, which a repeated key
 * would press, but it may go to a neighbour that holds controls, such as the next row.
 * @param {Level[]} path
 */
function candidatesFor(path) {
  const index = path.findIndex(({ node }) => node.offsetHeight && !node.closest(UNUSABLE));
  if (index < 0) return [];
  const survivors = path.slice(index).map(({ node }) => node);
  if (index === 0) return survivors;
  const [{ node: lost }] = path;
  const replacements = lost.matches(FOCUSABLE)
    ? [...survivors[0].querySelectorAll(lost.localName)].filter((node) => isAlike(node, lost))
    : [];
  const neighbours = path[index - 1].siblings.filter((node) => !node?.matches(FOCUSABLE));
  return [...replacements, ...neighbours, ...survivors];
}
