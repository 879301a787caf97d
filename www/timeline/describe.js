// The tooltip text for whatever is under the pointer.
import { amount, counted, grouped, shortTime, shownName } from '../lib/format.js';

/** @import { Box, Point } from './tiles.js' */

/**
 * @param {import('./picking.js').Hit} hit
 * @returns {string[] | null}
 */
export function describeHit({
  lane: { title, track, cutRows = 0 },
  isTitle,
  isPin,
  isCut,
  box,
  point,
}) {
  if (box) return describeBox(box);
  if (!track) return null;
  if (isCut) return [counted(cutRows, 'more row'), `Click to scroll to them in ${title}`];
  if (isPin) return ['Pin to the top, or unpin'];
  if (point && track.route === 'memory') return [title, amount(point.value ?? 0, 'bytes')];
  if (point) return [title, describePoint(point)];
  if (!isTitle) return null;
  return [
    title,
    track.remark + (track.continues ? ', overlapping those above' : ''),
    track.group.title,
  ];
}

/** @param {Box} box */
function describeBox({ id, name, dur, count, unfinished }) {
  const time = shortTime(BigInt(dur));
  const noun = id === undefined ? 'frame' : 'slice';
  if (count > 1) return [`${counted(count, noun)} in ${time}`, `Longest: ${shownName(name)}`];
  if (id === undefined) return [shownName(name), `About ${time}, by samples`];
  if (unfinished) return [shownName(name), `At least ${time}: it never ends`];
  return [shownName(name), dur === '0' ? 'Instant' : time];
}

/** @param {Point} point */
function describePoint({ count = 1, ...point }) {
  const [value, min, max] = [point.value, point.min, point.max].map((number) =>
    number === null ? 'not finite' : grouped(number),
  );
  return count > 1
    ? `${value}, the last of ${counted(count, 'value')} from ${min} to ${max}`
    : value;
}
