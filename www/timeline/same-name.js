// How the selected slice or sampled frame ranks among those of its name.
import { amendAddress } from '../lib/address.js';
import { div, element, failure, fill, hint } from '../lib/dom.js';
import { clipped, grouped, messageOf, shortTime, shownName } from '../lib/format.js';
import { LatestRequest } from '../lib/timing.js';
import { searchTimeline } from '../server/search.js';
import { button } from '../widgets/controls.js';
import { keyOfMatch, NO_LIST } from './search-state.js';

const MAX_SHOWN_NAME_LENGTH = 200;
const ORDINALS = new Intl.PluralRules('en-US', { type: 'ordinal' });
/** @type {Record<string, string>} */
const SUFFIXES = { one: 'st', two: 'nd', few: 'rd', other: 'th' };

export class SameName {
  #traceId;
  #requests;

  /**
   * @param {string} traceId
   * @param {AbortSignal} closed
   */
  constructor(traceId, closed) {
    this.#traceId = traceId;
    this.#requests = new LatestRequest(closed);
  }

  /**
   * A section that fills itself, so that the rest of the panel need not wait for it.
   * @param {string} key of the slice or frame
   */
  sectionFor(key) {
    const section = div('same-name', hint('Comparing it with those of its name…'));
    const signal = this.#requests.begin();
    searchTimeline(this.#traceId, { name_of: key, item: key }, signal).then(
      (reply) => fill(section, ...describe(reply)),
      (error) => signal.aborted || fill(section, failure(messageOf(error))),
    );
    return section;
  }
}

/** @param {import('../server/search.js').SearchReply} reply */
function describe({ slice, count, longer, min_dur: min, max_dur: max, total_dur: total }) {
  if (!slice) return [];
  if (count === 1) return [hint('It is the only one of its name')];
  const [shortest, longest] = [min, max].map((time) => shortTime(BigInt(time)));
  const mean = shortTime(BigInt(total) / BigInt(count));
  const find = clipped(shownName(slice.name), MAX_SHOWN_NAME_LENGTH);
  const changes = { ...NO_LIST, find, name_of: keyOfMatch(slice), matches: '-dur' };
  const list = button('List them', () => amendAddress(changes), { class: 'link' });
  if (min === max)
    return [element('p', {}, `All ${grouped(count)} of its name are equally long`), list];
  const place = longer + 1;
  const ordinal = `${grouped(place)}${SUFFIXES[ORDINALS.select(place)]}`;
  const rank = slice.dur === min ? 'shortest' : longer ? `${ordinal} longest` : 'longest';
  return [
    element('p', {}, `The ${rank} of ${grouped(count)} of its name`),
    hint(`From ${shortest} to ${longest}, and ${mean} on average`),
    list,
  ];
}
