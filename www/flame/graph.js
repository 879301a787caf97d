// A flame graph that loads itself, and keeps its zoom and its selected box in the address.
import { amend, changed, navigate, readAddress, record } from '../lib/address.js';
import { isShown } from '../lib/dom.js';
import { Delayed } from '../lib/timing.js';
import { frameMenu } from '../selection/frame-menu.js';
import { nothingNotice } from '../selection/summary.js';
import { fetchFlame } from '../server/analysis.js';
import { openMenu } from '../widgets/menu.js';
import { Pane } from '../widgets/pane.js';
import { FlameLayout } from './layout.js';
import { FlamePicture } from './picture.js';
import { zoomKeysOf } from './zoom-keys.js';

/** @import { Flame } from '../server/analysis.js' */
/** @import { PlacedBox } from './layout.js' */

const PAUSE_MS = 150;

export class FlameGraph {
  /** @type {Flame | null} Null while none can be shown. */
  flame = null;
  #query = new URLSearchParams();
  /** @type {string | null} */
  #lensInAddress = null;
  #rest = new Delayed(() => this.#savePlace(), PAUSE_MS);
  #opened;
  #keys;
  #pane;
  #onChange;

  /**
   * @param {import('../shell/workspace.js').Opened} opened
   * @param {import('./zoom-keys.js').GraphName} name
   * @param {() => void} onChange of `flame`
   */
  constructor(opened, name, onChange = () => {}) {
    this.#opened = opened;
    this.#keys = zoomKeysOf(name);
    this.#onChange = onChange;
    this.#pane = new Pane('flame', opened.closed, () => this.#take(null));
    this.element = this.#pane.element;
    this.picture = new FlamePicture(opened.closed, {
      select: (box) => amend({ [this.#keys.box]: box?.id ?? null }),
      zoom: (box) => this.zoomTo(box),
      menu: (box, at) => openMenu(this.menuOf(box), at),
      move: () => this.#rest.restart(),
    });
  }

  /** Resolves when the latest request has ended. */
  get loaded() {
    return this.#pane.loaded;
  }

  get isZoomed() {
    return readAddress().has(this.#keys.zoom) || !this.picture.lens.isWhole;
  }

  /** @param {URLSearchParams} query */
  show(query) {
    const address = readAddress();
    this.#query = query;
    this.picture.select(address.get(this.#keys.box));
    if (address.get(this.#keys.lens) !== this.#lensInAddress) {
      this.picture.lens.text = this.#lensInAddress = address.get(this.#keys.lens);
    }
    this.#load();
  }

  /** @param {PlacedBox | null} box */
  zoomTo(box) {
    this.picture.lens.reset();
    navigate({ [this.#keys.zoom]: box?.depth ? box.id : null, [this.#keys.lens]: null });
  }

  /**
   * @param {PlacedBox} box
   * @returns {import('../widgets/menu.js').MenuItem[]}
   */
  menuOf(box) {
    const zoomOut = { label: 'Zoom out fully', action: () => this.zoomTo(null) };
    if (!box.depth) return [zoomOut];
    const [heading, ...commands] = frameMenu(this.#opened, box, this.flame?.metric);
    const zoomIn = { label: 'Zoom to it', action: () => this.zoomTo(box) };
    return [heading, zoomIn, this.isZoomed && zoomOut, '', ...commands];
  }

  #savePlace() {
    const { layout, lens, scroll } = this.picture;
    if (!layout || !isShown(this.element)) return;
    this.#lensInAddress = lens.text;
    record({ [this.#keys.lens]: lens.text, [this.#keys.top]: scroll ? String(scroll) : null });
    this.#load();
    this.#onChange();
  }

  #load() {
    const { lens } = this.picture;
    // Before its first picture the canvas has no size.
    if (!this.picture.layout) lens.width = this.element.clientWidth || innerWidth;
    const zoom = readAddress().get(this.#keys.zoom);
    const query = changed({ zoom, width: String(lens.detail) }, this.#query);
    this.#pane.load(
      String(query),
      (signal) => fetchFlame(this.#opened.trace.id, query, signal),
      (flame) => {
        const isEmpty = flame.boxes.length < 2 && !flame.boxes[0]?.folded_weight;
        const top = this.picture.layout ? null : readAddress().get(this.#keys.top);
        if (!isEmpty) this.picture.show(new FlameLayout(flame), top ? Number(top) || 0 : null);
        this.#take(flame);
        return isEmpty ? nothingNotice(flame) : this.picture.element;
      },
    );
  }

  /** @param {Flame | null} flame */
  #take(flame) {
    this.flame = flame;
    this.#onChange();
  }
}
