// The registry of views: which ones apply to a trace, and which one opens first.
import { readAddress } from '../lib/address.js';
import { memoryModes } from '../memory/modes.js';

/** @import { Trace } from '../server/traces.js' */
/** @import { TraceContext } from './workspace.js' */

/** @typedef {import('../widgets/lazy.js').Component} View */

/**
 * @typedef {object} ViewKind
 * @property {string} name in the address
 * @property {string} title
 * @property {() => Promise<new (context: TraceContext) => View>} load imports the view on first use
 * @property {(trace: Trace) => boolean} appliesTo
 */

/** @param {Trace} trace */
const hasMetrics = (trace) => trace.metrics.length > 0;

/** @type {ViewKind[]} */
export const VIEWS = [
  {
    name: 'timeline',
    title: 'Timeline',
    load: async () => (await import('../timeline/view.js')).TimelineView,
    appliesTo: ({ start }) => start !== null,
  },
  {
    name: 'flame',
    title: 'Flame graph',
    load: async () => (await import('../flame/view.js')).FlameView,
    appliesTo: hasMetrics,
  },
  {
    name: 'functions',
    title: 'Functions',
    load: async () => (await import('../functions/view.js')).FunctionsView,
    appliesTo: hasMetrics,
  },
  {
    name: 'memory',
    title: 'Memory',
    load: async () => (await import('../memory/view.js')).MemoryView,
    appliesTo: (trace) => memoryModes(trace).length > 0,
  },
  {
    name: 'sql',
    title: 'SQL',
    load: async () => (await import('../sql/view.js')).SqlView,
    appliesTo: () => true,
  },
  // A view's key is its place among the tabs, so new views go last.
  {
    name: 'summary',
    title: 'Summary',
    load: async () => (await import('../summary/view.js')).SummaryView,
    appliesTo: () => true,
  },
];

/**
 * The names of the views to try if the address names none, best first.
 * @param {TraceContext} context
 */
export function preferredViews({ trace, contents, selection }) {
  // Any other key, such as a filter or a slice, is meant for another view.
  const isPlainLink = [...readAddress().keys()].every((key) => key === 'trace');
  return [
    contents.ranks.length > 1 && isPlainLink && 'summary',
    !contents.hasStacks && 'functions',
    selection.query().has('base') && 'flame',
    trace.metrics[0]?.unit === 'bytes' && 'memory',
    trace.metrics[0]?.name === 'duration' && 'timeline',
    'flame',
    'timeline',
    'sql',
  ];
}
