// The matches of a search, as a histogram of their durations and a table that loads as it scrolls.
import { amendAddress, readAddress } from '../lib/address.js';
import { div, element, failure, fill, notice, span } from '../lib/dom.js';
import { exactTime, grouped, messageOf, shortTime, shownName } from '../lib/format.js';
import { searchTimeline } from '../server/search.js';
import { button, dropDown, iconButton } from '../widgets/controls.js';
import { Grid } from '../widgets/grid.js';
import { Pane } from '../widgets/pane.js';
import { durationsOfBin, Histogram } from './histogram.js';
import { addressOfBox, itemOfBox } from './items.js';
import {
  ALL_DURATIONS,
  FIELDS,
  isListed,
  keyOfMatch,
  listOptions,
  searchedFor,
  selectedKey,
} from './search-state.js';

/** @import { Changes } from '../lib/address.js' */
/** @import { Match, SearchReply } from '../server/search.js' */

/**
 * @typedef {object} Listing The rows that are shown, and how to get more.
 * @property {Changes} query
 * @property {AbortSignal} signal
 * @property {number} count
 * @property {Match[]} rows
 * @property {boolean} isBusy
 */

const PAGE_SIZE = 200;

/** @param {number} count */
export function countedMatches(count) {
  return count ? `${grouped(count)} ${count === 1 ? 'match' : 'matches'}` : 'No match';
}

export class MatchList {
  #field = dropDown('Where to search', [...FIELDS, ['name_of', 'Whole name']], (field) =>
    amendAddress({ find_in: field === 'all' ? null : field, name_of: null, ...ALL_DURATIONS }),
  );
  #summary = element('h3');
  #narrowing = div('narrowing hint');
  #problem = div('');
  /** @type {Listing | null} */
  #listing = null;
  #traceId;
  #timeline;
  #histogram;
  #grid;
  #content;
  #pane;

  /**
   * @param {import('../shell/workspace.js').TraceContext} context
   * @param {import('./timeline.js').Timeline} timeline
   * @param {(match: import('./items.js').ItemAddress) => void} onMatch
   * @param {() => void} close
   */
  constructor({ trace, closed }, timeline, onMatch, close) {
    this.#traceId = trace.id;
    this.#timeline = timeline;
    this.#histogram = new Histogram(closed, (bin) =>
      amendAddress(bin ? { min_dur: bin.min_dur, max_dur: bin.max_dur } : ALL_DURATIONS),
    );
    /** @type {Grid<Match>} */
    this.#grid = new Grid('Matches', {
      select: (match) => onMatch(addressOfBox(match)),
      reachEnd: () => this.#loadMore(),
    });
    const parts = [this.#histogram.element, this.#narrowing, this.#grid.element, this.#problem];
    this.#content = div('panel', ...parts);
    this.#pane = new Pane('', closed, () => fill(this.#summary));
    const closer = iconButton('close', 'Close the list', close);
    this.element = element(
      'section',
      { class: 'panel matches', 'aria-label': 'List of matches' },
      element('header', {}, this.#summary, this.#field, closer),
      this.#pane.element,
    );
  }

  update() {
    const address = readAddress();
    const searched = searchedFor();
    this.element.hidden = !isListed();
    if (!searched || !isListed()) {
      fill(this.#summary);
      return this.#pane.clear();
    }
    // A whole name is chosen in a slice's panel, and not here.
    this.#field.options[FIELDS.length].hidden = !address.get('name_of');
    this.#field.value = searched.name_of ? 'name_of' : String(searched.in ?? 'all');
    const query = { ...searched, ...listOptions() };
    this.#pane.load(
      JSON.stringify(query),
      async (signal) => ({ signal, ...(await this.#fetch({ ...query, histogram: '1' }, signal)) }),
      (reply) => this.#show(query, reply),
    );
    this.#showSelection();
  }

  /**
   * @param {Changes} query
   * @param {AbortSignal} signal
   */
  async #fetch(query, signal) {
    const reply = await searchTimeline(this.#traceId, { ...query, limit: `${PAGE_SIZE}` }, signal);
    await this.#timeline.list.find(reply.matches.map((match) => itemOfBox(match).track));
    return reply;
  }

  /**
   * @param {Changes & ReturnType<listOptions>} query
   * @param {SearchReply & {signal: AbortSignal}} reply
   */
  #show(query, { count, total_dur: total, matches, histogram, signal }) {
    this.#listing = { query, signal, count, rows: matches, isBusy: false };
    fill(
      this.#summary,
      countedMatches(count),
      ' ',
      count > 0 && span('hint', `${shortTime(BigInt(total))} in all`),
    );
    if (!histogram.length) return notice('Nothing matches the search');
    const { min_dur: low, max_dur: high } = query;
    const chosen = low || high ? { min_dur: low ?? '0', max_dur: high } : null;
    this.#histogram.show(histogram, chosen);
    fill(
      this.#narrowing,
      chosen ? durationsOfBin(chosen) : 'Click a bar to list only its matches',
      chosen && button('Show all', () => amendAddress(ALL_DURATIONS), { class: 'link' }),
    );
    fill(this.#problem);
    this.#grid.show(this.#columns(query.sort), matches);
    this.#showSelection();
    return this.#content;
  }

  async #loadMore() {
    const listing = this.#listing;
    const last = listing?.rows.at(-1);
    if (!listing || !last || listing.isBusy || listing.rows.length >= listing.count) return;
    const { query, signal } = listing;
    listing.isBusy = true;
    try {
      const { matches } = await this.#fetch({ ...query, after: keyOfMatch(last) }, signal);
      signal.throwIfAborted();
      listing.rows = listing.rows.concat(matches);
      listing.isBusy = false;
      this.#grid.extend(listing.rows);
    } catch (error) {
      if (signal.aborted) return;
      const retry = () => {
        fill(this.#problem);
        listing.isBusy = false;
        this.#loadMore();
      };
      fill(this.#problem, div('narrowing', failure(messageOf(error)), button('Try again', retry)));
    }
  }

  #showSelection() {
    const key = selectedKey();
    this.#grid.select(this.#listing?.rows.findIndex((row) => keyOfMatch(row) === key) ?? -1);
  }

  /**
   * @param {string} sort
   * @returns {import('../widgets/grid.js').Column<Match>[]}
   */
  #columns(sort) {
    const { list, viewport } = this.#timeline;
    /**
     * @param {string} title
     * @param {[string, string]} orders of the first click, and of the second
     * @param {(match: Match) => bigint} timeOf
     * @returns {import('../widgets/grid.js').Column<Match>}
     */
    const timeColumn = (title, orders, timeOf) => ({
      title,
      width: '90px',
      isNumeric: true,
      cell: (match) => titled(exactTime(timeOf(match)), shortTime(timeOf(match))),
      sort: () => amendAddress({ matches: orders[Number(sort === orders[0])] }),
      order: orders.includes(sort) ? (sort[0] === '-' ? 'descending' : 'ascending') : undefined,
    });
    /** @param {Match} match */
    const trackCell = (match) => {
      const track = list.tracks.get(itemOfBox(match).track);
      return withRemark(track?.title ?? '', track?.group.title ?? null);
    };
    return [
      {
        title: 'Name',
        width: 'minmax(80px, 3fr)',
        cell: ({ name, category }) => withRemark(shownName(name), category),
      },
      timeColumn('Start', ['ts', '-ts'], ({ ts }) => BigInt(ts) - viewport.first),
      timeColumn('Duration', ['-dur', 'dur'], ({ dur }) => BigInt(dur)),
      { title: 'Track', width: 'minmax(64px, 3fr)', cell: trackCell },
    ];
  }
}

/**
 * @param {string} title
 * @param {import('../lib/dom.js').Child[]} children
 */
function titled(title, ...children) {
  return element('span', { title }, ...children);
}

/**
 * @param {string} text
 * @param {string | null} remark
 */
function withRemark(text, remark) {
  return remark ? titled(`${text}\n${remark}`, text, span('hint', remark)) : titled(text, text);
}
