// The measure: which figure of each trace is plotted. It is stored in the address.
import { addressOfFunction, frameOf, functionInAddress } from '../functions/identity.js';
import { readAddress, withChanges } from '../lib/address.js';
import { capitalized } from '../lib/format.js';
import { fetchTopOfChosen } from '../server/published.js';
import { readTorchFeatures } from '../server/schema.js';
import { hasMetric } from '../server/traces.js';

/** @import { Frame } from '../server/analysis.js' */
/** @import { Trace } from '../server/traces.js' */

/**
 * @typedef {object} Measure
 * @property {string} kind a key of KINDS
 * @property {string} metric what is added up, and what two runs are compared by
 * @property {string | null} unit
 * @property {'peak' | null} at the moment at which live bytes are taken
 * @property {Frame | null} frame the function, for that kind
 * @property {'self' | 'total'} cost of the function
 * @property {string} sql the query, for that kind
 */

/** @type {Record<string, string>} */
export const KINDS = {
  total: 'Total',
  step: 'Step time',
  peak: 'Peak memory',
  function: 'Function',
  query: 'Query',
};

export const MEASURE_KEYS = [
  ...['plot', 'metric', 'at', 'cost', 'sql', 'unit'],
  ...Object.keys(addressOfFunction(null)),
];

const EXAMPLE_QUERY = 'SELECT count(*) FROM slices';

/**
 * The measure in the address. What that leaves out is chosen to suit the newest trace.
 * @param {Trace[]} traces the chosen ones, the most recently recorded first
 * @param {AbortSignal} signal
 * @returns {Promise<Measure>}
 */
export async function readMeasure(traces, signal) {
  const address = readAddress();
  const named = functionInAddress();
  let frame = named && frameOf(named);
  let kind = address.get('plot') ?? '';
  if (!Object.hasOwn(KINDS, kind)) {
    const ready = traces.find(({ state }) => state === 'ready');
    const isTraining = !address.has('metric') && ready && (await hasSteps(ready, signal));
    kind = isTraining ? 'step' : 'total';
  }
  const { name: metric, unit } = metricFor(kind, address, traces);
  const isAtPeak = kind === 'function' && metric === 'live_bytes' && address.get('at') === 'peak';
  const at = kind === 'peak' || isAtPeak ? 'peak' : null;
  const newest = traces.find((trace) => hasMetric(trace, metric));
  if (kind === 'function' && !frame && newest) {
    const [row] = (
      await fetchTopOfChosen(newest.id, withChanges({ metric, at, limit: '1' }), signal)
    ).rows;
    frame = row ?? null;
  }
  return {
    kind,
    metric,
    at,
    unit: kind === 'query' ? address.get('unit') || null : unit,
    frame: kind === 'function' ? frame : null,
    cost: address.get('cost') === 'total' ? 'total' : 'self',
    sql: address.get('sql') ?? EXAMPLE_QUERY,
  };
}

/**
 * @param {string} kind
 * @param {URLSearchParams} address
 * @param {Trace[]} traces
 * @returns {Trace['metrics'][number]}
 */
function metricFor(kind, address, traces) {
  if (kind === 'step') return { name: 'duration', unit: 'ns' };
  if (kind === 'peak') return { name: 'live_bytes', unit: 'bytes' };
  const metrics = traces.flatMap(({ metrics }) => metrics);
  const name = address.get('metric');
  if (name) return metrics.find((metric) => metric.name === name) ?? { name, unit: null };
  const ofUnit = kind === 'query' && metrics.find(({ unit }) => unit === address.get('unit'));
  return ofUnit || (metrics[0] ?? { name: 'duration', unit: 'ns' });
}

/**
 * @param {Trace} trace
 * @param {AbortSignal} signal
 */
async function hasSteps(trace, signal) {
  if (trace.step_count !== undefined) return trace.step_count > 0;
  if (!hasMetric(trace, 'duration')) return false;
  // A trace that cannot be read is reported with the others, when they are measured.
  const features = await readTorchFeatures(trace.id, signal).catch(() => null);
  return features?.includes('torch_steps');
}

/** @param {Measure} measure */
export function titleOf({ kind, metric, at, frame, cost }) {
  if (kind === 'total') return `Total ${metric}`;
  if (kind === 'step') return 'Median step time';
  if (kind === 'query') return 'The query’s value';
  if (kind === 'peak') return 'Peak memory';
  return `${capitalized(cost)} ${metric} of ${frame?.name}${at ? ' at the peak' : ''}`;
}
