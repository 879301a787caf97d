// A part of the page whose code or data is fetched when it is first shown.
import { isShown } from '../lib/dom.js';
import { Pane } from './pane.js';

/** @typedef {{element: HTMLElement, update(): void}} Part `update` shows what the address says. */

/** @template Loaded */
export class Lazy {
  /** @type {Part | null} */
  #part = null;
  #pane;
  #load;
  #create;

  /**
   * @param {AbortSignal} closed
   * @param {(signal: AbortSignal) => Promise<Loaded>} load
   * @param {(loaded: Loaded) => Part} create
   */
  constructor(closed, load, create) {
    this.#pane = new Pane('lazy', closed);
    this.#load = load;
    this.#create = create;
    this.element = this.#pane.element;
  }

  update() {
    if (this.#part) return this.#part.update();
    this.#pane.load('part', this.#load, (loaded) => {
      const part = (this.#part = this.#create(loaded));
      // In the page first, so that it knows its size.
      this.element.replaceChildren(part.element);
      if (isShown(this.element)) part.update();
      return part.element;
    });
  }
}
