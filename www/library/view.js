// The library: the stored traces, to search, sort and act on.
import { amendAddress, readAddress } from '../lib/address.js';
import { display, div, element, failure, hint, isShown } from '../lib/dom.js';
import { counted, grouped } from '../lib/format.js';
import { bindPageKeys } from '../lib/keys.js';
import { mayWrite } from '../server/session.js';
import { button, SearchBox } from '../widgets/controls.js';
import { icon } from '../widgets/icons.js';
import { compare, merge } from './actions.js';
import { DateFilter, withinChosenDays } from './dates.js';
import { confirmDeletion, deleteTraces } from './deletion.js';
import { RunFiles } from './run-files.js';
import { byRecording, sorted, TraceTable } from './table.js';
import { chosenTags, TagFilter } from './tags.js';
import { Welcome } from './welcome.js';

/** @import { Trace } from '../server/traces.js' */

const PAGE_SIZE = 200;

export class LibraryView {
  element = div('library');
  #search = new SearchBox('Find traces', (search) => amendAddress({ search }));
  #tagFilter = new TagFilter();
  #dateFilter = new DateFilter();
  #count = hint();
  #problem = failure();
  #compare = this.#action('Compare', 'Select two traces', compare);
  #merge = this.#action('Merge', 'Select two or more traces', (traces) =>
    merge(this.#catalog, traces),
  );
  #delete = this.#action('Delete', 'Select one or more traces', async (traces) => {
    const isConfirmed = await confirmDeletion(traces);
    if (isConfirmed) deleteTraces(this.#catalog, traces);
    return isConfirmed;
  });
  #noMatch = hint('No trace matches.');
  #more = button('Show more', () => {
    this.#limit += PAGE_SIZE;
    this.update();
  });
  #limit = PAGE_SIZE;
  /** @type {Trace[]} Those in the table. */
  #rows = [];
  #catalog;
  #runFiles;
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
    this.#runFiles = new RunFiles(catalog, () => this.update());
    this.#table = new TraceTable(catalog, this.#runFiles, {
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
    const filters = div(
      'filters',
      this.#tagFilter.element,
      this.#problem,
      this.#dateFilter.element,
    );
    this.#listing = div('listing', header, filters, this.#table.element, footer);
    bindPageKeys(this.#listing, undefined, this.#search.shortcuts);
  }

  update() {
    const traces = this.#catalog.traces ?? [];
    const search = readAddress().get('search') ?? '';
    const sort = readAddress().get('sort') ?? 'added';
    const matches = this.#matching(search);
    this.#search.show(search);
    this.#tagFilter.update();
    this.#dateFilter.update();
    this.#rows = sorted(matches, sort)
      .slice(0, this.#limit)
      .flatMap((trace) => [trace, ...this.#runFiles.of(trace)]);
    this.#table.show(this.#rows, sort);
    this.#problem.textContent = this.#runFiles.error;
    this.#problem.hidden = !this.#runFiles.error;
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

  /**
   * A button that acts on the checked traces, and then unchecks all.
   * @param {string} label
   * @param {string} title
   * @param {(traces: Trace[]) => boolean | Promise<boolean>} act gives false if it did nothing
   */
  #action(label, title, act) {
    const onClick = async () => {
      if (!(await act(this.#checked()))) return;
      this.#table.checked.clear();
      if (isShown(this.element)) this.update();
    };
    return button(label, onClick, { title });
  }

  /**
   * A run's file is among the matches only if the run itself is not.
   * @param {string} search an id, or words that are each part of the name, the format or a tag
   */
  #matching(search) {
    const words = search.toLowerCase().split(/\s+/);
    const wantedTags = chosenTags();
    const isInTime = withinChosenDays();
    /** @param {Trace} trace */
    const isWanted = ({ id, name, format, tags }) => {
      const text = [name, format, ...tags].join(' ').toLowerCase();
      const isFound = id === search || words.every((word) => text.includes(word));
      return isFound && wantedTags.every((tag) => tags.includes(tag));
    };
    const traces = (this.#catalog.traces ?? []).filter(isWanted);
    const ids = new Set(traces.map(({ id }) => id));
    const longestWord = words.reduce((a, b) => (b.length > a.length ? b : a));
    const files = this.#runFiles
      .find(longestWord, wantedTags)
      .filter((file) => isWanted(file) && !ids.has(file.run ?? '') && !ids.has(file.id));
    return [...traces, ...files].filter(isInTime);
  }

  /**
   * The checked traces that the table shows, the earliest recorded first. A run stands for its
   * files, whether they are checked or not.
   */
  #checked() {
    const rows = this.#rows.filter(({ id }) => this.#table.checked.has(id));
    const ids = new Set(rows.map(({ id }) => id));
    const files = rows.filter(({ run }) => run && !ids.has(run));
    // The catalog's order settles ties, whatever the table's is.
    return [...(this.#catalog.traces ?? []).filter(({ id }) => ids.has(id)), ...files]
      .reverse()
      .sort(byRecording);
  }
}
