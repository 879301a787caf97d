// A canvas that fills its container, and redraws when its size, pixel ratio or theme changes.
import { div, element, fill, hint } from '../lib/dom.js';
import { clipped } from '../lib/format.js';
import { onThemeChange } from '../lib/theme.js';
import { Palette } from './palette.js';
import { Renderer } from './renderer.js';

/** @typedef {{x: number, y: number}} CanvasPoint In CSS pixels from the canvas's top left corner. */

const TOOLTIP_GAP = 14;
const MAX_TOOLTIP_LINE_LENGTH = 300;

export class Surface {
  #tooltip = element('div', { class: 'tooltip', role: 'tooltip', hidden: '' });
  #isScheduled = false;
  #closed;
  #draw;
  /** Cached, since reading the element's size would force a layout in every frame. */
  width = 0;
  height = 0;

  /**
   * @param {string} label
   * @param {AbortSignal} closed
   * @param {() => boolean | void} draw returns true while it is waiting for data
   */
  constructor(label, closed, draw) {
    this.#closed = closed;
    this.#draw = draw;
    this.canvas = element('canvas', { tabindex: '0', role: 'application', 'aria-label': label });
    this.element = div('surface', this.canvas, this.#tooltip);
    this.renderer = new Renderer(this.canvas);
    this.#observeScreen();
  }

  /** Takes up a new size now, since a resize is only reported after the next frame is drawn. */
  measure() {
    if (!this.height) return;
    this.height = this.element.getBoundingClientRect().height;
    this.invalidate();
  }

  invalidate() {
    this.element.ariaBusy = 'true';
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => {
      const isVisible = this.width && this.height && !this.#closed.aborted;
      if (isVisible) this.renderer.begin(this.width, this.height);
      const isWaiting = !isVisible || this.#draw();
      this.#isScheduled = false;
      this.element.ariaBusy = String(Boolean(isWaiting));
    });
  }

  /**
   * @param {CanvasPoint | null} at
   * @param {string[] | null} lines a title and its details
   */
  showTooltip(at, lines) {
    const tooltip = this.#tooltip;
    tooltip.hidden = !at || !lines;
    if (!at || !lines) return;
    const [title, ...details] = lines.map((line) => clipped(line, MAX_TOOLTIP_LINE_LENGTH));
    fill(tooltip, element('p', {}, title), ...details.map((line) => hint(line)));
    const { x, y } = this.toWindow(at);
    const { offsetWidth: width, offsetHeight: height, style } = tooltip;
    const fitsBelow = y + TOOLTIP_GAP + height < innerHeight;
    style.left = `${Math.max(0, Math.min(x + TOOLTIP_GAP, innerWidth - width - 4))}px`;
    style.top = `${fitsBelow ? y + TOOLTIP_GAP : y - TOOLTIP_GAP - height}px`;
  }

  /** @param {CanvasPoint} at */
  toWindow({ x, y }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: left + x, y: top + y };
  }

  #observeScreen() {
    const signal = this.#closed;
    const observer = new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      this.height = contentRect.height;
      this.invalidate();
    });
    observer.observe(this.element);
    signal.addEventListener('abort', () => observer.disconnect());

    onThemeChange(() => {
      this.renderer.colors = new Palette();
      this.invalidate();
    }, signal);

    // Moving the window to another screen can change the pixel ratio without a resize event.
    const onDensity = () => {
      const density = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
      density.addEventListener('change', onDensity, { signal, once: true });
      this.invalidate();
    };
    onDensity();
  }
}
