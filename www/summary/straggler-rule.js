// Decides whether any ranks stand out from chance. Some rank always comes last, so the one that
// caused most waiting is not yet a straggler. docs/page.md states the rule for users.
import { median } from '../lib/numbers.js';

/**
 * @typedef {object} Evidence Times are nanoseconds.
 * @property {number} matched how many of its collectives
 * @property {number} arrivedLast in how many of those
 * @property {number} waited in those
 * @property {number} caused what the others waited for it
 * @property {number} worstCaused the largest part of `caused` from one collective
 * @property {number | null} compute
 */

// How many times as much waiting a straggler causes as any rank that is not one.
const MIN_CONTRAST = 3;
// The fraction of the recording by which it delays a typical rank. Far less will do if it came last
// more often than luck explains.
const MIN_DELAY = 0.1;
const MIN_PERSISTENT_DELAY = 0.01;
const MAX_LUCK = 0.01;
// The fraction of the recording by which one straggler may have waited longer than another.
const MAX_EXTRA_WAIT = 0.05;
// A rank computes clearly longer if it is above the median by this fraction, and by this many
// median deviations.
const MIN_EXTRA_COMPUTE = 0.1;
const MIN_DEVIATIONS = 10;

/**
 * Several ranks may be named, since those of a slow host take turns at coming last.
 * @template {Evidence} Rank
 * @param {Rank[]} ranks those with matched collectives, by descending `caused`
 * @param {number} span the length of a typical rank's recording
 */
export function findStragglers(ranks, span) {
  const usualCompute = highestUsual(ranks.flatMap(({ compute }) => compute ?? []));
  /**
   * One late arrival proves nothing, as when profilers start at different times, unless the rank
   * also computed clearly longer.
   * @param {Rank} rank
   */
  const telling = ({ caused, worstCaused, compute }) =>
    (compute ?? 0) > usualCompute ? caused : caused - worstCaused;

  for (let count = Math.floor(ranks.length / 2); count > 0; count--) {
    const least = telling(ranks[count - 1]);
    if (!least || least < MIN_CONTRAST * ranks[count].caused) continue;
    const typicalWait = median(ranks.slice(count).map(({ waited }) => waited));
    const stragglers = ranks.slice(0, count).filter((rank) => {
      const delay = ((typicalWait - rank.waited) * telling(rank)) / rank.caused;
      const isPersistent = luck(rank, ranks.length) <= MAX_LUCK;
      return delay >= (isPersistent ? MIN_PERSISTENT_DELAY : MIN_DELAY) * span;
    });
    if (stragglers.length) return withoutHeldUp(stragglers, span);
  }
  return [];
}

/**
 * A rank that waits for the straggler in one process group comes late to the next, through no fault
 * of its own.
 * @template {Evidence} Rank
 * @param {Rank[]} ranks
 * @param {number} span
 */
function withoutHeldUp(ranks, span) {
  const least = Math.min(...ranks.map(({ waited }) => waited));
  return ranks.filter(({ waited }) => waited - least <= MAX_EXTRA_WAIT * span);
}

/** @param {number[]} computes */
function highestUsual(computes) {
  const typical = median(computes);
  const deviation = median(computes.map((compute) => Math.abs(compute - typical)));
  return typical + Math.max(MIN_EXTRA_COMPUTE * typical, MIN_DEVIATIONS * deviation);
}

/**
 * Chernoff's bound on the probability that one of `count` equal ranks comes last this often.
 * @param {Evidence} rank
 * @param {number} count
 */
function luck({ arrivedLast, matched }, count) {
  const [seen, fair] = [arrivedLast / matched, 1 / count];
  if (seen <= fair) return 1;
  const ratio = (fair / seen) ** seen * ((1 - fair) / (1 - seen)) ** (1 - seen);
  return count * ratio ** matched;
}
