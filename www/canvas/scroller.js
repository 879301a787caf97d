// The vertical scroll position of a canvas, tied to a native scrollbar.
import { element } from '../lib/dom.js';
import { clamp } from '../lib/numbers.js';

// Browsers cap an element's height, so taller content is scaled onto the scrollbar.
const MAX_SCROLL_PIXELS = 8_000_000;

export class Scroller {
  #spacer = element('div');
  element = element('div', { class: 'scrollbar', tabindex: '-1' }, this.#spacer);
  position = 0;
  /**
   * The largest position. Unbounded until setRange, so that a position from the address survives.
   */
  #range = Infinity;
  #scrollTop = 0;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.element.addEventListener('scroll', () => {
      // Ignore the scroll event that moveTo causes, which would round the position.
      if (this.element.scrollTop === this.#scrollTop) return;
      this.#scrollTop = this.element.scrollTop;
      this.position = this.#clamped(this.#scrollTop * this.#ratio);
      onChange();
    });
  }

  /** @param {number} range how much of the content does not fit */
  setRange(range) {
    if (Math.max(range, 0) === this.#range) return;
    this.#range = Math.max(range, 0);
    this.#spacer.style.height = `calc(100% + ${this.#range / this.#ratio}px)`;
    this.moveTo(this.position);
  }

  /** @param {number} position */
  moveTo(position) {
    this.position = this.#clamped(position);
    this.element.scrollTop = this.position / this.#ratio;
    this.#scrollTop = this.element.scrollTop;
    this.#onChange();
  }

  /**
   * Moves to a position that may lie beyond the range until the next setRange.
   * @param {number} position
   */
  restore(position) {
    this.#range = Infinity;
    this.position = this.#clamped(position);
    this.#onChange();
  }

  /** @param {number} pixels */
  moveBy(pixels) {
    this.moveTo(this.position + pixels);
  }

  /**
   * Scrolls a row to the middle, if it is out of sight.
   * @param {number} top
   * @param {number} room how far below the position a row may start
   */
  reveal(top, room) {
    if (top < this.position || top > this.position + room) this.moveTo(top - room / 2);
  }

  /** The keys that scroll by more than a row. */
  get shortcuts() {
    return {
      PageUp: () => this.moveBy(-this.element.clientHeight),
      PageDown: () => this.moveBy(this.element.clientHeight),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(Infinity),
    };
  }

  get #ratio() {
    return Math.max(1, this.#range / MAX_SCROLL_PIXELS);
  }

  /** @param {number} position */
  #clamped(position) {
    return clamp(position, 0, this.#range);
  }
}
