// What the page shows in place of a run while the server merges its files.
import { div, element, failure, fill, hint, notice } from '../lib/dom.js';
import { counted, messageOf, percent } from '../lib/format.js';
import { getTrace, prepareTrace } from '../server/traces.js';
import { button } from '../widgets/controls.js';

/** @import { Trace } from '../server/traces.js' */

const POLL_MS = 250;

export class RunMerge {
  element = div('view');
  /** Whether the merge of this version of the run is ready. */
  isDone = false;
  #lifetime = new AbortController();
  #progress = element('progress', { 'aria-label': 'Merge progress' });
  #state = hint();
  #catalog;

  /**
   * @param {Trace} run
   * @param {import('./catalog.js').Catalog} catalog
   */
  constructor(run, catalog) {
    this.run = run;
    this.#catalog = catalog;
    this.#merge();
  }

  close() {
    this.#lifetime.abort();
  }

  async #merge() {
    const { signal } = this.#lifetime;
    const { id, name, ranks } = this.run;
    const title = `Merging ${counted(ranks?.count ?? 0, 'rank')} of ${name}…`;
    fill(this.element, notice(title, this.#progress, this.#state));
    const timer = setInterval(() => this.#showProgress(), POLL_MS);
    try {
      await prepareTrace(id, signal);
      const merged = await getTrace(id, signal);
      this.isDone = true;
      this.#catalog.put(merged);
    } catch (error) {
      const retry = button('Try again', () => this.#merge());
      fill(this.element, notice(`${name} was not merged`, failure(messageOf(error)), retry));
    }
    clearInterval(timer);
  }

  async #showProgress() {
    const run = await getTrace(this.run.id, this.#lifetime.signal).catch(() => null);
    // The progress is 0 or 1 while the merge waits for its turn.
    if (!run || run.progress % 1 === 0) return;
    this.#progress.value = run.progress;
    this.#state.textContent = percent(run.progress);
  }
}
