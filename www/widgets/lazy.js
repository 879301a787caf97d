// A part of the page whose code or data is fetched when it is first shown.
import { isShown } from '../lib/dom.js';
import { Pane } from './pane.js';

/** @typedef {{element: HTMLElement, update(): void}} Component `update` renders the address. */

/** @template Loaded */
export class Lazy {
  /** @type {Component | null} */
  #component = null;
  #pane;
  #load;
  #create;

  /**
   * @param {AbortSignal} closed
   * @param {(signal: AbortSignal) => Promise<Loaded>} load
   * @param {(loaded: Loaded) => Component} create
   */
  constructor(closed, load, create) {
    this.#pane = new Pane('lazy', closed);
    this.#load = load;
    this.#create = create;
    this.element = this.#pane.element;
  }

  update() {
    if (this.#component) return this.#component.update();
    this.#pane.load('part', this.#load, (loaded) => {
      const component = (this.#component = this.#create(loaded));
      // Attach the element before updating it, so that it can measure itself.
      this.element.replaceChildren(component.element);
      if (isShown(this.element)) component.update();
      return component.element;
    });
  }
}
