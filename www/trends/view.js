// The trends view: one figure of many stored traces, over the time of their recording.
import { readAddress, recordInAddress } from '../lib/address.js';
import { div, hint, isShown, notice } from '../lib/dom.js';
import { listTraces } from '../server/traces.js';
import { Pane } from '../widgets/pane.js';
import { MeasureBar } from './measure-bar.js';
import { MEASURE_KEYS, readMeasure } from './measure.js';
import { Report } from './report.js';
import { defaultSelectors, readSelectors, SelectorBar } from './selector-bar.js';
import { fetchSeries } from './series.js';

/** @import { Trace } from '../server/traces.js' */
/** @import { Series } from './series.js' */

export class TrendsView {
  #measureBar = new MeasureBar();
  /** @type {{key: string, series: Series} | null} */
  #loaded = null;
  #catalogVersion = '';
  #catalog;
  #selectorBar;
  #report;
  #pane;

  /**
   * @param {import('../library/catalog.js').Catalog} catalog
   * @param {AbortSignal} closed
   */
  constructor(catalog, closed) {
    this.#catalog = catalog;
    this.#selectorBar = new SelectorBar(catalog);
    this.#report = new Report(catalog, closed);
    this.#pane = new Pane('', closed);
    this.#measureBar.element.hidden = true;
    this.element = div(
      'view trends',
      div('toolbar', this.#measureBar.element, this.#selectorBar.element),
      this.#measureBar.queryArea,
      this.#pane.element,
    );
  }

  update() {
    const traces = this.#catalog.traces ?? [];
    const isBusy = this.#pane.element.ariaBusy === 'true';
    const isBare = [...readAddress().keys()].length === 1;
    if (isBare && !isBusy) recordInAddress(defaultSelectors(traces));
    const selectors = readSelectors();
    const measureKeys = MEASURE_KEYS.map((key) => readAddress().get(key));
    // On a busy server, restarting for every new trace might never finish.
    if (!isBusy) this.#catalogVersion = versionOf(traces);
    this.#selectorBar.update();
    this.#pane.load(
      JSON.stringify([String(selectors), measureKeys, this.#catalogVersion]),
      (signal) => this.#fetch(selectors, signal),
      (series) => (series ? this.#show(series) : this.#noTracesNotice()),
    );
    this.#report.update();
  }

  /**
   * Measures the traces again only if the measure or the chosen traces have changed.
   * @param {URLSearchParams} selectors
   * @param {AbortSignal} signal
   */
  async #fetch(selectors, signal) {
    const traces = await listTraces(selectors, signal);
    traces.sort((a, b) => Date.parse(b.recorded) - Date.parse(a.recorded));
    if (!traces.length) return null;
    const measure = await readMeasure(traces, signal);
    signal.throwIfAborted();
    this.#measureBar.show(measure, traces);
    this.#measureBar.element.hidden = false;
    const key = JSON.stringify([measure, versionOf(traces)]);
    if (key !== this.#loaded?.key) {
      this.#loaded = { key, series: await fetchSeries(selectors, measure, signal) };
    }
    return this.#loaded.series;
  }

  /** @param {Series} series */
  #show(series) {
    // From now on the address is not bare, so removing the default selectors does not restore them.
    if (isShown(this.element)) recordInAddress({ plot: series.measure.kind });
    return this.#report.show(series);
  }

  #noTracesNotice() {
    if (this.#catalog.traces?.length) return notice('No trace matches');
    return notice('No traces yet', hint('Add several runs of one program to see how it changes.'));
  }
}

/**
 * Changes whenever a chart of these traces would.
 * @param {Trace[]} traces
 */
function versionOf(traces) {
  return JSON.stringify(
    traces.map((it) => [it.id, it.state, it.name, it.recorded, it.tags, it.ranks?.version]),
  );
}
