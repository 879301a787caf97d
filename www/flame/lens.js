// The smooth zoom within the zoomed box, by wheel and keys, and its place in the address.
import { Viewport } from '../canvas/viewport.js';
import { parseInteger } from '../lib/address.js';

// The zoomed box is this many units wide, in place of a timeline's nanoseconds.
const UNITS = 100_000;
const MAX_REQUEST_WIDTH = 16384;
const MIN_REQUEST_WIDTH = 1024;

export class Lens extends Viewport {
  /** @param {() => void} onChange */
  constructor(onChange) {
    super(0n, BigInt(UNITS), onChange, 0n);
  }

  /** As the address has it: null for the whole box. */
  get text() {
    return this.isWhole ? null : `${this.start}-${this.end}`;
  }

  set text(text) {
    const [start, end] = (text ?? '').split('-').map(parseInteger);
    if (start !== null && end && start < end) this.show(start, end);
    else this.reset();
  }

  /** The pixels to ask for. They go by doublings, so that few moves need a request. */
  get detail() {
    const pixels = 2 ** Math.ceil(Math.log2(UNITS * this.pixelsPerNs));
    return Math.min(Math.max(pixels, MIN_REQUEST_WIDTH), MAX_REQUEST_WIDTH);
  }

  /** Gives the function from fractions of the zoomed box to pixels. */
  projection() {
    const origin = this.xOf(0n);
    const scale = UNITS * this.pixelsPerNs;
    return (/** @type {number} */ fraction) => origin + fraction * scale;
  }

  /** @param {number} x */
  fractionAt(x) {
    return (x - this.xOf(0n)) / (UNITS * this.pixelsPerNs);
  }
}
