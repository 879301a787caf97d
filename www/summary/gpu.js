// The tables of kernels, collectives and idle gaps.
import { element, span } from '../lib/dom.js';
import { amount, shortTime, shownName } from '../lib/format.js';
import { sum } from '../lib/numbers.js';
import { boundsOf } from '../server/traces.js';
import { anchor } from './links.js';
import { deviceLabeller } from './ranks.js';
import { countColumn, linkedGrid, shareColumn, textColumn, timeColumn } from './table.js';

/** @import { CollectiveTotal, GAPS, KERNELS } from '../server/training.js' */
/** @import { Column } from '../widgets/grid.js' */
/** @import { SummaryContext } from './view.js' */

/** @typedef {ReturnType<typeof KERNELS.parse>} Kernel */
/** @typedef {ReturnType<typeof GAPS.parse>} Gap */

const NAME_WIDTH = 'minmax(120px, 1fr)';

/**
 * @param {SummaryContext} context
 * @param {Kernel[]} kernels
 */
export function kernelsContent({ links }, kernels) {
  /** @type {Column<Kernel>[]} */
  const columns = [
    textColumn('Kernel', NAME_WIDTH, ({ name }) => name),
    textColumn('Kind', '130px', ({ kind }) => kind),
    countColumn('Count', ({ count }) => count),
    timeColumn('Longest', ({ longest }) => longest.dur),
    shareColumn('Total', ({ dur }) => dur, kernels[0].allDur),
  ];
  const rows = kernels.map((kernel) => ({ ...kernel, href: links.slice(kernel.longest) }));
  return linkedGrid('Kernels', columns, rows).element;
}

/**
 * @param {SummaryContext} context
 * @param {CollectiveTotal[]} collectives
 */
export function collectivesContent({ links }, collectives) {
  const all = sum(collectives.map(({ dur }) => dur));
  /** @type {Column<CollectiveTotal>[]} */
  const columns = [
    textColumn('Collective', NAME_WIDTH, ({ name }) => name),
    {
      title: 'Mean size',
      width: '100px',
      isNumeric: true,
      cell: ({ bytes }) => (bytes === null ? span('hint', '–') : amount(bytes, 'bytes')),
    },
    timeColumn('Waited', ({ waited }) => waited),
    countColumn('Count', ({ count }) => count),
    timeColumn('Longest', ({ longest }) => longest.dur),
    shareColumn('Total', ({ dur }) => dur, all),
  ];
  const rows = collectives.map((it) => ({ ...it, href: links.slice(it.longest) }));
  return linkedGrid('Collectives', columns, rows).element;
}

/**
 * @param {SummaryContext} context
 * @param {Gap[]} gaps
 */
export function gapsContent({ trace, links }, gaps) {
  const { first } = boundsOf(trace);
  /** @param {Gap} gap */
  const host = (gap) => {
    if (!gap.hostId) return span('hint', '–');
    const name = shownName(gap.hostName);
    return anchor(
      links.timeline(gap, { slice: gap.hostId }),
      element('span', { title: name }, name),
    );
  };
  /** @type {Column<Gap>[]} */
  const columns = [
    textColumn('Rank', 'minmax(100px, 220px)', deviceLabeller(gaps)),
    { title: 'At', width: '92px', isNumeric: true, cell: ({ ts }) => shortTime(ts - first) },
    timeColumn('Idle', ({ dur }) => dur),
    timeColumn('Until launch', ({ untilLaunch }) => untilLaunch),
    textColumn('The next work', '210px', causeOf),
    { title: 'On the host', width: NAME_WIDTH, cell: host },
  ];
  const rows = gaps.map((gap) => ({ ...gap, href: links.timeline(gap, { slice: gap.nextId }) }));
  return linkedGrid('Idle gaps', columns, rows).element;
}

/** @param {Gap} gap */
function causeOf({ cause, dur, untilLaunch }) {
  if (!cause) return 'Has no recorded launch';
  if (cause === 'queued') return 'Waited on the device';
  // A launch early in a long gap explains little of it.
  return (untilLaunch ?? 0) < dur / 2 ? 'Mostly waited on the device' : 'Was launched late';
}
