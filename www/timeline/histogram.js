// How many matches last how long. A bar can be chosen, by a click or from the keyboard.
import { MARGIN, paintTicks, paintValueAxis, valueTicks } from '../canvas/chart.js';
import { bindGestures } from '../canvas/gestures.js';
import { Surface } from '../canvas/surface.js';
import { element } from '../lib/dom.js';
import { exactTime, grouped, share } from '../lib/format.js';
import { bindFocusKeys } from '../lib/keys.js';
import { clamp } from '../lib/numbers.js';

/** @import { DurationBin } from '../server/search.js' */
/** @typedef {{min_dur: string, max_dur: string | null}} Durations Both ends are included. */

const LINE_COUNT = 2;
/** A lone outlier is what one looks for, so its bar has to show. */
const MIN_BAR_HEIGHT = 3;

/** @param {Durations} durations */
export function durationsOfBin({ min_dur: low, max_dur: high }) {
  const from = exactTime(BigInt(low));
  if (high === null) return `${from} or longer`;
  return high === low ? from : `${from} to under ${exactTime(BigInt(high) + 1n)}`;
}

export class Histogram {
  /** @type {DurationBin[]} */
  #bins = [];
  /** @type {Durations | null} */
  #chosen = null;
  /** The index of the bar under the pointer or the keyboard, or -1. */
  #cursor = -1;
  #announcement = element('p', { class: 'announcement', role: 'status' });
  #surface;

  /**
   * @param {AbortSignal} closed
   * @param {(bin: DurationBin | null) => void} onChoose null if the chosen bar is chosen again
   */
  constructor(closed, onChoose) {
    this.#surface = new Surface('Histogram of durations', closed, () => this.#draw());
    const { canvas } = this.#surface;
    this.element = this.#surface.element;
    this.element.append(this.#announcement);
    /** @param {{x: number} | null} at */
    const point = (at) => this.#moveCursor(at ? Math.floor((at.x - MARGIN.left) / this.#slot) : -1);
    const choose = () => {
      const bin = this.#bins[this.#cursor];
      const chosen = this.#chosen;
      if (!bin?.count) return;
      onChoose(bin.min_dur === chosen?.min_dur && bin.max_dur === chosen.max_dur ? null : bin);
    };
    bindGestures(canvas, {
      hover: point,
      click: (at) => {
        point(at);
        choose();
      },
    });
    bindFocusKeys(canvas, {
      ArrowLeft: () => this.#step(-1),
      ArrowRight: () => this.#step(1),
      Home: () => this.#step(-Infinity),
      End: () => this.#step(Infinity),
      Enter: choose,
      ' ': choose,
    });
    canvas.addEventListener('blur', () => point(null));
  }

  /**
   * @param {DurationBin[]} bins at least one
   * @param {Durations | null} chosen
   */
  show(bins, chosen) {
    if (JSON.stringify(bins) !== JSON.stringify(this.#bins)) this.#moveCursor(-1);
    this.#bins = bins;
    this.#chosen = chosen;
    this.#surface.invalidate();
  }

  get #slot() {
    return Math.max(this.#surface.width - MARGIN.left - MARGIN.right, 1) / this.#bins.length;
  }

  /** @param {DurationBin} bin */
  #describe(bin) {
    const total = this.#bins.reduce((sum, { count }) => sum + count, 0);
    const part = `${grouped(bin.count)} of ${grouped(total)} (${share(bin.count, total)})`;
    return [durationsOfBin(bin), part];
  }

  /** @param {number} count */
  #step(count) {
    this.#moveCursor(clamp(this.#cursor + count, 0, this.#bins.length - 1));
    this.#announcement.textContent = this.#describe(this.#bins[this.#cursor]).join(', ');
  }

  /** @param {number} index */
  #moveCursor(index) {
    const bin = this.#bins[index];
    const at = { x: MARGIN.left + (index + 0.5) * this.#slot, y: this.#surface.height / 2 };
    this.#cursor = bin ? index : -1;
    this.#surface.showTooltip(at, bin ? this.#describe(bin) : null);
    this.#surface.invalidate();
  }

  /** @param {DurationBin} bin */
  #isListed({ min_dur: low, max_dur: high }) {
    const { min_dur: from, max_dur: to } = this.#chosen ?? { min_dur: low, max_dur: null };
    return BigInt(high) >= BigInt(from) && (to === null || BigInt(low) <= BigInt(to));
  }

  #draw() {
    const [surface, bins, slot] = [this.#surface, this.#bins, this.#slot];
    if (!bins.length) return;
    const { renderer } = surface;
    const { accent, border, raised } = renderer.colors;
    /** @param {number} index */
    const leftOf = (index) => MARGIN.left + index * slot;
    const bottom = surface.height - MARGIN.bottom;
    if (this.#cursor >= 0) {
      renderer.box(raised, leftOf(this.#cursor), MARGIN.top, slot, bottom - MARGIN.top);
    }
    const lines = valueTicks([0, ...bins.map(({ count }) => count)], null, LINE_COUNT);
    const yOf = paintValueAxis(surface, lines, grouped);
    const ticks = bins.map((bin, index) => ({
      // A bar of one duration is labelled at its middle.
      x: leftOf(index + (bin.min_dur === bin.max_dur ? 0.5 : 0)),
      label: exactTime(BigInt(bin.min_dur)),
    }));
    paintTicks(surface, ticks);
    for (const [index, bin] of bins.entries()) {
      if (!bin.count) continue;
      const height = Math.max(bottom - yOf(bin.count), MIN_BAR_HEIGHT);
      const color = this.#isListed(bin) ? accent : border;
      renderer.box(color, leftOf(index) + 1, bottom - height, Math.max(slot - 1, 1), height);
    }
  }
}
