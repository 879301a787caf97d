// Buttons and fields. Controls with a `show` method do not keep their own state: their view sets it
// from the address.
import { linkWith, navigate } from '../lib/address.js';
import { div, element } from '../lib/dom.js';
import { moveFocusTo } from '../lib/focus.js';
import { bindFocusKeys } from '../lib/keys.js';
import { Debouncer } from '../lib/timing.js';
import { icon } from './icons.js';

/** @import { Child } from '../lib/dom.js' */
/** @import { IconName } from './icons.js' */

const TYPING_PAUSE_MS = 150;

/**
 * @param {Child | Child[]} content
 * @param {() => void} action
 * @param {Record<string, string>} [attributes]
 */
export function button(content, action, attributes = {}) {
  const node = element('button', { type: 'button', ...attributes }, ...[content].flat());
  node.addEventListener('click', () => action());
  return node;
}

/**
 * @param {IconName} name
 * @param {string} label its name and tooltip
 * @param {() => void} action
 */
export function iconButton(name, label, action) {
  return button(icon(name), action, { class: 'icon', title: label, 'aria-label': label });
}

/**
 * A link that applies `changes` to the page's state as it is at the time of the click.
 * @param {string} text
 * @param {import('../lib/address.js').Changes} changes
 * @param {string} title
 */
export function stateLink(text, changes, title) {
  const link = element('a', { href: linkWith(changes), title }, text);
  link.addEventListener('pointerdown', () => (link.href = linkWith(changes)));
  link.addEventListener('click', (event) => {
    link.href = linkWith(changes);
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    // The browser's own navigation would forget what there is to undo.
    event.preventDefault();
    navigate(changes);
  });
  return link;
}

/** A row of buttons of which one is pressed. */
export class SegmentedControl {
  /**
   * @param {string} label
   * @param {[value: string, title: string][]} choices
   * @param {(value: string) => void} onChoose
   */
  constructor(label, choices, onChoose) {
    this.buttons = choices.map(([value, title]) => button(title, () => onChoose(value), { value }));
    const attributes = { class: 'segments', role: 'group', 'aria-label': label };
    this.element = element('div', attributes, ...this.buttons);
  }

  /** @param {string} chosen */
  show(chosen) {
    for (const node of this.buttons) node.ariaPressed = String(node.value === chosen);
  }
}

/**
 * @param {string} label
 * @param {[value: string, title: string][]} choices
 * @param {(value: string) => void} onChoose
 */
export function dropDown(label, choices, onChoose) {
  const options = choices.map(([value, title]) => new Option(title, value));
  const select = element('select', { 'aria-label': label, title: label }, ...options);
  select.addEventListener('change', () => onChoose(select.value));
  return select;
}

export class SearchBox {
  /** The short result text beside the field, such as the number of matches. */
  status = element('output');
  #typed;

  /**
   * @param {string} label
   * @param {(text: string | null) => void} onSearch once typing pauses
   * @param {(direction: 1 | -1) => void} [onStep] by Enter and Shift+Enter
   */
  constructor(label, onSearch, onStep) {
    const attributes = { type: 'search', 'aria-label': label, placeholder: label };
    const input = (this.input = element('input', { ...attributes, spellcheck: 'false' }));
    this.element = div('search', icon('search'), input, this.status);
    this.#typed = new Debouncer(() => onSearch(input.value || null), TYPING_PAUSE_MS);
    input.addEventListener('input', () => this.#typed.restart());
    input.addEventListener('change', () => this.#typed.flush());
    input.addEventListener('keydown', ({ key, shiftKey }) => {
      if (key !== 'Enter') return;
      this.#typed.flush();
      onStep?.(shiftKey ? -1 : 1);
    });
    bindFocusKeys(input, {
      Escape: () => {
        input.value = '';
        moveFocusTo(this.element); // out of the field, so that the page's keys work again
        this.#typed.cancel();
        onSearch(null);
      },
    });
  }

  /** The shortcuts that focus the field. */
  get shortcuts() {
    const focus = () => {
      this.input.focus();
      this.input.select();
    };
    return { '/': focus, 'Mod+f': focus };
  }

  /** @param {string | null} text */
  show(text) {
    if (!this.#typed.isWaiting) this.input.value = text ?? '';
  }
}
