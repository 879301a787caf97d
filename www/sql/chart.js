// Draws a result as lines or bars.
import {
  MARGIN,
  nearestIndex,
  paintTicks,
  paintValueAxis,
  plotHeight,
  roundInterval,
  steppingKeys,
  valueTicks,
} from '../canvas/chart.js';
import { bindGestures } from '../canvas/gestures.js';
import { Surface } from '../canvas/surface.js';
import { element } from '../lib/dom.js';
import { clipped } from '../lib/format.js';
import { bindFocusKeys } from '../lib/keys.js';
import { clamp } from '../lib/numbers.js';
import { axisTitle, tickLabel } from './plot.js';

/** @import { CanvasPoint } from '../canvas/surface.js' */
/** @import { Plot } from './plot.js' */

/** These stand out in both themes. */
export const SERIES_COLORS = [255, 55, 160, 350, 300, 105, 205, 25].map(
  (hue) => `oklch(0.64 0.15 ${hue})`,
);
const TICK_PIXELS = { x: 110, y: 48 };
const MIN_LABEL_LENGTH = 14;
const CHARACTER_WIDTH = 7.5;
const MAX_POINTS_WITH_DOTS = 300;
const INSET = 12;

export class ResultChart {
  /** @type {Plot | null} */
  #plot = null;
  /** @type {CanvasPoint[]} Where each point was last drawn. `y` is NaN if it has no value. */
  #positions = [];
  /** The index of the point under the pointer or the keyboard, or -1. */
  #cursor = -1;
  #announcement = element('p', { class: 'announcement', role: 'status' });
  #surface;

  /** @param {AbortSignal} closed */
  constructor(closed) {
    const { canvas } = (this.#surface = new Surface('Chart', closed, () => this.#draw()));
    this.element = this.#surface.element;
    this.element.append(this.#announcement);
    /** @param {CanvasPoint | null} at */
    const point = (at) => this.#moveCursor(at ? this.#nearest(at) : -1);
    bindGestures(canvas, { hover: point, click: point });
    bindFocusKeys(
      canvas,
      steppingKeys((count) => this.#step(count)),
    );
    canvas.addEventListener('blur', () => point(null));
  }

  /** @param {Plot} plot with at least one value */
  show(plot) {
    this.#moveCursor(-1);
    this.#plot = plot;
    this.#positions = [];
    this.#surface.invalidate();
  }

  /** @param {CanvasPoint} at */
  #nearest(at) {
    // A bar is chosen at any height.
    return nearestIndex(this.#positions, this.#plot?.kind === 'bar' ? { x: at.x, y: NaN } : at);
  }

  /** @param {number} count */
  #step(count) {
    if (!this.#plot) return;
    const { points, describe } = this.#plot;
    this.#moveCursor(clamp(this.#cursor + count, 0, points.length - 1));
    this.#announcement.textContent = describe(points[this.#cursor]).join(', ');
  }

  /** @param {number} index */
  #moveCursor(index) {
    if (index === this.#cursor) return;
    this.#cursor = index;
    const [point, position] = [this.#plot?.points[index], this.#positions[index]];
    const at = position && { x: position.x, y: position.y || this.#surface.height / 2 };
    this.#surface.showTooltip(at ?? null, (point && this.#plot?.describe(point)) ?? null);
    this.#surface.invalidate();
  }

  #draw() {
    const plot = this.#plot;
    if (!plot) return;
    const surface = this.#surface;
    const { renderer, width } = surface;
    const { muted, border } = renderer.colors;
    // The last line of the canvas is for the title of the horizontal axis.
    const area = { renderer, width, height: surface.height - 18 };
    const height = plotHeight(area.height);
    const values = plot.points.flatMap(({ y }) => y ?? []);
    if (plot.kind === 'bar') values.push(0);
    const lines = valueTicks(values, null, Math.max(height / TICK_PIXELS.y, 1));
    const yOf = paintValueAxis(area, lines, (value) => tickLabel(value, plot.y));
    const { xOf, ticks, slot } = horizontalAxis(plot, width);
    paintTicks(area, ticks);
    const title = axisTitle(plot.x);
    const titleLeft = Math.max(width - MARGIN.right - renderer.measure(title), 12);
    renderer.text(muted, title, titleLeft, surface.height - 14, width - 24);
    renderer.text(muted, axisTitle(plot.y), 12, 10, width - 24);

    const barWidth = plot.kind === 'bar' ? (0.8 * slot) / plot.series.length : 0;
    this.#positions = plot.points.map(({ x, y, series }) => ({
      x: xOf(x) + barWidth * (series - (plot.series.length - 1) / 2),
      y: y === null ? NaN : yOf(y),
    }));
    const cursor = this.#positions[this.#cursor];
    if (cursor) renderer.box(border, cursor.x, MARGIN.top, 1, height);
    for (const [series, color] of SERIES_COLORS.entries()) {
      const own = this.#positions.filter((_, index) => plot.points[index].series === series);
      if (plot.kind === 'line') paintLine(renderer, color, own);
      else paintBars(renderer, color, own, { zero: yOf(0), width: barWidth });
    }
    if (cursor?.y) renderer.box(renderer.colors.text, cursor.x - 3, cursor.y - 3, 7, 7);
  }
}

/**
 * @param {Plot} plot
 * @param {number} canvasWidth
 */
function horizontalAxis({ points, labels, x: axis }, canvasWidth) {
  const left = MARGIN.left + INSET;
  const width = Math.max(canvasWidth - left - MARGIN.right - INSET, 1);
  if (labels) {
    const slot = width / labels.length;
    /** @param {number} row */
    const xOf = (row) => left + (row + 0.5) * slot;
    const length = Math.max(Math.floor(slot / CHARACTER_WIDTH) - 2, MIN_LABEL_LENGTH);
    const longest = labels.reduce((most, label) => Math.max(most, label.length), 0);
    const every = Math.ceil((CHARACTER_WIDTH * (Math.min(longest, length) + 2)) / slot);
    const ticks = labels.flatMap((label, row) =>
      row % every ? [] : { x: xOf(row), label: clipped(label, length) },
    );
    return { xOf, ticks, slot };
  }
  const [first, last] = [points[0].x, points[points.length - 1].x];
  /** @param {number} x */
  const xOf = (x) => left + width * (last > first ? (x - first) / (last - first) : 0.5);
  const finest = points.every(({ x }) => Number.isInteger(x)) ? 1 : 0;
  const interval = roundInterval(Math.max(((last - first) * TICK_PIXELS.x) / width, finest) || 1);
  const [from, to] = [Math.ceil(first / interval), Math.floor(last / interval)];
  const round = Array.from({ length: to - from + 1 }, (_, index) => (from + index) * interval);
  const ticks = (round.length ? round : [first]).map((x) => ({
    x: xOf(x),
    label: tickLabel(x, axis),
  }));
  return { xOf, ticks, slot: 0 };
}

/**
 * A point without a value breaks the line.
 * @param {import('../canvas/renderer.js').Renderer} renderer
 * @param {string} color
 * @param {CanvasPoint[]} positions
 */
function paintLine(renderer, color, positions) {
  const { context } = renderer;
  /** @param {number} index */
  const hasValue = (index) => Number.isFinite(positions[index]?.y);
  let [top, bottom] = [Infinity, -Infinity];
  context.beginPath();
  for (const [index, { x, y }] of positions.entries()) {
    if (!hasValue(index)) continue;
    const [starts, ends] = [!hasValue(index - 1), !hasValue(index + 1)];
    if (positions.length <= MAX_POINTS_WITH_DOTS || (starts && ends)) {
      renderer.box(color, x - 2, y - 2, 4, 4);
    }
    // Of the points that share a pixel, the path only needs the first and the last. A box spans
    // them all, so that no spike is lost.
    const entersPixel = starts || Math.floor(positions[index - 1].x) < Math.floor(x);
    const leavesPixel = ends || Math.floor(positions[index + 1].x) > Math.floor(x);
    [top, bottom] = entersPixel ? [y, y] : [Math.min(top, y), Math.max(bottom, y)];
    if (entersPixel) context[starts ? 'moveTo' : 'lineTo'](x, y);
    if (entersPixel || !leavesPixel) continue;
    renderer.box(color, Math.floor(x), top, 1, bottom - top);
    context.moveTo(x, y);
  }
  Object.assign(context, { strokeStyle: color, lineWidth: 1.5, lineJoin: 'round' });
  context.stroke();
}

/**
 * A value of 0 is a thin line, which tells it from no value.
 * @param {import('../canvas/renderer.js').Renderer} renderer
 * @param {string} color
 * @param {CanvasPoint[]} positions
 * @param {{zero: number, width: number}} bar
 */
function paintBars(renderer, color, positions, { zero, width }) {
  for (const { x, y } of positions) {
    if (Number.isNaN(y)) continue;
    renderer.box(color, x - width / 2, Math.min(y, zero), width, Math.abs(y - zero));
  }
}
