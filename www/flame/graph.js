// A flame graph that fetches its own data, and keeps its zoom and selected box in the address.
import {
  amendAddress,
  withChanges,
  navigate,
  readAddress,
  recordInAddress,
} from '../lib/address.js';
import { isShown } from '../lib/dom.js';
import { Debouncer } from '../lib/timing.js';
import { frameMenu } from '../selection/frame-menu.js';
import { nothingNotice } from '../selection/summary.js';
import { fetchFlame } from '../server/analysis.js';
import { openMenu } from '../widgets/menu.js';
import { Pane } from '../widgets/pane.js';
import { FlameLayout } from './layout.js';
import { FlameCanvas } from './canvas.js';
import { zoomKeysOf } from './zoom-keys.js';

/** @import { Flame } from '../server/analysis.js' */
/** @import { PositionedBox } from './layout.js' */

const PAUSE_MS = 150;

export class FlameGraph {
  /** @type {Flame | null} Null before the first reply and after a failure. */
  flame = null;
  #query = new URLSearchParams();
  /** @type {string | null} */
  #viewportInAddress = null;
  #debouncedSave = new Debouncer(() => this.#saveViewport(), PAUSE_MS);
  #context;
  #keys;
  #pane;
  #onChange;

  /**
   * @param {import('../shell/workspace.js').TraceContext} context
   * @param {import('./zoom-keys.js').GraphName} name
   * @param {() => void} onChange called when `flame` or the viewport changes
   */
  constructor(context, name, onChange = () => {}) {
    this.#context = context;
    this.#keys = zoomKeysOf(name);
    this.#onChange = onChange;
    this.#pane = new Pane('flame', context.closed, () => this.#setFlame(null));
    this.element = this.#pane.element;
    this.canvas = new FlameCanvas(context.closed, {
      select: (box) => amendAddress({ [this.#keys.box]: box?.id ?? null }),
      zoom: (box) => this.zoomTo(box),
      menu: (box, at) => openMenu(this.menuOf(box), at),
      move: () => this.#debouncedSave.restart(),
    });
  }

  /** Resolves when the latest request has ended. */
  get loaded() {
    return this.#pane.loaded;
  }

  get isZoomed() {
    return readAddress().has(this.#keys.zoom) || !this.canvas.viewport.isWhole;
  }

  /** @param {URLSearchParams} query */
  show(query) {
    const address = readAddress();
    this.#query = query;
    this.canvas.select(address.get(this.#keys.box));
    if (address.get(this.#keys.viewport) !== this.#viewportInAddress) {
      this.canvas.viewport.text = this.#viewportInAddress = address.get(this.#keys.viewport);
    }
    this.#load();
  }

  /** @param {Pick<PositionedBox, 'id' | 'depth'> | null} box */
  zoomTo(box) {
    this.canvas.viewport.reset();
    navigate({ [this.#keys.zoom]: box?.depth ? box.id : null, [this.#keys.viewport]: null });
  }

  /**
   * @param {PositionedBox} box
   * @returns {import('../widgets/menu.js').MenuItem[]}
   */
  menuOf(box) {
    const zoomOut = { label: 'Zoom out fully', action: () => this.zoomTo(null) };
    if (!box.depth) return [zoomOut];
    const [heading, ...commands] = frameMenu(this.#context, box);
    const zoomIn = { label: 'Zoom to it', action: () => this.zoomTo(box) };
    return [heading, zoomIn, this.isZoomed && zoomOut, '', ...commands];
  }

  #saveViewport() {
    const { layout, viewport, scroll } = this.canvas;
    if (!layout || !isShown(this.element)) return;
    this.#viewportInAddress = viewport.text;
    recordInAddress({
      [this.#keys.viewport]: viewport.text,
      [this.#keys.top]: scroll ? String(scroll) : null,
    });
    this.#load();
    this.#onChange();
  }

  #load() {
    const { viewport } = this.canvas;
    // The canvas has no size until it is first drawn.
    if (!this.canvas.layout) viewport.width = this.element.clientWidth || innerWidth;
    const zoom = readAddress().get(this.#keys.zoom);
    const query = withChanges({ zoom, width: String(viewport.requestWidth) }, this.#query);
    this.#pane.load(
      String(query),
      (signal) => fetchFlame(this.#context.trace.id, query, signal),
      (flame) => {
        const isEmpty = flame.boxes.length < 2 && !flame.boxes[0]?.folded_weight;
        const top = this.canvas.layout ? null : readAddress().get(this.#keys.top);
        if (!isEmpty) this.canvas.show(new FlameLayout(flame), top ? Number(top) || 0 : null);
        this.#setFlame(flame);
        return isEmpty ? nothingNotice(flame) : this.canvas.element;
      },
    );
  }

  /** @param {Flame | null} flame */
  #setFlame(flame) {
    this.flame = flame;
    this.#onChange();
  }
}
