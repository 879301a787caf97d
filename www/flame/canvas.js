// A flame graph's canvas, and its pointer and keyboard handling.
import { bindGestures } from '../canvas/gestures.js';
import { bindMovementKeys, panDrag } from '../canvas/movement.js';
import { Scroller } from '../canvas/scroller.js';
import { Surface } from '../canvas/surface.js';
import { div } from '../lib/dom.js';
import { bindFocusKeys } from '../lib/keys.js';
import { locationOf } from '../selection/libraries.js';
import { boxFigures, boxName } from './describe.js';
import { ROW_HEIGHT } from './layout.js';
import { FlameViewport } from './viewport.js';
import { paintFlame, rectangleOf } from './paint.js';

/** @import { CanvasPoint } from '../canvas/surface.js' */
/** @import { FlameLayout, PositionedBox } from './layout.js' */

/**
 * @typedef {object} Listener
 * @property {(box: PositionedBox | undefined) => void} select
 * @property {(box: PositionedBox) => void} zoom
 * @property {(box: PositionedBox, at: CanvasPoint) => void} menu
 * @property {() => void} move called when the viewport or the scroll position changes
 */

export class FlameCanvas {
  /** @type {FlameLayout | null} */
  layout = null;
  /** @type {string | null} */
  #selectedId = null;
  /** @type {CanvasPoint | null} */
  #pointer = null;
  #scroller = new Scroller(() => this.#moved());
  #surface;
  #listener;

  /**
   * @param {AbortSignal} closed
   * @param {Listener} listener
   */
  constructor(closed, listener) {
    this.#listener = listener;
    this.#surface = new Surface('Flame graph', closed, () => this.#draw());
    this.viewport = new FlameViewport(() => this.#moved());
    this.element = div('scrolled', this.#surface.element, this.#scroller.element);
    this.#bindPointer();
    this.#bindKeys();
  }

  get scroll() {
    return Math.round(this.#scroller.position);
  }

  get selected() {
    return this.layout?.byId.get(this.#selectedId ?? '');
  }

  /** @param {AbortSignal} closed */
  enableMovementKeys(closed) {
    bindMovementKeys(this.element, closed, this.viewport, () => this.#pointer?.x);
  }

  /**
   * @param {FlameLayout} layout
   * @param {number | null} scroll the initial scroll position, used if the zoomed box has changed
   */
  show(layout, scroll) {
    const isNewZoom = layout.zoomedBox.id !== this.layout?.zoomedBox.id;
    this.layout = layout;
    this.#fitScroller();
    // Keep two ancestors visible, so that the user can zoom back out.
    if (isNewZoom) this.#scroller.moveTo(scroll ?? (layout.zoomedBox.row - 2) * ROW_HEIGHT);
    this.#surface.invalidate();
  }

  /** @param {string | null} id */
  select(id) {
    this.#selectedId = id;
    this.#surface.invalidate();
  }

  /** @param {PositionedBox | undefined} box to select and scroll to */
  goTo(box) {
    if (!box) return;
    this.#listener.select(box);
    this.viewport.reveal(box);
    this.#scroller.reveal(box.row * ROW_HEIGHT, this.#surface.height - ROW_HEIGHT);
  }

  #bindPointer() {
    const { viewport } = this;
    const { canvas } = this.#surface;
    bindGestures(canvas, {
      hover: (at) => {
        if (this.#boxAt(at) !== this.#boxAt(this.#pointer)) this.#surface.invalidate();
        this.#pointer = at;
        this.#showTooltip();
      },
      click: (at) => this.#listener.select(this.#boxAt(at)),
      doubleClick: (at) => this.#zoomTo(this.#boxAt(at)),
      drag: () => panDrag(canvas, viewport, this.#scroller),
      menu: (at) => this.#openMenu(at),
      wheel: ({ x }, { across, down, zoom, isPinch }) => {
        if (isPinch) viewport.zoom(zoom, x);
        else if (Math.abs(across) > Math.abs(down)) viewport.pan(across);
        else this.#scroller.moveBy(down);
      },
    });
  }

  #bindKeys() {
    /** @param {(layout: FlameLayout, box: PositionedBox) => PositionedBox | undefined} find */
    const step = (find) => () => {
      const { layout, selected } = this;
      if (layout) this.goTo(selected ? find(layout, selected) : layout.zoomedBox);
    };
    bindFocusKeys(this.#surface.canvas, {
      ...this.#scroller.shortcuts,
      ArrowUp: step((layout, box) => layout.parentOf(box)),
      ArrowDown: step((layout, box) => layout.childOf(box)),
      ArrowLeft: step((layout, box) => layout.neighbourOf(box, -1)),
      ArrowRight: step((layout, box) => layout.neighbourOf(box, 1)),
      Enter: () => this.#zoomTo(this.selected),
    });
  }

  /** @param {PositionedBox | undefined} box */
  #zoomTo(box) {
    if (box) this.#listener.zoom(box);
  }

  /** @param {CanvasPoint | null} at */
  #openMenu(at) {
    const box = at ? this.#boxAt(at) : this.selected;
    if (!box || !this.layout) return;
    const corner = rectangleOf(this.#scene(this.layout), box);
    this.#listener.menu(box, this.#surface.toWindow(at ?? corner));
  }

  /** @param {CanvasPoint | null} at */
  #boxAt(at) {
    if (!at) return undefined;
    const row = Math.floor((at.y + this.#scroller.position) / ROW_HEIGHT);
    return this.layout?.boxAt(row, this.viewport.fractionAt(at.x));
  }

  #moved() {
    this.#surface.invalidate();
    this.#listener.move();
  }

  #fitScroller() {
    const rows = this.layout?.rows.length ?? 0;
    this.#scroller.setRange(rows * ROW_HEIGHT - this.#surface.height);
  }

  /**
   * @param {FlameLayout} layout
   * @returns {import('./paint.js').FlameScene}
   */
  #scene(layout) {
    const { width, height } = this.#surface;
    const { scroll } = this;
    const hovered = this.#boxAt(this.#pointer);
    const xOf = this.viewport.projection();
    return { layout, xOf, scroll, width, height, selected: this.selected, hovered };
  }

  #draw() {
    const { layout } = this;
    const surface = this.#surface;
    if (!layout) return;
    if (this.viewport.width !== surface.width) {
      this.viewport.width = surface.width;
      this.#listener.move();
    }
    this.#fitScroller();
    paintFlame(surface.renderer, this.#scene(layout));
    this.#showTooltip();
  }

  #showTooltip() {
    const box = this.#boxAt(this.#pointer);
    this.#surface.canvas.style.cursor = box ? 'pointer' : '';
    if (!box || !this.layout) return this.#surface.showTooltip(null, null);
    const figures = boxFigures(box, this.layout.flame).map((pair) => pair.join(' '));
    this.#surface.showTooltip(this.#pointer, [boxName(box), ...figures, locationOf(box)]);
  }
}
