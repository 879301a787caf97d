// Any number of stacked bars, upright and side by side.
import { steppingKeys } from '../canvas/chart.js';
import { bindGestures } from '../canvas/gestures.js';
import { roundStep } from '../canvas/ruler.js';
import { Surface } from '../canvas/surface.js';
import { amount } from '../lib/format.js';
import { bindFocusKeys } from '../lib/keys.js';
import { clamp, median } from '../lib/numbers.js';

/** @import { Bar } from './bars.js' */

/**
 * @typedef {object} ChartListener
 * @property {(bar: Bar) => string[]} describe the lines of its tooltip
 * @property {(bar: Bar) => void} point by the pointer or an arrow key
 * @property {(bar: Bar) => void} open by a click, or by Enter
 */

const AXIS_WIDTH = 64;
const MARGINS = { top: 26, right: 14, bottom: 24 };
const MIN_LINE_SPACING = 30;
const MIN_LABEL_SPACING = 110;
const MIN_WIDTH_WITH_GAP = 4;

export class ColumnChart {
  #current = 0;
  #data;
  #typical;
  #surface;

  /**
   * @param {string} label
   * @param {{bars: Bar[], colors: string[], longest: number}} data
   * @param {AbortSignal} closed
   * @param {ChartListener} listener
   */
  constructor(label, data, closed, { describe, point, open }) {
    const { bars } = data;
    const surface = (this.#surface = new Surface(label, closed, () => this.#draw()));
    this.#data = data;
    this.#typical = median(bars.map(({ lengths }) => lengths[0]));
    this.element = surface.element;
    bindGestures(surface.canvas, {
      hover: (at) => {
        const bar = at && this.#barAt(at.x);
        surface.showTooltip(at, bar ? describe(bar) : null);
        if (bar) point(bar);
      },
      click: ({ x }) => {
        const bar = this.#barAt(x);
        surface.showTooltip(null, null);
        if (bar) open(bar);
      },
    });
    /** @param {number} count */
    const step = (count) => point(bars[clamp(this.#current + count, 0, bars.length - 1)]);
    bindFocusKeys(surface.canvas, {
      ...steppingKeys(step),
      Enter: () => open(bars[this.#current]),
    });
  }

  /** @param {Bar} bar the one to point out */
  show(bar) {
    this.#current = this.#data.bars.indexOf(bar);
    this.#surface.invalidate();
  }

  get #columns() {
    const room = Math.max(this.#surface.width - AXIS_WIDTH - MARGINS.right, 1);
    const count = Math.min(this.#data.bars.length, Math.floor(room));
    return { count, width: room / count };
  }

  /**
   * Bars that have to share a pixel are represented by the least typical, so that no outlier is lost.
   * @param {number} column
   * @param {number} count of the columns
   */
  #barOf(column, count) {
    const { bars } = this.#data;
    const [from, to] = [column, column + 1].map((it) => Math.ceil((it * bars.length) / count));
    /** @param {Bar} bar */
    const distance = ({ lengths }) => Math.abs(lengths[0] - this.#typical);
    return bars.slice(from, to).reduce((a, b) => (distance(b) > distance(a) ? b : a));
  }

  /** @param {number} x */
  #barAt(x) {
    const { count, width } = this.#columns;
    const column = Math.floor((x - AXIS_WIDTH) / width);
    return column >= 0 && column < count ? this.#barOf(column, count) : null;
  }

  #draw() {
    const { renderer, height, canvas } = this.#surface;
    const { bars, longest } = this.#data;
    const { count, width } = this.#columns;
    const bottom = height - MARGINS.bottom;
    const scale = (bottom - MARGINS.top) / longest;
    const style = getComputedStyle(canvas);
    const colors = this.#data.colors.map((name) => style.getPropertyValue(name));

    const interval = Number(roundStep(MIN_LINE_SPACING / scale));
    for (let time = 0; time <= longest; time += interval) {
      const [label, y] = [amount(time, 'ns'), bottom - time * scale];
      const left = AXIS_WIDTH - 8 - renderer.measure(label);
      renderer.box(renderer.colors.grid, AXIS_WIDTH - 4, y, count * width + 4, 1);
      renderer.text(renderer.colors.muted, label, left, y, AXIS_WIDTH);
    }

    const gap = width < MIN_WIDTH_WITH_GAP ? 0 : Math.max(width / 8, 1);
    for (let column = 0; column < count; column++) {
      const x = AXIS_WIDTH + column * width + gap / 2;
      let y = bottom;
      this.#barOf(column, count).lengths.forEach((length, part) => {
        const size = length * scale;
        y -= size;
        if (renderer.spansPixel(y, size)) renderer.box(colors[part], x, y, width - gap, size);
      });
    }

    const barWidth = (count * width) / bars.length;
    const every = Number(roundStep(MIN_LABEL_SPACING / barWidth));
    /** @param {number} index */
    const middleOf = (index) => AXIS_WIDTH + (index + 0.5) * barWidth;
    for (let index = 0; index < bars.length; index += every) {
      this.#label(renderer.colors.muted, bars[index].label, middleOf(index), bottom + 13);
    }
    const [x, y] = [middleOf(this.#current), MARGINS.top - 2];
    renderer.polygon(renderer.colors.text, [
      [x, y],
      [x - 4, y - 6],
      [x + 4, y - 6],
    ]);
    this.#label(renderer.colors.text, bars[this.#current].label, x, y - 15);
  }

  /**
   * @param {string} color
   * @param {string} text
   * @param {number} x of its middle
   * @param {number} y
   */
  #label(color, text, x, y) {
    const { renderer, width } = this.#surface;
    const room = Math.min(renderer.measure(text), MIN_LABEL_SPACING - 10);
    renderer.text(color, text, Math.min(x - room / 2, width - room - 2), y, room);
  }
}
