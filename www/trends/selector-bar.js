// The controls that choose traces. The selectors are stored in the address under the API's names.
import { navigate, readAddress, withChanges } from '../lib/address.js';
import { div, element, span } from '../lib/dom.js';
import { counted } from '../lib/format.js';
import { chosenMoments, DateFilter } from '../library/dates.js';
import { chosenTags, TagFilter } from '../library/tags.js';
import { icon } from '../widgets/icons.js';
import { menuButton } from '../widgets/menu.js';

/** @import { Trace } from '../server/traces.js' */

/** @type {Record<string, [label: string, attributes: Record<string, string>]>} */
const FIELDS = {
  name: ['Name', { placeholder: 'nightly-*', spellcheck: 'false' }],
  last: ['Last', { type: 'number', min: '1', placeholder: 'all' }],
};
const MAX_MENU_TAGS = 100;
export const MAX_DEFAULT_RUNS = 1000;

/** The selectors in the address, as request parameters. Without any, they choose every trace. */
export function readSelectors() {
  const address = readAddress();
  const { since, until } = chosenMoments();
  return withChanges({
    tag: chosenTags(),
    name: address.get('name') || null,
    // What is not a day, such as a time in a link, is for the server to read or refuse.
    since: since?.toISOString() ?? (address.get('since') || null),
    until: until?.toISOString() ?? (address.get('until') || null),
    last: address.get('last') || null,
  });
}

/**
 * What to start on: the tag that most traces have, if there is one, since the rest are probably
 * other programs.
 * @param {Trace[]} traces
 */
export function defaultSelectors(traces) {
  const [[tag, count] = ['', 0]] = commonestTags(traces);
  const isOfMost = count > traces.length / 2 && count > 2;
  const isMany = (isOfMost ? count : traces.length) > MAX_DEFAULT_RUNS;
  return { tag: isOfMost ? tag : null, last: isMany ? String(MAX_DEFAULT_RUNS) : null };
}

/**
 * Each tag with its number of traces, the commonest first.
 * @param {Trace[]} traces
 */
function commonestTags(traces) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const tag of traces.flatMap(({ tags }) => tags)) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a);
}

export class SelectorBar {
  #tags = new TagFilter();
  #dates = new DateFilter();
  /** @type {Map<string, HTMLInputElement>} */
  #inputs = new Map();
  /** @type {string | null} */
  #shown = null;

  /** @param {() => Trace[]} knownTraces those whose tags are offered */
  constructor(knownTraces) {
    const [name, last] = Object.entries(FIELDS).map(([key, [label, attributes]]) => {
      const input = element('input', { ...attributes, name: key });
      input.addEventListener('change', () => navigate({ [key]: input.value || null, run: null }));
      this.#inputs.set(key, input);
      return element('label', {}, span('hint', label), input);
    });
    const tagMenu = menuButton([icon('tag'), 'Tags'], () => tagCommands(knownTraces()));
    this.element = div(
      'filter-bar selectors',
      tagMenu,
      this.#tags.element,
      name,
      this.#dates.element,
      last,
    );
  }

  update() {
    const selectors = String(readSelectors());
    if (selectors === this.#shown) return;
    this.#shown = selectors;
    this.#tags.update();
    this.#dates.update();
    for (const [key, input] of this.#inputs) input.value = readAddress().get(key) ?? '';
  }
}

/**
 * Offers the tags of the traces that have those already chosen.
 * @param {Trace[]} traces
 */
function tagCommands(traces) {
  const chosen = chosenTags();
  const tags = commonestTags(
    traces.filter(({ tags }) => chosen.every((tag) => tags.includes(tag))),
  );
  const commands = tags.slice(0, MAX_MENU_TAGS).map(([tag, count]) => {
    const isChecked = chosen.includes(tag);
    const next = isChecked ? chosen.filter((other) => other !== tag) : [...chosen, tag];
    const action = () => navigate({ tag: next, run: null });
    return { label: tag, detail: counted(count, 'trace'), isChecked, action };
  });
  return commands.length ? commands : ['There are no tags to choose'];
}
