// The library: the stored traces, to search, sort and act on.
import { amendAddress, readAddress } from '../lib/address.js';
import { display, div, element, hint } from '../lib/dom.js';
import { counted, grouped } from '../lib/format.js';
import { bindPageKeys } from '../lib/keys.js';
import { mayWrite } from '../server/session.js';
import { button, SearchBox } from '../widgets/controls.js';
import { icon } from '../widgets/icons.js';
import { compare, merge, remove } from './actions.js';
import { sorted, TraceTable } from './table.js';
import { chosenTags, TagFilter } from './tags.js';
import { Welcome } from './welcome.js';

const PAGE_SIZE = 200;

export class LibraryView {
  element = div('library');
  #search = new SearchBox('Find traces', (search) => amendAddress({ search }));
  #tagFilter = new TagFilter();
  #count = hint();
  #compare = button('Compare', () => compare(this.#checked()), { title: 'Select two traces' });
  #merge = button('Merge', () => merge(this.#catalog, this.#checked()), {
    title: 'Select two or more traces',
  });
  #delete = button('Delete', () => remove(this.#catalog, this.#checked()));
  #noMatch = hint('No trace matches.');
  #more = button('Show more', () => {
    this.#limit += PAGE_SIZE;
    this.update();
  });
  #limit = PAGE_SIZE;
  #catalog;
  #add;
  #table;
  #listing;
  #welcome;

  /**
   * @param {import('./catalog.js').Catalog} catalog
   * @param {() => void} pickFiles
   */
  constructor(catalog, pickFiles) {
    this.#catalog = catalog;
    this.#table = new TraceTable(catalog, {
      check: () => this.update(),
      sort: (sort) => amendAddress({ sort }),
    });
    this.#welcome = new Welcome(pickFiles);
    this.#add = button([icon('upload'), 'Add traces…'], pickFiles, { class: 'primary' });
    const header = element(
      'header',
      {},
      element('h2', {}, 'Library'),
      this.#count,
      this.#compare,
      this.#merge,
      this.#delete,
      this.#search.element,
      this.#add,
    );
    const footer = element('footer', {}, this.#noMatch, this.#more);
    this.#listing = div('listing', header, this.#tagFilter.element, this.#table.element, footer);
    bindPageKeys(this.#listing, undefined, this.#search.shortcuts);
  }

  update() {
    const traces = this.#catalog.traces ?? [];
    const search = readAddress().get('search') ?? '';
    const sort = readAddress().get('sort') ?? 'added';
    const matches = matching(traces, search, chosenTags());
    this.#search.show(search);
    this.#tagFilter.update();
    this.#table.show(sorted(matches, sort).slice(0, this.#limit), sort);
    this.#noMatch.hidden = matches.length > 0;
    this.#more.hidden = matches.length <= this.#limit;

    const checked = this.#checked();
    const areReady = checked.every(({ state }) => state === 'ready');
    this.#count.textContent = checked.length
      ? `${grouped(checked.length)} selected`
      : counted(matches.length, 'trace');
    this.#compare.disabled = !areReady || checked.length !== 2;
    this.#merge.disabled = !areReady || checked.length < 2;
    this.#delete.disabled = !checked.length;
    for (const node of [this.#merge, this.#delete, this.#add]) node.hidden = !mayWrite();
    display(this.element, traces.length ? this.#listing : this.#welcome.current());
  }

  /** Oldest first. */
  #checked() {
    return (this.#catalog.traces ?? []).filter(({ id }) => this.#table.checked.has(id)).reverse();
  }
}

/**
 * @param {import('../server/traces.js').Trace[]} traces
 * @param {string} search an id, or words that are each part of the name, the format or a tag
 * @param {string[]} wantedTags
 */
function matching(traces, search, wantedTags) {
  const words = search.toLowerCase().split(/\s+/);
  return traces.filter(({ id, name, format, tags }) => {
    const text = [name, format, ...tags].join(' ').toLowerCase();
    const isFound = id === search || words.every((word) => text.includes(word));
    return isFound && wantedTags.every((tag) => tags.includes(tag));
  });
}
