// What a trace can tell about memory.
import { hasMetric } from '../server/traces.js';

/** @import { Trace } from '../server/traces.js' */
/** @typedef {{name: string, title: string, metric: string, at?: string}} Question */

/**
 * There may be none.
 * @param {Trace} trace
 * @returns {Question[]}
 */
export function memoryQuestions(trace) {
  const questions = [
    { name: 'allocated', title: 'Allocated', metric: 'alloc_bytes' },
    { name: 'allocated', title: 'Allocated', metric: 'alloc_space' },
    { name: 'peak', title: 'Live at the peak', metric: 'live_bytes', at: 'peak' },
    { name: 'live', title: 'Not freed', metric: 'live_bytes' },
    { name: 'in-use', title: 'In use', metric: 'inuse_space' },
  ].filter(({ metric, at }) => hasMetric(trace, metric) && (!at || hasCurve(trace)));
  return questions.filter(({ name }, index) => name !== questions[index - 1]?.name);
}

/** @param {Trace} trace */
export function hasCurve(trace) {
  return trace.start !== null && Boolean(trace.counts?.allocations);
}
