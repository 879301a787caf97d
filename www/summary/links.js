// Links from the summary to other views. They keep nothing of the address but the trace, so that no
// filter makes the other view disagree with the figure that was clicked.
import { linkTo } from '../lib/address.js';
import { element } from '../lib/dom.js';

/** @import { Changes } from '../lib/address.js' */
/** @import { Child } from '../lib/dom.js' */

/** @typedef {{ts: bigint, dur: number}} Period */

// The time shown on each side of a period, as a fraction of its length.
const MARGIN = 0.25;
const MIN_MARGIN_NS = 500;

export class Links {
  #traceId;

  /** @param {string} traceId */
  constructor(traceId) {
    this.#traceId = traceId;
  }

  /**
   * @param {string} view
   * @param {Changes} state
   */
  view(view, state) {
    return linkTo({ trace: this.#traceId, view, ...state });
  }

  /**
   * @param {Period} period
   * @param {{slice: string} | {track: string}} target what to select, or to scroll to
   */
  timeline({ ts, dur }, target) {
    const margin = BigInt(Math.max(Math.round(dur * MARGIN), MIN_MARGIN_NS));
    const [from, to] = [ts - margin, ts + BigInt(dur) + margin].map(String);
    return this.view('timeline', { from, to, ...target });
  }

  /** @param {Period & {id: string}} slice */
  slice(slice) {
    return this.timeline(slice, { slice: slice.id });
  }
}

/**
 * @param {string} href
 * @param {Child[]} children
 */
export function anchor(href, ...children) {
  const link = element('a', { href }, ...children);
  // The row around it may lead somewhere else.
  link.addEventListener('click', (event) => event.stopPropagation());
  return link;
}

/** @param {string} href */
export function follow(href) {
  location.hash = href;
}
