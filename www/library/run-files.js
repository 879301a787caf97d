// The files of runs. The catalog leaves them out, since there may be millions, so the library
// fetches only those that it shows.
import { messageOf } from '../lib/format.js';
import { findTraces, listRunFiles } from '../server/traces.js';

/** @import { Trace } from '../server/traces.js' */

/** @typedef {{key: string, files: Trace[], isLoading: boolean}} FileList */

export class RunFiles {
  /** @type {string | null} Why the last request failed. */
  error = null;
  /** @type {Map<string, FileList>} By the id of each expanded run. */
  #expanded = new Map();
  #found = emptyList();
  #catalog;
  #onChange;

  /**
   * @param {import('./catalog.js').Catalog} catalog
   * @param {() => void} onChange
   */
  constructor(catalog, onChange) {
    this.#catalog = catalog;
    this.#onChange = onChange;
  }

  /** @param {Trace} run */
  isExpanded({ id }) {
    return this.#expanded.has(id);
  }

  /** @param {Trace} run */
  toggle({ id }) {
    if (!this.#expanded.delete(id)) this.#expanded.set(id, emptyList());
    this.error = null;
    this.#onChange();
  }

  /**
   * The files of an expanded run in order of rank, as far as they are loaded.
   * @param {Trace} trace
   */
  of({ id, ranks }) {
    const list = this.#expanded.get(id);
    return list ? this.#refreshed(list, ranks?.version, () => listRunFiles(id)) : [];
  }

  /**
   * The newest files of runs that the server finds by a word and tags.
   * @param {string} search
   * @param {string[]} tag
   */
  find(search, tag) {
    const runCount = this.#catalog.traces?.filter(({ ranks }) => ranks).length;
    if (!runCount || (!search && !tag.length)) return [];
    const load = async () => (await findTraces({ search, tag })).filter(({ run }) => run);
    return this.#refreshed(this.#found, [search, tag, runCount], load);
  }

  /**
   * Returns the list's files, and loads them again if `state` has changed or the user has edited a
   * trace.
   * @param {FileList} list
   * @param {unknown} state
   * @param {() => Promise<Trace[]>} load
   */
  #refreshed(list, state, load) {
    const key = JSON.stringify([state, this.#catalog.edits]);
    if (key !== list.key && !list.isLoading) this.#load(list, key, load);
    return list.files;
  }

  /**
   * @param {FileList} list
   * @param {string} key
   * @param {() => Promise<Trace[]>} load
   */
  async #load(list, key, load) {
    Object.assign(list, { key, isLoading: true });
    try {
      list.files = await load();
      this.error = null;
    } catch (error) {
      this.error = `The files of a run did not load. ${messageOf(error)}`;
    }
    list.isLoading = false;
    this.#onChange();
    if (this.error) list.key = ''; // the catalog's next poll tries again
  }
}

/** @returns {FileList} */
function emptyList() {
  return { key: '', files: [], isLoading: false };
}
