// The modes of the memory view, and which of them a trace supports.
import { hasMetric } from '../server/traces.js';

/** @import { Trace } from '../server/traces.js' */
/** @typedef {import('../selection/selection.js').Measure & {name: string, title: string}} MemoryMode */

/**
 * The modes whose metrics the trace has. The list may be empty.
 * @param {Trace} trace
 * @returns {MemoryMode[]}
 */
export function memoryModes(trace) {
  /** @type {MemoryMode[]} */
  const all = [
    { name: 'allocated', title: 'Allocated', metric: 'alloc_bytes' },
    { name: 'allocated', title: 'Allocated', metric: 'alloc_space' },
    { name: 'peak', title: 'Live at the peak', metric: 'live_bytes', at: 'peak' },
    { name: 'live', title: 'Not freed', metric: 'live_bytes' },
    { name: 'in-use', title: 'In use', metric: 'inuse_space' },
  ];
  const modes = all.filter(
    ({ metric, at }) => hasMetric(trace, metric) && (!at || hasCurve(trace)),
  );
  return modes.filter(({ name }, index) => name !== modes[index - 1]?.name);
}

/** @param {Trace} trace */
export function hasCurve(trace) {
  return trace.start !== null && Boolean(trace.counts?.allocations);
}
