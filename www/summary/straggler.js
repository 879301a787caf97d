// Names the straggler with its evidence, or says why none is named.
import { div, element, hint } from '../lib/dom.js';
import { amount, counted, grouped, share } from '../lib/format.js';
import { median, sum } from '../lib/numbers.js';
import { anchor } from './links.js';
import { findStragglers } from './straggler-rule.js';
import { exactDuration, linkedGrid, shareColumn, textColumn, timeColumn } from './table.js';

/** @import { CollectiveTotal, RankTimes, RankWaits } from '../server/training.js' */
/** @import { Links } from './links.js' */

/** @typedef {RankWaits & {compute: number | null}} Rank */

/**
 * @typedef {object} Finding
 * @property {Rank[]} ranks those with matched collectives, by descending `caused`
 * @property {Rank[]} stragglers
 * @property {number} medianCompute
 * @property {number} matched how many collectives, counted on each rank
 * @property {number} unmatched
 */

const MAX_NAMED = 3;
const MAX_ROWS = 100;
const NAMES = new Intl.ListFormat('en');

/**
 * @param {RankWaits[]} waits
 * @param {RankTimes[]} times
 * @returns {Finding}
 */
export function weighEvidence(waits, times) {
  /** @type {Map<string, number>} */
  const computes = new Map();
  for (const { sourceId, compute } of times) {
    computes.set(sourceId, (computes.get(sourceId) ?? 0) + compute);
  }
  const medianCompute = median([...computes.values()]);
  const ranks = waits
    .filter(({ matched }) => matched)
    .map((rank) => {
      const compute = medianCompute ? (computes.get(rank.sourceId) ?? null) : null;
      return { ...rank, compute };
    });
  return {
    ranks,
    stragglers: findStragglers(ranks, median(times.map(({ span }) => span))),
    medianCompute,
    matched: sum(waits.map(({ matched }) => matched)),
    unmatched: sum(waits.map(({ unmatched }) => unmatched)),
  };
}

/**
 * @param {Finding} finding
 * @param {object} background
 * @param {CollectiveTotal[]} background.collectives
 * @param {{size: number, present: number}} background.job
 * @param {boolean} background.hasGpu
 * @param {Links} links
 */
export function stragglerContent(finding, { collectives, job, hasGpu }, links) {
  const { ranks, stragglers, matched, unmatched } = finding;
  const reasons = [...new Set(collectives.flatMap(({ reasons }) => reasons))].join('; ');
  const which = matched
    ? `${grouped(unmatched)} of ${grouped(matched + unmatched)} collectives could not`
    : 'No collective could';
  const [latest] = ranks;
  const caveats = [
    stragglers.length &&
      latest.waited > stragglers[0].waited &&
      !stragglers.includes(latest) &&
      `${latest.rank} caused more waiting, but was itself kept waiting for ${amount(latest.waited, 'ns')}.`,
    unmatched && `${which} be matched across ranks (${reasons}).`,
    job.present < job.size &&
      `This trace has ${grouped(job.present)} of the job’s ${counted(job.size, 'rank')}. ` +
        'A straggler among the missing ones cannot be seen.',
  ];
  const [title, explanation] = headline(finding);
  const text = div(
    stragglers.length ? 'finding named' : 'finding',
    element('h4', {}, title),
    explanation ? hint(explanation) : null,
    stragglers.length > 0 && evidence(stragglers[0], finding, hasGpu, links),
    ...caveats.map((caveat) => (caveat ? hint(caveat) : null)),
  );
  const late = ranks.filter(({ caused }) => caused);
  const hasMoreToTell = late.length > (stragglers.length ? 1 : 0);
  return div('straggler', text, hasMoreToTell && waitingTable(late, links));
}

/** @param {Finding} finding */
function headline({ ranks, stragglers, unmatched }) {
  const names = stragglers.slice(0, MAX_NAMED).map(({ rank }) => rank);
  if (stragglers.length > MAX_NAMED) names.push(`${stragglers.length - MAX_NAMED} more`);
  if (names.length > 1)
    return [`${NAMES.format(names)} hold the others up`, `Most of all ${names[0]}:`];
  if (names.length) return [`${names[0]} is the straggler`];
  if (!ranks.length) return [unmatched ? 'The ranks cannot be compared' : 'No collectives'];
  const [{ rank, caused, worstCaused }] = ranks;
  const isOnce = worstCaused > caused / 2;
  const explanation = !caused
    ? 'The matched collectives took equally long on all ranks.'
    : `The most waiting, ${amount(caused, 'ns')} in all, was for ${rank}. ` +
      (isOnce
        ? 'Most of that was in a single collective.'
        : 'That is too little, or too close to that for other ranks, to single it out.');
  return ['No rank stands out', explanation];
}

/**
 * @param {Rank} rank
 * @param {Finding} finding
 * @param {boolean} hasGpu
 * @param {Links} links
 */
function evidence(rank, { medianCompute }, hasGpu, links) {
  const { caused, arrivedLast, matched, compute } = rank;
  const href = worstLink(rank, links);
  /** @type {(figure: string, meaning: string, title: string) => HTMLElement} */
  const item = (figure, meaning, title) =>
    element('li', { title }, anchor(href, figure), hint(meaning));
  const what = hasGpu ? 'of compute' : 'in aten:: operators';
  return element(
    'ul',
    { 'aria-label': 'Evidence' },
    item(amount(caused, 'ns'), 'of waiting caused in all other ranks', exactDuration(caused)),
    item(
      `${grouped(arrivedLast)} of ${grouped(matched)}`,
      'matched collectives in which it came last',
      '',
    ),
    compute !== null &&
      item(
        `${compute < medianCompute ? '−' : '+'}${share(compute - medianCompute, medianCompute)}`,
        `${amount(compute, 'ns')} ${what}, against a median of ${amount(medianCompute, 'ns')}`,
        `${exactDuration(compute)} against ${exactDuration(medianCompute)}`,
      ),
  );
}

/**
 * @param {Rank[]} ranks
 * @param {Links} links
 */
function waitingTable(ranks, links) {
  const all = sum(ranks.map(({ caused }) => caused));
  const rows = ranks.slice(0, MAX_ROWS).map((rank) => ({ ...rank, href: worstLink(rank, links) }));
  /** @type {import('../widgets/grid.js').Column<Rank>[]} */
  const columns = [
    textColumn('Rank', 'minmax(90px, 1fr)', ({ rank }) => rank),
    shareColumn('Made others wait', ({ caused }) => caused, all),
    {
      title: 'Came last',
      width: '120px',
      isNumeric: true,
      cell: ({ arrivedLast, matched }) => `${grouped(arrivedLast)} of ${grouped(matched)}`,
    },
    timeColumn('Waited', ({ waited }) => waited),
  ];
  return linkedGrid('Waiting caused', columns, rows).element;
}

/**
 * Selects the collective to which a rank came latest. What made it late lies before that.
 * @param {Rank} rank one that caused waiting
 * @param {Links} links
 */
function worstLink({ worst, worstCaused }, links) {
  const before = Math.round((2 * worstCaused) / (worst.compared - 1));
  const period = { ts: worst.ts - BigInt(before), dur: worst.dur + before };
  return links.timeline(period, { slice: worst.id });
}
