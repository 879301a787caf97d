// Steps through what matches a search, across the whole trace, and opens the list of the matches.
import { amendAddress, readAddress } from '../lib/address.js';
import { div } from '../lib/dom.js';
import { grouped, messageOf } from '../lib/format.js';
import { LatestRequest } from '../lib/timing.js';
import { searchTimeline } from '../server/search.js';
import { button, iconButton, SearchBox } from '../widgets/controls.js';
import { addressOfBox } from './items.js';
import { countedMatches, MatchList } from './match-list.js';
import {
  ALL_DURATIONS,
  isListed,
  listOptions,
  NO_LIST,
  searchedFor,
  selectedKey,
} from './search-state.js';

/** @import { ItemAddress } from './items.js' */

export class Finder {
  box = new SearchBox(
    'Find by name, category or argument',
    (find) => this.#search(find),
    (direction) => this.#step(direction),
  );
  #listButton = button('List', () => this.#toggleList(), { title: 'List the matches' });
  element = div(
    'finder',
    this.box.element,
    iconButton('back', 'Previous match (Shift+Enter)', () => this.#step(-1)),
    iconButton('next', 'Next match (Enter)', () => this.#step(1)),
    this.#listButton,
  );
  /** What the status is for. */
  #counted = { query: '', item: /** @type {string | null} */ (null) };
  /** Each step starts where the one before it has ended. */
  #steps = Promise.resolve();
  #context;
  #requests;
  #onMatch;

  /**
   * @param {import('../shell/workspace.js').TraceContext} context
   * @param {import('./timeline.js').Timeline} timeline
   * @param {(match: ItemAddress) => void} onMatch
   */
  constructor(context, timeline, onMatch) {
    this.#context = context;
    this.#requests = new LatestRequest(context.closed);
    this.#onMatch = onMatch;
    this.list = new MatchList(context, timeline, onMatch, () => this.#toggleList());
    this.box.input.title = 'Part of a name, a category or an argument’s value; or key=value';
  }

  update() {
    this.box.show(readAddress().get('find'));
    this.#listButton.ariaPressed = String(isListed());
    this.list.update();
    this.#count();
  }

  /** @param {string | null} find */
  #search(find) {
    if (find === readAddress().get('find')) return;
    amendAddress(find ? { find, name_of: null, ...ALL_DURATIONS } : { find, ...NO_LIST });
  }

  #toggleList() {
    amendAddress(isListed() ? NO_LIST : { matches: '-dur' });
    (searchedFor() ? this.#listButton : this.box.input).focus();
  }

  async #count() {
    const query = currentQuery();
    const [previous, item] = [this.#counted, selectedKey()];
    this.#counted = { query: JSON.stringify(query), item };
    const isNew = this.#counted.query !== previous.query;
    if (!isNew && item === previous.item) return;
    const signal = this.#requests.begin();
    const { status } = this.box;
    if (isNew) status.value = query ? 'Searching…' : '';
    if (!query) return;
    try {
      const reply = await searchTimeline(this.#context.trace.id, { ...query, item }, signal);
      signal.throwIfAborted();
      status.value =
        item && reply.slice
          ? `${grouped(reply.position + 1)} of ${grouped(reply.count)}`
          : countedMatches(reply.count);
    } catch (error) {
      if (!signal.aborted) status.value = messageOf(error);
    }
  }

  /** @param {1 | -1} direction */
  #step(direction) {
    const { trace, closed } = this.#context;
    const query = currentQuery();
    const isCurrent = () => !closed.aborted && JSON.stringify(query) === this.#counted.query;
    this.#steps = this.#steps.then(async () => {
      if (!query || !isCurrent()) return;
      const from = selectedKey();
      // With nothing selected, a step back goes to the first match of the opposite order.
      const where = from
        ? { [direction > 0 ? 'after' : 'before']: from }
        : { sort: direction > 0 ? query.sort : `-${query.sort}`.replace('--', '') };
      try {
        const { slice } = await searchTimeline(trace.id, { ...query, ...where }, closed);
        if (slice && isCurrent()) this.#onMatch(addressOfBox(slice));
      } catch (error) {
        if (isCurrent()) this.box.status.value = messageOf(error);
      }
    });
  }
}

function currentQuery() {
  const searched = searchedFor();
  return searched && { ...searched, ...listOptions() };
}
