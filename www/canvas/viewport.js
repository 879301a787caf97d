// The window of time on screen, and the mapping between times and pixels.
//
// A double cannot hold an epoch timestamp, so the left edge is a BigInt plus a fraction of a
// nanosecond. Only distances from that edge become numbers, and those on screen are exact enough.
import { clamp } from '../lib/numbers.js';

const MIN_SPAN_NS = 10;

export class Viewport {
  /** The left edge, rounded down. */
  start = 0n;
  #fraction = 0;
  /** Nanoseconds across. */
  span = MIN_SPAN_NS;
  /** CSS pixels across. */
  width = 1;
  #earliest;
  #widest;
  #onChange;

  /**
   * @param {bigint} first the trace's first timestamp
   * @param {bigint} last and its last
   * @param {() => void} onChange
   * @param {bigint} margin so that instants at either end are drawn whole
   */
  constructor(first, last, onChange, margin = (last - first) / 150n + BigInt(MIN_SPAN_NS)) {
    this.first = first;
    this.last = last;
    this.start = this.#earliest = first - margin;
    this.span = this.#widest = Number(last - first + 2n * margin);
    this.#onChange = onChange;
  }

  /** The right edge, rounded up. */
  get end() {
    return this.start + BigInt(Math.ceil(this.#fraction + this.span));
  }

  get isWhole() {
    return this.span >= this.#widest;
  }

  get pixelsPerNs() {
    return this.width / this.span;
  }

  /** @param {bigint} ts */
  xOf(ts) {
    return (Number(ts - this.start) - this.#fraction) * this.pixelsPerNs;
  }

  /**
   * The time nearest to a pixel, within the trace.
   * @param {number} x
   */
  timeAt(x) {
    const ts = this.start + BigInt(Math.round(this.#fraction + x / this.pixelsPerNs));
    return clamp(ts, this.first, this.last + 1n);
  }

  reset() {
    this.#place(this.#earliest, 0, this.#widest);
  }

  /**
   * @param {bigint} start
   * @param {bigint} end
   */
  show(start, end) {
    this.#place(start, 0, this.#allowed(Number(end - start)));
  }

  /**
   * Centres an interval, with some room around it.
   * @param {bigint} ts
   * @param {bigint} dur
   */
  fit(ts, dur) {
    // An instant has no size to fit, so each call goes a step closer.
    const span = this.#allowed(dur ? Number(dur) * 1.25 : this.span / 10);
    this.#place(ts, (Number(dur) - span) / 2, span);
  }

  /**
   * @param {number} factor above 1 zooms in
   * @param {number} x the pixel that stays where it is
   */
  zoom(factor, x = this.width / 2) {
    const span = this.#allowed(this.span / factor);
    this.#place(this.start, this.#fraction + ((this.span - span) * x) / this.width, span);
  }

  /** @param {number} pixels towards later times */
  pan(pixels) {
    this.#place(this.start, this.#fraction + pixels / this.pixelsPerNs, this.span);
  }

  /** @param {number} span */
  #allowed(span) {
    return Math.min(Math.max(span, MIN_SPAN_NS), this.#widest);
  }

  /**
   * @param {bigint} base
   * @param {number} offset of the left edge from `base`
   * @param {number} span
   */
  #place(base, offset, span) {
    const whole = Math.floor(offset);
    const wanted = base + BigInt(whole);
    const latest = this.#earliest + BigInt(this.#widest) - BigInt(Math.ceil(span));
    this.start = clamp(wanted, this.#earliest, latest);
    this.#fraction = this.start === wanted && wanted < latest ? offset - whole : 0;
    this.span = span;
    this.#onChange();
  }
}
