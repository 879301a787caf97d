// Where each rank's time went, and how long the steps took.
import { div, hint } from '../lib/dom.js';
import { counted, grouped } from '../lib/format.js';
import { sum } from '../lib/numbers.js';
import { trackKey } from '../timeline/tracks.js';
import { Bars } from './bars.js';

/** @import { RankTimes, STEPS } from '../server/training.js' */
/** @import { SummaryContext } from './view.js' */

const GPU_PARTS = [
  { title: 'Compute only', color: '--compute' },
  { title: 'Overlap', color: '--overlap' },
  { title: 'Communication only', color: '--communication' },
  { title: 'Exposed memory', color: '--memory' },
  { title: 'Idle', color: '--idle' },
];
const CPU_PARTS = [
  { title: 'Waiting', color: '--communication' },
  { title: 'Exchanging', color: '--overlap' },
  { title: 'Not matched', color: '--idle' },
];

/**
 * @param {SummaryContext} context
 * @param {RankTimes[]} ranks
 * @param {boolean} hasGpu
 * @param {Promise<string | undefined>} straggler the id of its source, once that is known
 */
export function ranksContent({ trace, links, closed }, ranks, hasGpu, straggler) {
  const labelOf = deviceLabeller(ranks);
  const rows = ranks.map((rank) => ({
    label: labelOf(rank),
    href: links.timeline(
      { ts: rank.ts, dur: rank.span },
      { track: trackKey(Number(rank.trackId)) },
    ),
    values: [...rank.parts, sum(rank.parts)],
    lengths: rank.parts,
  }));
  const figures = hasGpu ? [...GPU_PARTS, { title: 'Span' }] : [...CPU_PARTS, { title: 'Total' }];
  const bars = new Bars('Rank', figures, rows, closed);
  straggler.then((id) => {
    const row = rows[ranks.findIndex(({ sourceId }) => sourceId === id)];
    if (row) bars.select(row);
  });
  const absent = (trace.counts?.sources ?? 0) - new Set(ranks.map((it) => it.sourceId)).size;
  const lack = hasGpu ? 'GPU work' : 'collectives';
  const remark = absent > 0 && hint(`Not shown: ${counted(absent, 'file')} without ${lack}.`);
  return div('', bars.element, remark);
}

/**
 * Names a device by its rank, and also by its number if any rank has several.
 * @param {{rank: string, device: string}[]} devices may repeat
 * @returns {(device: {rank: string, device: string}) => string}
 */
export function deviceLabeller(devices) {
  const last = new Map(devices.map(({ rank, device }) => [rank, device]));
  const hasSeveral = devices.some(({ rank, device }) => last.get(rank) !== device);
  return ({ rank, device }) => (hasSeveral ? `${rank} · GPU ${device}` : rank);
}

/**
 * @param {SummaryContext} context
 * @param {ReturnType<typeof STEPS.parse>[]} steps
 */
export function stepsContent({ links, closed }, steps) {
  const isSingle = steps.every(({ ranks }) => ranks === 1);
  const rows = steps.map(({ step, ranks, fastest, median, slowest, slowestRank }) => ({
    label: `step ${step}`,
    href: links.slice(slowest),
    values: isSingle ? [median] : [fastest, median, slowest.dur],
    lengths: isSingle ? [median] : [median, slowest.dur - median],
    remark: fastest < slowest.dur ? `slowest of ${grouped(ranks)}: ${slowestRank}` : '',
  }));
  const figures = isSingle
    ? [{ title: 'Time', color: '--step' }]
    : [
        { title: 'Fastest' },
        { title: 'Median', color: '--step' },
        { title: 'Slowest', color: '--step-spread' },
      ];
  return new Bars('Step', figures, rows, closed).element;
}
