// One open trace: its tabs, and the view that the address names.
import { navigate, readAddress, recordInAddress, shareableAddress } from '../lib/address.js';
import { div, element, fill } from '../lib/dom.js';
import { bindPageKeys } from '../lib/keys.js';
import { rebuildingNotice, warningsButton } from '../library/describe.js';
import { symbolsButton } from '../library/symbols.js';
import { downloadMenu, originalMenu } from '../selection/downloads.js';
import { Selection } from '../selection/selection.js';
import { listPresets } from '../server/analysis.js';
import { readContents } from '../server/traces.js';
import { iconButton, stateLink } from '../widgets/controls.js';
import { copy } from '../widgets/dialog.js';
import { drawer } from '../widgets/drawer.js';
import { Lazy } from '../widgets/lazy.js';
import { iconMenuButton } from '../widgets/menu.js';
import { Pane } from '../widgets/pane.js';
import { preferredViews, VIEWS } from './views.js';

/** @import { Catalog } from '../library/catalog.js' */
/** @import { Contents, Trace } from '../server/traces.js' */

/**
 * @typedef {object} TraceContext What all views of one open trace share.
 * @property {Trace} trace
 * @property {Contents} contents
 * @property {import('../server/analysis.js').Preset[]} presets
 * @property {Selection} selection
 * @property {Catalog} catalog
 * @property {AbortSignal} closed aborted when the trace is closed
 */

export class Workspace {
  /** The tabs and buttons for the page's header. */
  controls = div('controls');
  #lifetime = new AbortController();
  #stage = div('view');
  /**
   * @type {Map<string, import('./views.js').View>} Kept alive, so that switching back is instant.
   */
  #views = new Map();
  /** @type {TraceContext | null} */
  #context = null;
  /** @type {import('./views.js').View | null} Made when it is first shown. */
  #source = null;
  #sourceDrawer = drawer('Source');
  #tabs;

  /**
   * @param {Trace} trace one that is ready
   * @param {Catalog} catalog
   */
  constructor(trace, catalog) {
    const closed = this.#lifetime.signal;
    const pane = new Pane('view', closed);
    this.#sourceDrawer.classList.add('of-source');
    this.element = pane.element;
    this.#tabs = VIEWS.filter(({ appliesTo }) => appliesTo(trace)).map((kind, index) => ({
      ...kind,
      link: stateLink(kind.title, { view: kind.name }, `Key ${index + 1}`),
    }));
    if (trace.evicted) fill(pane.element, rebuildingNotice(trace));
    pane.load(
      'contents',
      (signal) => Promise.all([readContents(trace.id, signal), listPresets(signal)]),
      ([contents, presets]) => {
        this.#open({ trace, contents, presets, selection: new Selection(trace), catalog, closed });
        return div('view', this.#stage, this.#sourceDrawer);
      },
    );
  }

  close() {
    this.#lifetime.abort();
  }

  /** Shows and updates the view that the address names. */
  update() {
    const context = this.#context;
    if (!context) return;
    const wanted = [readAddress().get('view'), ...preferredViews(context)];
    const [{ name, load }] = wanted.flatMap((name) =>
      this.#tabs.filter((tab) => tab.name === name),
    );
    if (name !== wanted[0]) recordInAddress({ view: name });
    context.selection.update();
    for (const tab of this.#tabs) tab.link.ariaCurrent = tab.name === name ? 'page' : null;
    const view =
      this.#views.get(name) ?? new Lazy(context.closed, load, (View) => new View(context));
    if (!this.#views.has(name)) this.#stage.append(view.element);
    this.#views.set(name, view);
    for (const other of this.#views.values()) other.element.hidden = other !== view;
    this.#sourceDrawer.hidden = !readAddress().has('code');
    view.update();
    if (!this.#sourceDrawer.hidden) this.#updateSource(context);
  }

  /** @param {TraceContext} context */
  #updateSource(context) {
    if (!this.#source) {
      const load = () => import('../source/panel.js');
      this.#source = new Lazy(context.closed, load, ({ SourcePanel }) => new SourcePanel(context));
      this.#sourceDrawer.append(this.#source.element);
    }
    this.#source.update();
  }

  /** @param {TraceContext} context */
  #open(context) {
    const tabs = this.#tabs;
    const keys = tabs.map(({ name }, index) => [index + 1, () => navigate({ view: name })]);
    bindPageKeys(this.element, context.closed, Object.fromEntries(keys));
    fill(
      this.controls,
      element('nav', { 'aria-label': 'Views' }, ...tabs.map(({ link }) => link)),
      warningsButton(context.trace),
      symbolsButton(context.trace, context.catalog),
      iconMenuButton('download', 'Download', () => [
        ...downloadMenu(context),
        ...originalMenu(context),
      ]),
      iconButton('link', 'Copy link', () => copy(shareableAddress(), 'Link')),
    );
    this.#context = context;
    this.update();
  }
}
