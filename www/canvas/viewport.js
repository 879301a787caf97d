// The window of time on screen, and the mapping between times and pixels.
//
// A double cannot hold an epoch timestamp exactly, so the left edge is a BigInt plus a fraction of
// a nanosecond. Only distances from that edge are converted to doubles, which are precise enough
// for anything on screen.
import { clamp } from '../lib/numbers.js';

const MIN_SPAN_NS = 10;

export class Viewport {
  /** The left edge, rounded down. */
  start = 0n;
  #fraction = 0;
  /** The width in nanoseconds. */
  span = MIN_SPAN_NS;
  /** The width in CSS pixels. */
  width = 1;
  #earliest;
  #widest;
  #onChange;

  /**
   * @param {bigint} first the trace's first timestamp
   * @param {bigint} last the trace's last timestamp
   * @param {() => void} onChange
   * @param {bigint} margin extra time at both ends, so that instants there are drawn whole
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
    this.#moveTo(this.#earliest, 0, this.#widest);
  }

  /**
   * @param {bigint} start
   * @param {bigint} end
   */
  show(start, end) {
    this.#moveTo(start, 0, this.#clamped(Number(end - start)));
  }

  /**
   * Centres an interval, with some room around it.
   * @param {bigint} ts
   * @param {bigint} dur
   */
  fit(ts, dur) {
    // An instant has no length to fit, so each call zooms in by another step.
    const span = this.#clamped(dur ? Number(dur) * 1.25 : this.span / 10);
    this.#moveTo(ts, (Number(dur) - span) / 2, span);
  }

  /**
   * @param {number} factor above 1 zooms in
   * @param {number} x the pixel that stays where it is
   */
  zoom(factor, x = this.width / 2) {
    const span = this.#clamped(this.span / factor);
    this.#moveTo(this.start, this.#fraction + ((this.span - span) * x) / this.width, span);
  }

  /** @param {number} pixels towards later times */
  pan(pixels) {
    this.#moveTo(this.start, this.#fraction + pixels / this.pixelsPerNs, this.span);
  }

  /** @param {number} span */
  #clamped(span) {
    return Math.min(Math.max(span, MIN_SPAN_NS), this.#widest);
  }

  /**
   * @param {bigint} base
   * @param {number} offset of the left edge from `base`
   * @param {number} span
   */
  #moveTo(base, offset, span) {
    const whole = Math.floor(offset);
    const wanted = base + BigInt(whole);
    const latest = this.#earliest + BigInt(this.#widest) - BigInt(Math.ceil(span));
    this.start = clamp(wanted, this.#earliest, latest);
    this.#fraction = this.start === wanted && wanted < latest ? offset - whole : 0;
    this.span = span;
    this.#onChange();
  }
}
