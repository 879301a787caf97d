// Pop-up menus.
import { element, span } from '../lib/dom.js';
import { moveFocusTo } from '../lib/focus.js';
import { clipped } from '../lib/format.js';
import { bindFocusKeys } from '../lib/keys.js';
import { clamp } from '../lib/numbers.js';
import { cycled } from '../lib/search.js';
import { button, iconButton } from './controls.js';
import { icon } from './icons.js';

/**
 * @typedef {object} Command
 * @property {string} label
 * @property {() => void} action
 * @property {string} [detail]
 * @property {boolean} [isChecked] set only for a toggle
 */

/** @typedef {Command | string | false} MenuItem A string is a heading, and '' a separator. */

const EDGE = 8;
const MAX_TEXT_LENGTH = 200;

/**
 * @param {MenuItem[]} items
 * @param {{x: number, y: number}} at in the window
 */
export function openMenu(items, at) {
  const backdrop = element('div', { class: 'backdrop' });
  const opener = document.activeElement;
  const close = () => {
    backdrop.remove();
    moveFocusTo(opener);
  };
  const entries = items.flatMap((item) => (item === false ? [] : menuEntry(item, close)));
  const menu = element('div', { class: 'menu', role: 'menu', tabindex: '-1' }, ...entries);
  const commands = [...menu.querySelectorAll('button')];
  /** @param {1 | -1} direction */
  const step = (direction) => {
    const index = commands.findIndex((command) => command === document.activeElement);
    cycled(commands, index, direction)?.focus();
  };
  bindFocusKeys(menu, {
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
    Escape: close,
    Tab: close,
  });
  backdrop.addEventListener('pointerdown', ({ target }) => target === backdrop && close());
  backdrop.addEventListener('contextmenu', (event) => event.preventDefault());
  backdrop.append(menu);
  document.body.append(backdrop);
  menu.style.left = `${clamp(at.x, EDGE, innerWidth - menu.offsetWidth - EDGE)}px`;
  menu.style.top = `${clamp(at.y, EDGE, innerHeight - menu.offsetHeight - EDGE)}px`;
  menu.focus();
}

/**
 * Makes a button open a menu.
 * @param {HTMLButtonElement} opener
 * @param {() => MenuItem[]} items
 */
function withMenu(opener, items) {
  opener.ariaHasPopup = 'menu';
  opener.addEventListener('click', () => {
    const { left, bottom } = opener.getBoundingClientRect();
    openMenu(items(), { x: left, y: bottom + 4 });
  });
  return opener;
}

/**
 * @param {import('../lib/dom.js').Child[]} content
 * @param {() => MenuItem[]} items
 */
export function menuButton(content, items) {
  return withMenu(element('button', { type: 'button' }, ...content, icon('down')), items);
}

/**
 * @param {import('./icons.js').IconName} name
 * @param {string} label
 * @param {() => MenuItem[]} items
 */
export function iconMenuButton(name, label, items) {
  return withMenu(
    iconButton(name, label, () => {}),
    items,
  );
}

/**
 * @param {Command | string} item
 * @param {() => void} close
 */
function menuEntry(item, close) {
  if (item === '') return element('hr');
  if (typeof item === 'string') return element('h3', {}, clipped(item, MAX_TEXT_LENGTH));
  const { label, action, detail, isChecked } = item;
  const content = [
    span('mark', Boolean(isChecked) && icon('check')),
    span('label', clipped(label, MAX_TEXT_LENGTH)),
    detail ? span('hint', clipped(detail, MAX_TEXT_LENGTH)) : null,
  ];
  const run = () => {
    close();
    action();
  };
  if (isChecked === undefined) return button(content, run, { role: 'menuitem' });
  return button(content, run, { role: 'menuitemcheckbox', 'aria-checked': String(isChecked) });
}
