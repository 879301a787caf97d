// The timeline view: holds its parts together, and redraws when any of them changes.
import { button, element, failure, iconButton } from '../lib/dom.js';
import { shortTime } from '../lib/format.js';
import { followKeys } from './keys.js';
import { LANE_PADDING, Layout, ROW_HEIGHT, RULER_HEIGHT } from './layout.js';
import { Loader } from './loader.js';
import { paint } from './paint.js';
import { Pen } from './pen.js';
import { neighbour, pick, placeOf } from './picking.js';
import { followPointer } from './pointer.js';
import { Scroller } from './scroller.js';
import { Tooltip } from './tooltip.js';
import { Viewport } from './viewport.js';

/** @import { Trace, Track } from '../server/client.js' */
/** @import { SlicePlace } from '../server/slice.js' */

/**
 * @typedef {object} Listener
 * @property {(place: SlicePlace | null, run?: import('./picking.js').Run) => void} select
 * @property {() => void} move the window of time has changed
 */

const WIDEST_GUTTER = 220;
const BUTTON_ZOOM = 2;

export class Timeline {
  #canvas = element('canvas', { tabindex: '0', role: 'application', 'aria-label': 'Timeline' });
  #tooltip = new Tooltip();
  #reason = failure();
  #banner = element(
    'div',
    { class: 'banner', hidden: '' },
    this.#reason,
    button('Try again', () => this.#retry()),
  );
  #area = element('div', { class: 'area' }, this.#canvas, this.#tooltip.element, this.#banner);
  scroller = new Scroller(() => this.#invalidate());
  element = element('div', { class: 'timeline' }, this.#area, this.scroller.element);
  #span = element('span', { class: 'hint span' });
  controls = element(
    'div',
    { class: 'controls' },
    this.#span,
    iconButton('−', 'Zoom out', () => this.viewport.zoom(1 / BUTTON_ZOOM)),
    iconButton('+', 'Zoom in', () => this.viewport.zoom(BUTTON_ZOOM)),
    button('Whole trace', () => this.viewport.reset()),
  );

  #pen = new Pen(this.#canvas);
  /** @type {SlicePlace | null} */
  #selection = null;
  /** @type {{x: number, y: number} | null} */
  #pointer = null;
  #frame = 0;
  #layout;
  #loader;
  #listener;
  #closed;

  /**
   * @param {Trace} trace
   * @param {Track[]} tracks
   * @param {AbortSignal} closed
   * @param {Listener} listener
   */
  constructor(trace, tracks, closed, listener) {
    this.#listener = listener;
    this.#closed = closed;
    this.#layout = new Layout(tracks);
    this.#loader = new Loader(trace.id, closed, () => this.#invalidate());
    this.viewport = new Viewport(BigInt(trace.start ?? 0), BigInt(trace.end ?? 0), () => {
      this.#invalidate();
      listener.move();
    });
    followPointer(this.#canvas, this);
    followKeys(this.#canvas, this, closed);
    this.#followScreen();
  }

  get gutter() {
    return Math.min(WIDEST_GUTTER, Math.round(this.#area.clientWidth / 4));
  }

  /** @param {SlicePlace | null} place */
  select(place) {
    this.#selection = place;
    this.#invalidate();
  }

  /**
   * Scrolls to the row of a slice, if it is out of sight.
   * @param {SlicePlace} place
   */
  reveal({ trackId, depth }) {
    const lane = this.#layout.uncover(trackId);
    if (!lane) return;
    const { scroll, height } = this.#scene();
    const room = height - RULER_HEIGHT - ROW_HEIGHT;
    const top = lane.top + LANE_PADDING + depth * ROW_HEIGHT;
    if (top < scroll || top > scroll + room) this.scroller.moveTo(top - room / 2);
    this.#invalidate();
  }

  /** @param {SlicePlace} place */
  fit(place) {
    this.viewport.fit(place.ts, place.dur);
    this.reveal(place);
  }

  fitSelection() {
    if (this.#selection) this.fit(this.#selection);
    else this.viewport.reset();
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  fitAt(x, y) {
    const box = pick(this.#scene(), x, y)?.box;
    if (box) this.fit(placeOf(box));
  }

  /** @param {number} factor */
  zoomAtPointer(factor) {
    this.viewport.zoom(
      factor,
      this.#pointer ? Math.max(this.#pointer.x - this.gutter, 0) : undefined,
    );
  }

  /** @param {{x: number, y: number} | null} pointer */
  hover(pointer) {
    this.#pointer = pointer;
    if (!pointer) return this.#tooltip.hide();
    const scene = this.#scene();
    const hit = pick(scene, pointer.x, pointer.y);
    this.#tooltip.show(hit, pointer, scene);
    this.#canvas.style.cursor = hit?.box || (hit?.isTitle && hit.lane.foldKey) ? 'pointer' : '';
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  click(x, y) {
    const hit = pick(this.#scene(), x, y);
    if (!hit?.isTitle) return this.choose(hit?.box);
    if (!hit.lane.foldKey) return;
    this.#layout.toggle(hit.lane.foldKey);
    // Folding a tall track from halfway down must not leave it above the screen.
    this.scroller.moveTo(Math.min(this.scroller.position, hit.lane.top));
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const box = neighbour(this.#scene(), direction);
    if (!box) return;
    this.choose(box);
    const { ts, dur } = placeOf(box);
    const { viewport } = this;
    if (ts >= viewport.end || ts + dur < viewport.start) {
      viewport.pan(viewport.xOf(ts) - viewport.width / 2);
    }
  }

  /** @param {import('./tiles.js').Box | undefined} box that the user picked, if any */
  choose(box) {
    const place = box ? placeOf(box) : null;
    this.#listener.select(place, place && place.count > 1 ? place : undefined);
  }

  #retry() {
    this.#loader.error = null;
    this.#invalidate();
  }

  #followScreen() {
    const signal = this.#closed;
    const observer = new ResizeObserver(() => this.#invalidate());
    observer.observe(this.#area);
    signal.addEventListener('abort', () => observer.disconnect());

    const onTheme = () => {
      this.#pen.rereadTheme();
      this.#invalidate();
    };
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', onTheme, { signal });

    // A window that moves to another screen changes its density and not its size.
    const onDensity = () => {
      const density = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
      density.addEventListener('change', onDensity, { signal, once: true });
      this.#invalidate();
    };
    onDensity();
  }

  /**
   * Brings the viewport and scroller up to the present size, and says what is on screen.
   * @returns {import('./scene.js').Scene}
   */
  #scene() {
    const { clientWidth: width, clientHeight: height } = this.#area;
    const { viewport, gutter } = this;
    viewport.width = Math.max(width - gutter, 1);
    this.scroller.setRange(this.#layout.height + RULER_HEIGHT - height);
    const scroll = Math.round(this.scroller.position);
    const lanes = this.#layout.between(scroll, scroll + height - RULER_HEIGHT);
    const selection = this.#selection;
    return { viewport, loader: this.#loader, lanes, scroll, gutter, width, height, selection };
  }

  #invalidate() {
    this.element.ariaBusy = 'true';
    if (!this.#frame) this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    if (this.#closed.aborted) return;
    const scene = this.#scene();
    this.#frame = 0;
    const loader = this.#loader;
    loader.want(
      scene.lanes.flatMap(({ track }) => track ?? []),
      this.viewport,
    );
    paint(this.#pen, scene);
    this.hover(this.#pointer);
    this.#span.textContent = `${shortTime(BigInt(Math.round(this.viewport.span)))} in view`;
    this.#reason.textContent = loader.error;
    this.#banner.hidden = !loader.error;
    this.element.ariaBusy = String(loader.isBusy);
  }
}
