// The resizable area under the timeline, with a tab for each panel.
import { button, element } from '../lib/dom.js';

const KEY_STEP = 40;

export class Drawer {
  #grip = element('div', {
    class: 'grip',
    role: 'separator',
    tabindex: '0',
    'aria-label': 'Resize the panels',
  });
  #tabList = element('div', { role: 'tablist' });
  element = element('section', { class: 'drawer' }, this.#grip, this.#tabList);
  /** @type {Map<string, {tab: HTMLElement, panel: HTMLElement}>} */
  #pages = new Map();

  constructor() {
    const grip = this.#grip;
    grip.addEventListener('pointerdown', (event) => grip.setPointerCapture(event.pointerId));
    grip.addEventListener('pointermove', (event) => {
      if (grip.hasPointerCapture(event.pointerId)) {
        this.#resize(this.element.getBoundingClientRect().bottom - event.clientY);
      }
    });
    grip.addEventListener('keydown', ({ key }) => {
      if (key === 'ArrowUp') this.#resize(this.element.offsetHeight + KEY_STEP);
      if (key === 'ArrowDown') this.#resize(this.element.offsetHeight - KEY_STEP);
    });
  }

  /**
   * @param {string} title
   * @param {HTMLElement} content
   */
  add(title, content) {
    const tab = button(title, () => this.open(title), { role: 'tab' });
    const panel = element('div', { role: 'tabpanel', 'aria-label': title }, content);
    this.#tabList.append(tab);
    this.element.append(panel);
    this.#pages.set(title, { tab, panel });
    if (this.#pages.size === 1) this.open(title);
    else panel.hidden = true;
  }

  /** @param {string} chosen a title */
  open(chosen) {
    for (const [title, { tab, panel }] of this.#pages) {
      tab.ariaSelected = String(title === chosen);
      panel.hidden = title !== chosen;
    }
  }

  /** @param {number} height which the style sheet keeps within bounds */
  #resize(height) {
    this.element.style.height = `${Math.max(0, height)}px`;
  }
}
