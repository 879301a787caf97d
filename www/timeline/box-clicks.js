// Recognises a double click on a box. The first click opens a panel and may scroll the tracks, so
// the second can land on anything. It is kept from whatever that is.

/** @import { Box } from './tiles.js' */

export class BoxClicks {
  /** @type {Box | undefined} What the canvas's latest click hit. The owner sets it. */
  box;
  /** Whether the current press completes a double click. */
  isSecond = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {AbortSignal} signal removes the listeners
   * @param {(box: Box) => void} onDoubleClick
   */
  constructor(canvas, signal, onDoubleClick) {
    /** @param {Event} event */
    const swallow = (event) => {
      if (!this.isSecond) return;
      event.preventDefault();
      event.stopPropagation();
    };
    /** @param {MouseEvent} event */
    const onPress = (event) => {
      if (event.button !== 0 || (event.detail < 2 && event.target !== canvas)) this.box = undefined;
      if (!this.box || event.detail < 2) return;
      this.isSecond = true;
      swallow(event);
      onDoubleClick(this.box);
    };
    const options = { capture: true, signal };
    addEventListener('pointerdown', () => (this.isSecond = false), options);
    addEventListener('mousedown', onPress, options);
    // A click by the keyboard has a `detail` of 0.
    addEventListener('click', (event) => event.detail > 1 && swallow(event), options);
    addEventListener('dblclick', swallow, options);
  }
}
