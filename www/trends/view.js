// The trends view: one figure of many stored traces, over the time of their recording.
import { readAddress, recordInAddress, withChanges } from '../lib/address.js';
import { div, hint, isShown, notice } from '../lib/dom.js';
import { listPublished, usesClickHouse } from '../server/published.js';
import { listTraces } from '../server/traces.js';
import { Pane } from '../widgets/pane.js';
import { MeasureBar } from './measure-bar.js';
import { MEASURE_KEYS, readMeasure } from './measure.js';
import { Report } from './report.js';
import { defaultSelectors, MAX_DEFAULT_RUNS, readSelectors, SelectorBar } from './selector-bar.js';
import { fetchSeries } from './series.js';

/** @import { Trace } from '../server/traces.js' */
/** @import { Series } from './series.js' */

// Other servers publish without the catalog changing.
const PUBLISHED_POLL_MS = 10_000;

export class TrendsView {
  #measureBar = new MeasureBar();
  /** @type {{key: string, series: Series} | null} */
  #loaded = null;
  #catalogVersion = '';
  /** @type {Trace[] | null} The newest traces in ClickHouse, if the daemon uses that. */
  #newestPublished = null;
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
    this.#selectorBar = new SelectorBar(() => this.#knownTraces());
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

  #knownTraces() {
    return this.#newestPublished ?? this.#catalog.traces ?? [];
  }

  update() {
    const isBusy = this.#pane.element.ariaBusy === 'true';
    const isBare = [...readAddress().keys()].length === 1;
    if (isBare && !isBusy) recordInAddress(defaultSelectors(this.#knownTraces()));
    const selectors = readSelectors();
    const measureKeys = MEASURE_KEYS.map((key) => readAddress().get(key));
    // On a busy server, restarting for every new trace might never finish.
    const period = this.#newestPublished && Math.floor(Date.now() / PUBLISHED_POLL_MS);
    if (!isBusy) this.#catalogVersion = `${period} ${versionOf(this.#catalog.traces ?? [])}`;
    this.#selectorBar.update();
    this.#pane.load(
      JSON.stringify([String(selectors), measureKeys, this.#catalogVersion]),
      async (signal) =>
        this.#fetch((await this.#meetClickHouse(isBare, signal)) ?? selectors, signal),
      (series) => (series ? this.#show(series) : this.#noTracesNotice()),
    );
    this.#report.update();
  }

  /**
   * Finds out what is in ClickHouse. The first time, it returns the selectors to start on there.
   * @param {boolean} isBare whether the address chose nothing
   * @param {AbortSignal} signal
   */
  async #meetClickHouse(isBare, signal) {
    if (!(await usesClickHouse(signal))) return null;
    const isFirst = !this.#newestPublished;
    const newest = withChanges({ last: String(MAX_DEFAULT_RUNS + 1) });
    this.#newestPublished = await listPublished(newest, signal);
    if (!isFirst || !isBare || !isShown(this.element)) return null;
    recordInAddress(defaultSelectors(this.#newestPublished));
    this.#selectorBar.update();
    return readSelectors();
  }

  /**
   * Measures the traces again only if the measure or the chosen traces have changed.
   * @param {URLSearchParams} selectors
   * @param {AbortSignal} signal
   */
  async #fetch(selectors, signal) {
    const traces = await (this.#newestPublished ? listPublished : listTraces)(selectors, signal);
    traces.sort((a, b) => Date.parse(b.recorded) - Date.parse(a.recorded));
    if (!traces.length) return null;
    const measure = await readMeasure(traces, signal);
    signal.throwIfAborted();
    this.#measureBar.show(measure, traces);
    this.#measureBar.element.hidden = false;
    const key = JSON.stringify([measure, versionOf(traces)]);
    if (key !== this.#loaded?.key) {
      const published = this.#newestPublished && traces;
      const series = await fetchSeries(selectors, measure, published, signal);
      if (published) for (const run of series.runs) run.isElsewhere = !this.#catalog.find(run.id);
      this.#loaded = { key, series };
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
    if (this.#knownTraces().length) return notice('No trace matches');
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
