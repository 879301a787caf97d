// Keyboard shortcuts.
import { isShown } from './dom.js';

/**
 * Whether a key event is already handled, or belongs to a text field, menu or dialog.
 * @param {KeyboardEvent} event
 */
export function isKeyConsumed({ target, defaultPrevented }) {
  const consumers = 'input:not([type=checkbox]), textarea, select, dialog, [role=menu]';
  return defaultPrevented || (target instanceof Element && target.closest(consumers) !== null);
}

/**
 * Such as "f", "ArrowUp" or "Mod+z", where Mod is Ctrl or ⌘.
 * @param {KeyboardEvent} event
 */
function keyName({ key, ctrlKey, metaKey, altKey }) {
  // AltGr, which types brackets on many keyboards, arrives as Ctrl and Alt.
  const prefix = ctrlKey && altKey ? '' : ctrlKey || metaKey ? 'Mod+' : altKey ? 'Alt+' : '';
  return prefix + (key.length === 1 ? key.toLowerCase() : key);
}

/** @typedef {Record<string, () => void>} Shortcuts Actions, keyed by keyName. */

/**
 * @param {KeyboardEvent} event
 * @param {Shortcuts} shortcuts
 */
function dispatch(event, shortcuts) {
  const action = shortcuts[keyName(event)];
  if (!action) return;
  event.preventDefault();
  action();
}

/**
 * Shortcuts that act wherever the focus is, for as long as `owner` is shown.
 * @param {Element} owner
 * @param {AbortSignal | undefined} closed
 * @param {Shortcuts} shortcuts
 */
export function bindPageKeys(owner, closed, shortcuts) {
  addEventListener(
    'keydown',
    (event) => isShown(owner) && !isKeyConsumed(event) && dispatch(event, shortcuts),
    { signal: closed },
  );
}

/**
 * Shortcuts that act while the focus is in `owner`.
 * @param {HTMLElement} owner
 * @param {Shortcuts} shortcuts
 */
export function bindFocusKeys(owner, shortcuts) {
  owner.addEventListener('keydown', (event) => dispatch(event, shortcuts));
}
