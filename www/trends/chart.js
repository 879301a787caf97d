// The chart: a point for each run, over the levels between its steps.
import {
  MARGIN,
  nearestIndex,
  paintTicks,
  paintValueAxis,
  plotHeight,
  steppingKeys,
  valueTicks,
} from '../canvas/chart.js';
import { bindGestures } from '../canvas/gestures.js';
import { Surface } from '../canvas/surface.js';
import { linkTo } from '../lib/address.js';
import { element } from '../lib/dom.js';
import { bindFocusKeys } from '../lib/keys.js';
import { clamp } from '../lib/numbers.js';
import { orderAxis, timeAxis } from './axes.js';
import { describePoint, localTime, percentChange, shortValue } from './describe.js';

/** @import { CanvasPoint } from '../canvas/surface.js' */
/** @import { Point, Series } from './series.js' */

/** Between the plot's edges and its first and last point. */
const INSET = 20;
const VALUE_TICK_PIXELS = 48;
const MAX_POINTER_DISTANCE = 40;

export class Chart {
  /** @type {Series | null} */
  #series = null;
  /** @type {Point[]} */
  #picked = [];
  #isByOrder = false;
  /** @type {CanvasPoint[]} Where each point was last drawn. */
  #positions = [];
  /** The index of the point under the pointer or the keyboard, or -1. */
  #cursor = -1;
  #announcement = element('p', { class: 'announcement', role: 'status' });
  #surface;

  /**
   * @param {AbortSignal} closed
   * @param {{pick(point: Point): void, clear(): void}} listener
   */
  constructor(closed, listener) {
    const surface = (this.#surface = new Surface('Trend', closed, () => this.#draw()));
    this.element = surface.element;
    this.element.append(this.#announcement);
    /** @param {(point: Point) => void} action */
    const atCursor = (action) => () => {
      const point = this.#series?.points[this.#cursor];
      if (point) action(point);
    };
    const pick = atCursor(listener.pick);
    const open = atCursor(({ id, isElsewhere }) => {
      if (!isElsewhere) location.hash = linkTo({ trace: id });
    });
    bindGestures(surface.canvas, {
      hover: (at) => this.#moveCursor(at ? this.#nearest(at) : -1),
      click: (at) => {
        this.#moveCursor(this.#nearest(at));
        pick();
      },
      doubleClick: open,
    });
    bindFocusKeys(surface.canvas, {
      ...steppingKeys((count) => this.#step(count)),
      ' ': pick,
      Enter: open,
      Escape: listener.clear,
    });
    surface.canvas.addEventListener('blur', () => this.#moveCursor(-1));
  }

  /**
   * @param {Series} series with at least one point
   * @param {Point[]} picked
   * @param {boolean} isByOrder whether the points are evenly spaced
   */
  show(series, picked, isByOrder) {
    if (series !== this.#series) {
      this.#positions = [];
      this.#announcement.textContent = '';
      this.#moveCursor(-1);
    }
    this.#series = series;
    this.#picked = picked;
    this.#isByOrder = isByOrder;
    this.#surface.invalidate();
  }

  /** @param {CanvasPoint} at */
  #nearest(at) {
    return nearestIndex(this.#positions, at, MAX_POINTER_DISTANCE);
  }

  /**
   * The first move goes to the last picked point, or else to the newest.
   * @param {number} count
   */
  #step(count) {
    if (!this.#series) return;
    const { points, measure } = this.#series;
    const start = points.indexOf(this.#picked.at(-1) ?? points[points.length - 1]);
    const isFirstMove = this.#cursor < 0 && Number.isFinite(count);
    this.#moveCursor(isFirstMove ? start : clamp(this.#cursor + count, 0, points.length - 1));
    this.#announcement.textContent = describePoint(points[this.#cursor], measure.unit).join(', ');
  }

  /** @param {number} index */
  #moveCursor(index) {
    if (index === this.#cursor) return;
    this.#cursor = index;
    const series = this.#series;
    const lines = series?.points[index] && describePoint(series.points[index], series.measure.unit);
    this.#surface.showTooltip(this.#positions[index] ?? null, lines ?? null);
    this.#surface.invalidate();
  }

  #draw() {
    if (!this.#series) return;
    const { width, height } = this.#surface;
    const { points, measure } = this.#series;
    const plotWidth = Math.max(width - MARGIN.left - MARGIN.right - 2 * INSET, 1);
    const values = points.map(({ value }) => value);
    const count = Math.max(plotHeight(height) / VALUE_TICK_PIXELS, 1);
    const lines = valueTicks(values, measure.unit, count);
    const yOf = paintValueAxis(this.#surface, lines, (value) => shortValue(value, measure.unit));
    const times = points.map(localTime);
    const { xs, ticks } = (this.#isByOrder ? orderAxis : timeAxis)(times, plotWidth);
    this.#positions = xs.map((x, i) => ({ x: MARGIN.left + INSET + x, y: yOf(values[i]) }));

    const placed = ticks.map(({ x, label }) => ({ x: MARGIN.left + INSET + x, label }));
    paintTicks(this.#surface, placed);
    this.#paintLevels(this.#series, yOf);
    this.#paintPoints(points, clamp(plotWidth / points.length / 3, 1.5, 3.5));
  }

  /**
   * Each segment's median, and a labelled line at each step.
   * @param {Series} series
   * @param {(value: number) => number} yOf
   */
  #paintLevels({ segments, measure }, yOf) {
    const { renderer, width, height } = this.#surface;
    const { growth, shrinkage, neutral, text } = renderer.colors;
    const positions = this.#positions;
    if (positions.length < 3) return;
    /** @param {number} index of the point to its right */
    const edge = (index) => {
      if (index === 0) return MARGIN.left;
      if (index === positions.length) return width - MARGIN.right;
      return (positions[index - 1].x + positions[index].x) / 2;
    };
    let free = 0;
    for (const [index, { start, end, median }] of segments.entries()) {
      const before = segments[index - 1]?.median;
      const shades = median > before ? growth : shrinkage;
      const left = edge(start);
      renderer.box(index ? shades[3] : neutral, left, yOf(median) - 1, edge(end) - left, 2);
      if (!index) continue;
      renderer.box(shades[3], left, MARGIN.top - 4, 1, height - MARGIN.top - MARGIN.bottom + 4);
      const label = percentChange(before, median) || shortValue(median, measure.unit);
      const size = renderer.measure(label) + 12;
      const labelLeft = Math.min(left - size / 2, width - size);
      if (labelLeft < free) continue;
      renderer.box(shades[0], labelLeft, MARGIN.top - 22, size, 18);
      renderer.text(text, label, labelLeft + 6, MARGIN.top - 13, width);
      free = labelLeft + size + 4;
    }
  }

  /**
   * @param {Point[]} points
   * @param {number} radius
   */
  #paintPoints(points, radius) {
    const { context, colors } = this.#surface.renderer;
    /**
     * @param {string} color
     * @param {CanvasPoint[]} centres
     * @param {number} size
     */
    const discs = (color, centres, size) => {
      context.fillStyle = color;
      for (const { x, y } of centres) {
        context.beginPath();
        context.arc(x, y, size, 0, 2 * Math.PI);
        context.fill();
      }
    };
    context.beginPath();
    for (const { x, y } of this.#positions) context.lineTo(x, y);
    Object.assign(context, { strokeStyle: colors.accent, lineWidth: 1, globalAlpha: 0.35 });
    context.stroke();
    context.globalAlpha = 1;
    discs(colors.accent, this.#positions, radius);
    const picked = this.#picked.map((point) => this.#positions[points.indexOf(point)]);
    discs(colors.text, picked, 8);
    discs(colors.background, picked, 6);
    discs(colors.accent, picked, 4);
    if (this.#cursor >= 0) discs(colors.accent, [this.#positions[this.#cursor]], 6);
  }
}
