// The visible part of the zoomed box, which the wheel and keys zoom and pan smoothly.
import { Viewport } from '../canvas/viewport.js';
import { parseInteger } from '../lib/address.js';

// Viewport works in nanoseconds. Here the zoomed box is this many units wide instead.
const UNITS = 100_000;
const MAX_REQUEST_WIDTH = 16384;
const MIN_REQUEST_WIDTH = 1024;

export class FlameViewport extends Viewport {
  /** @param {() => void} onChange */
  constructor(onChange) {
    super(0n, BigInt(UNITS), onChange, 0n);
  }

  /** The visible range as the address stores it, or null if the whole box is visible. */
  get text() {
    return this.isWhole ? null : `${this.start}-${this.end}`;
  }

  set text(text) {
    const [start, end] = (text ?? '').split('-').map(parseInteger);
    if (start !== null && end && start < end) this.show(start, end);
    else this.reset();
  }

  /**
   * The width to request from the server. It is a power of two, so that few zooms need a request.
   */
  get requestWidth() {
    const pixels = 2 ** Math.ceil(Math.log2(UNITS * this.pixelsPerNs));
    return Math.min(Math.max(pixels, MIN_REQUEST_WIDTH), MAX_REQUEST_WIDTH);
  }

  /** Returns a function that maps a fraction of the zoomed box to a pixel. */
  projection() {
    const origin = this.xOf(0n);
    const scale = UNITS * this.pixelsPerNs;
    return (/** @type {number} */ fraction) => origin + fraction * scale;
  }

  /**
   * Pans to a part of the zoomed box, if none of it is in view.
   * @param {{left: number, right: number}} part
   */
  reveal({ left, right }) {
    const xOf = this.projection();
    if (xOf(right) < 1 || xOf(left) > this.width - 1) this.pan(xOf(left));
  }

  /** @param {number} x */
  fractionAt(x) {
    return (x - this.xOf(0n)) / (UNITS * this.pixelsPerNs);
  }
}
