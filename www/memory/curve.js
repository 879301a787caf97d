// The memory of the whole trace over time. Dragging across it selects a range.
import { bindGestures } from '../canvas/gestures.js';
import { paintRange, rangeDrag } from '../canvas/range.js';
import { paintGrid, paintRuler, RULER_HEIGHT } from '../canvas/ruler.js';
import { paintSteps } from '../canvas/steps.js';
import { Surface } from '../canvas/surface.js';
import { Viewport } from '../canvas/viewport.js';
import { amount, shortTime } from '../lib/format.js';
import { firstWhere } from '../lib/search.js';
import { memorySteps } from '../server/analysis.js';
import { boundsOf } from '../server/traces.js';

/** @import { Interval } from '../lib/address.js' */
/** @import { MemoryCurve } from '../server/analysis.js' */

const AXIS_WIDTH = 76;
const HEADROOM = 28;
const FOOTROOM = 12;
const MAX_LINES = 4;

export class Curve {
  /** @type {ReturnType<typeof memorySteps>} */
  #steps = [];
  /** @type {MemoryCurve['peak']} */
  #peak = null;
  /** @type {Interval | null} */
  #range = null;
  #hasFrees = false;
  #viewport;
  #surface;

  /** @param {import('../shell/workspace.js').TraceContext} context */
  constructor({ trace, selection, closed }) {
    const { first, last } = boundsOf(trace);
    const viewport = (this.#viewport = new Viewport(first, last, () => {}));
    const surface = (this.#surface = new Surface('Memory over time', closed, () => this.#draw()));
    this.element = surface.element;
    bindGestures(surface.canvas, {
      hover: (at) => surface.showTooltip(at, at && this.#describe(at.x)),
      click: () => selection.range && selection.setRange(null),
      drag: (from) =>
        rangeDrag(from, (x) => viewport.timeAt(x - AXIS_WIDTH), {
          preview: (range) => this.#showRange(range),
          commit: (range) => selection.setRange(range),
        }),
    });
  }

  /**
   * @param {MemoryCurve} curve
   * @param {Interval | null} range
   * @param {MemoryCurve['peak']} peak within the range
   */
  show(curve, range, peak) {
    this.#steps = memorySteps(curve);
    this.#hasFrees = curve.peak !== null;
    this.#peak = peak;
    this.#showRange(range);
  }

  /** @param {Interval | null} range */
  #showRange(range) {
    this.#range = range;
    this.#surface.invalidate();
  }

  /** @param {bigint | string} ts */
  #xOf(ts) {
    return AXIS_WIDTH + this.#viewport.xOf(BigInt(ts));
  }

  /** @param {number} x */
  #describe(x) {
    const step = this.#steps[firstWhere(this.#steps, ({ ts }) => this.#xOf(ts) > x) - 1];
    if (!step) return null;
    const what = this.#hasFrees ? 'live' : 'allocated so far';
    const time = this.#viewport.timeAt(x - AXIS_WIDTH) - this.#viewport.first;
    return [`${amount(step.value, 'bytes')} ${what}`, `At ${shortTime(time)}`];
  }

  #draw() {
    const { renderer, width, height } = this.#surface;
    const viewport = this.#viewport;
    viewport.width = Math.max(width - AXIS_WIDTH, 1);
    const highest = this.#steps.reduce((most, { max }) => Math.max(most, max), 1);
    const lowest = this.#steps.reduce((least, { min }) => Math.min(least, min), 0);
    const top = RULER_HEIGHT + HEADROOM;
    /** @param {number} value */
    const yOf = (value) =>
      top + ((height - top - FOOTROOM) * (highest - value)) / (highest - lowest);
    const frame = { viewport, gutter: AXIS_WIDTH, width, height };

    paintGrid(renderer, frame);
    const interval = 2 ** Math.max(Math.ceil(Math.log2((highest - lowest) / MAX_LINES)), 0);
    for (let value = Math.ceil(lowest / interval) * interval; value <= highest; value += interval) {
      const label = amount(value, 'bytes');
      renderer.box(renderer.colors.grid, AXIS_WIDTH, yOf(value), width, 1);
      renderer.text(
        renderer.colors.muted,
        label,
        AXIS_WIDTH - 8 - renderer.measure(label),
        yOf(value),
        width,
      );
    }
    const end = this.#xOf(viewport.last);
    paintSteps(renderer, renderer.colors.accent, this.#steps, {
      xOf: ({ ts }) => this.#xOf(ts),
      yOf,
      end,
    });
    paintRuler(renderer, frame);
    renderer.text(
      renderer.colors.text,
      this.#hasFrees ? 'Live' : 'Allocated',
      12,
      RULER_HEIGHT / 2,
      AXIS_WIDTH,
    );
    const peak = this.#peak;
    if (peak) this.#paintPeak(this.#xOf(peak.ts), yOf(peak.live), peak.live);
    if (this.#range) paintRange(renderer, frame, this.#range);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} bytes
   */
  #paintPeak(x, y, bytes) {
    const { renderer, width } = this.#surface;
    const label = `Peak ${amount(bytes, 'bytes')}`;
    const fitsRight = x + 10 + renderer.measure(label) < width;
    renderer.polygon(renderer.colors.text, [
      [x, y - 3],
      [x - 4, y - 11],
      [x + 4, y - 11],
    ]);
    renderer.text(
      renderer.colors.text,
      label,
      fitsRight ? x + 10 : x - 10 - renderer.measure(label),
      y - 9,
      width,
    );
  }
}
