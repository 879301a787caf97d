// Loads the list of tracks a page at a time, and single tracks by their keys.
import { messageOf } from '../lib/format.js';
import { listTracks } from '../server/timeline.js';
import { idsOfKeys, memoryTracks, tracksOfPage } from './tracks.js';

/** @import { Track } from './tracks.js' */

export const PAGE_SIZE = 500;

export class TrackList {
  /** @type {Map<string, Track>} Those that have been loaded, by key. */
  tracks = new Map();
  /** The search that `matched` and the tracks' positions are for. */
  search = '';
  total = 0;
  matched = 0;
  /** The part of the trace's time that holds its work. */
  work = { start: 0n, end: 0n };
  /** @type {string | null} Why loading stopped. */
  error = null;
  isBusy = false;
  /** Called when tracks have arrived, or a request has failed. */
  onChange = () => {};
  /** @type {Set<string>} The keys that the server has answered for this search. */
  #answered = new Set();
  #context;

  /** @param {import('../shell/workspace.js').TraceContext} context */
  constructor(context) {
    this.#context = context;
  }

  get isPaged() {
    return this.total > PAGE_SIZE;
  }

  /** Unlike `total` and `matched`, these include the memory curves. */
  get counts() {
    const curves = [...this.tracks.values()].filter(({ route }) => route === 'memory');
    const listed = curves.filter(({ position }) => position !== null);
    return { total: this.total + curves.length, matched: this.matched + listed.length };
  }

  /**
   * Loads the first page of the tracks that match.
   * @param {string} search
   */
  async start(search) {
    const page = await this.#fetch({ search });
    this.search = search;
    this.total = page.total;
    this.matched = page.matched;
    this.work = { start: BigInt(page.work_start), end: BigInt(page.work_end) };
    this.#answered.clear();
    for (const track of this.tracks.values()) track.position = null;
    this.#add([...memoryTracks(this.#context, search), ...tracksOfPage(this.#context, page)]);
    return this;
  }

  /**
   * Those of the keys whose tracks have yet to be looked up.
   * @param {string[]} keys
   */
  unknown(keys) {
    const isComplete = !this.isPaged && !this.search;
    return isComplete ? [] : [...new Set(keys)].filter((key) => !this.#answered.has(key));
  }

  /**
   * Loads some tracks, wherever they are in the list.
   * @param {string[]} keys
   */
  async find(keys) {
    for (let missing; (missing = this.unknown(keys)).length; ) {
      const { track, thread } = idsOfKeys(missing);
      const isCurrent = !(track || thread) || (await this.#load({ track, thread }));
      if (isCurrent) for (const key of missing) this.#answered.add(key);
    }
  }

  /**
   * Starts to load the first thing that is missing, unless a request is under way.
   * @param {{search: string, keys: string[], position: number | null}} needs `position` is that of
   *   a track that is missing from the screen
   */
  want({ search, keys, position }) {
    if (this.isBusy || this.error) return;
    if (search !== this.search) this.#await(this.start(search));
    else if (this.unknown(keys).length) this.#await(this.find(keys));
    else if (position !== null) {
      this.#await(this.#load({ cursor: String(position - (position % PAGE_SIZE)) }));
    }
  }

  /** @param {Promise<unknown>} request */
  async #await(request) {
    this.isBusy = true;
    try {
      await request;
    } catch (error) {
      this.error = messageOf(error);
    }
    this.isBusy = false;
    this.onChange();
  }

  /**
   * Returns false if the search has changed meanwhile, which makes the reply useless.
   * @param {import('../lib/address.js').Changes} query
   */
  async #load(query) {
    const { search } = this;
    const page = await this.#fetch({ search, ...query });
    if (search === this.search) this.#add(tracksOfPage(this.#context, page));
    return search === this.search;
  }

  /** @param {import('../lib/address.js').Changes} query */
  #fetch(query) {
    const { trace, closed } = this.#context;
    return listTracks(trace.id, { ...query, limit: String(PAGE_SIZE) }, closed);
  }

  /** @param {Track[]} tracks */
  #add(tracks) {
    for (const track of tracks) {
      this.tracks.set(track.key, track);
      this.#answered.add(track.key);
    }
    this.onChange();
  }
}
