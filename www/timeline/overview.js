// The strip above the timeline, which shows the whole trace's event density and the visible window.
import { bindGestures } from '../canvas/gestures.js';
import { rangeDrag } from '../canvas/range.js';
import { Surface } from '../canvas/surface.js';
import { Viewport } from '../canvas/viewport.js';
import { shortTime } from '../lib/format.js';
import { clamp } from '../lib/numbers.js';
import { fetchOverview } from '../server/timeline.js';

const MIN_BARS = 32;
const MAX_BARS = 512;
// With fewer events per bar, evenly spaced samples would alias into a comb pattern.
const EVENTS_PER_BAR = 8;
const PADDING = 5;
const MIN_WINDOW_WIDTH = 3;

export class Overview {
  /** @type {number[]} */
  #counts = [];
  #timeline;
  #whole;

  /**
   * @param {import('./timeline.js').Timeline} timeline
   * @param {import('../shell/workspace.js').TraceContext} context
   */
  constructor(timeline, { trace, closed }) {
    const { viewport } = (this.#timeline = timeline);
    this.#whole = new Viewport(viewport.first, viewport.last, () => {});
    this.surface = new Surface('Overview', closed, () => this.#draw());
    this.surface.element.classList.add('overview');
    this.surface.canvas.tabIndex = -1;
    this.#bindPointer();
    const { slices = 0, samples = 0 } = trace.counts ?? {};
    const bars = clamp(Math.round((slices + samples) / EVENTS_PER_BAR), MIN_BARS, MAX_BARS);
    fetchOverview(trace.id, bars, closed).then(
      (counts) => {
        this.#counts = counts;
        this.surface.invalidate();
      },
      // Ignore a failure: the strip works without its bars, and the timeline reports server errors.
      () => {},
    );
  }

  /** @param {bigint} ts */
  #xOf(ts) {
    return this.#timeline.gutter + this.#whole.xOf(ts);
  }

  #window() {
    const { start, end } = this.#timeline.viewport;
    const left = this.#xOf(start);
    return { left, right: Math.max(this.#xOf(end), left + MIN_WINDOW_WIDTH) };
  }

  #bindPointer() {
    const { viewport } = this.#timeline;
    const { canvas } = this.surface;
    /** @param {number} x */
    const timeAt = (x) => this.#whole.timeAt(x - this.#timeline.gutter);
    /** @param {number} x */
    const isInWindow = (x) => {
      const { left, right } = this.#window();
      return !viewport.isWhole && x >= left - PADDING && x <= right + PADDING;
    };
    /** @param {import('../lib/address.js').Interval | null} range */
    const show = (range) => range && viewport.show(range.start, range.end);
    bindGestures(canvas, {
      hover: (at) => at && (canvas.style.cursor = isInWindow(at.x) ? 'grab' : 'text'),
      click: ({ x }) => viewport.pan(viewport.xOf(timeAt(x)) - viewport.width / 2),
      doubleClick: () => viewport.reset(),
      wheel: (_, { zoom }) => viewport.zoom(zoom),
      drag: (at) => {
        if (!isInWindow(at.x)) return rangeDrag(at, timeAt, { preview: show, commit: show });
        return {
          move: (to, from) => viewport.pan(((to.x - from.x) * this.#whole.span) / viewport.span),
        };
      },
    });
  }

  #draw() {
    const { renderer, width, height } = this.surface;
    const { colors } = renderer;
    const { gutter, viewport } = this.#timeline;
    const { first, last } = viewport;
    this.#whole.width = Math.max(width - gutter, 1);
    renderer.text(
      colors.muted,
      `Whole trace, ${shortTime(last - first)}`,
      12,
      height / 2,
      gutter - 16,
    );

    this.#paintBars(colors.neutral);
    if (viewport.isWhole) return;
    const { left, right } = this.#window();
    renderer.box(colors.tint, left, 0, right - left, height);
    renderer.within(left, 0, right - left, height, () => this.#paintBars(colors.accent));
    for (const x of [left, right - 1]) renderer.box(colors.accent, x, 0, 1, height);
  }

  /** @param {string} color */
  #paintBars(color) {
    const { renderer, height } = this.surface;
    const most = Math.max(...this.#counts, 1);
    const origin = this.#xOf(this.#whole.first);
    const across = (this.#xOf(this.#whole.last) - origin) / this.#counts.length;
    for (const [index, count] of this.#counts.entries()) {
      // Use a square-root scale, or one burst would flatten all other bars.
      const bar = Math.max(Math.sqrt(count / most) * (height - PADDING), 1);
      if (count) renderer.box(color, origin + index * across, height - bar, across, bar);
    }
  }
}
