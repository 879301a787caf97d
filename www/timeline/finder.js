// Steps through what matches a search, across the whole trace.
import { amendAddress, readAddress } from '../lib/address.js';
import { div } from '../lib/dom.js';
import { grouped, messageOf } from '../lib/format.js';
import { cycled } from '../lib/search.js';
import { LatestRequest } from '../lib/timing.js';
import { searchSamples } from '../server/samples.js';
import { searchSlices } from '../server/timeline.js';
import { iconButton, SearchBox } from '../widgets/controls.js';
import { addressOfSamples, addressOfSlice } from './items.js';

/** @import { ItemAddress } from './items.js' */
/** @typedef {{count: number, match: ItemAddress | null}} Found */

export class Finder {
  box = new SearchBox(
    'Find by name',
    (find) => amendAddress({ find }),
    (direction) => this.step(direction),
  );
  element = div(
    'finder',
    this.box.element,
    iconButton('back', 'Previous match (Shift+Enter)', () => this.step(-1)),
    iconButton('next', 'Next match (Enter)', () => this.step(1)),
  );
  text = '';
  /** @type {{text: string, runs: ItemAddress[]} | null} */
  #sampled = null;
  #trace;
  #requests;
  #onMatch;

  /**
   * @param {import('../shell/workspace.js').TraceContext} context
   * @param {(match: ItemAddress) => void} onMatch
   */
  constructor({ trace, closed }, onMatch) {
    this.#trace = trace;
    this.#requests = new LatestRequest(closed);
    this.#onMatch = onMatch;
  }

  update() {
    const text = readAddress().get('find') ?? '';
    this.box.show(text);
    if (text === this.text) return;
    this.text = text;
    this.step(0);
  }

  /** @param {1 | 0 | -1} direction 0 only counts the matches */
  async step(direction) {
    const signal = this.#requests.begin();
    const { status } = this.box;
    if (!this.text || !direction) status.value = this.text && 'Searching…';
    if (!this.text) return;
    try {
      let found = await this.#amongSlices(direction, signal);
      if (!found.count && this.#trace.counts?.samples) {
        found = await this.#amongSamples(direction, signal);
      }
      signal.throwIfAborted();
      const { count, match } = found;
      status.value = count ? `${grouped(count)} ${count === 1 ? 'match' : 'matches'}` : 'No match';
      if (match && direction) this.#onMatch(match);
    } catch (error) {
      if (!signal.aborted) status.value = messageOf(error);
    }
  }

  /**
   * @param {number} direction
   * @param {AbortSignal} signal
   * @returns {Promise<Found>}
   */
  async #amongSlices(direction, signal) {
    const id = readAddress().get('slice');
    const from = { after: direction > 0 ? id : null, before: direction < 0 ? id : null };
    const { count, slice } = await searchSlices(
      this.#trace.id,
      { name: this.text, ...from },
      signal,
    );
    return { count, match: slice && addressOfSlice(slice) };
  }

  /**
   * @param {number} direction
   * @param {AbortSignal} signal
   * @returns {Promise<Found>}
   */
  async #amongSamples(direction, signal) {
    const { text } = this;
    if (this.#sampled?.text !== text) {
      const runs = await searchSamples(this.#trace.id, text, signal);
      this.#sampled = { text, runs: runs.map(addressOfSamples) };
    }
    const { runs } = this.#sampled;
    const selected = readAddress().get('sample');
    const index = runs.findIndex(({ sample }) => sample === selected);

    return { count: runs.length, match: cycled(runs, index, direction) ?? null };
  }
}
