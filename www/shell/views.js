// The views of a trace: which of them it has, and which it opens on.
import { memoryQuestions } from '../memory/questions.js';

/** @import { Trace } from '../server/traces.js' */
/** @import { Opened } from './workspace.js' */

/** @typedef {import('../widgets/lazy.js').Part} View */

/**
 * @typedef {object} ViewKind
 * @property {string} name in the address
 * @property {string} title
 * @property {() => Promise<new (opened: Opened) => View>} load its code, which only those who open it wait for
 * @property {(trace: Trace) => boolean} suits
 */

/** @param {Trace} trace */
const hasMetrics = (trace) => trace.metrics.length > 0;

/** @type {ViewKind[]} */
export const VIEWS = [
  {
    name: 'timeline',
    title: 'Timeline',
    load: async () => (await import('../timeline/view.js')).TimelineView,
    suits: ({ start }) => start !== null,
  },
  {
    name: 'flame',
    title: 'Flame graph',
    load: async () => (await import('../flame/view.js')).FlameView,
    suits: hasMetrics,
  },
  {
    name: 'functions',
    title: 'Functions',
    load: async () => (await import('../functions/view.js')).FunctionsView,
    suits: hasMetrics,
  },
  {
    name: 'memory',
    title: 'Memory',
    load: async () => (await import('../memory/view.js')).MemoryView,
    suits: (trace) => memoryQuestions(trace).length > 0,
  },
  {
    name: 'sql',
    title: 'SQL',
    load: async () => (await import('../sql/view.js')).SqlView,
    suits: () => true,
  },
];

/**
 * The names of views, the most fitting first.
 * @param {Opened} opened
 */
export function preferredViews({ trace, contents, selection }) {
  return [
    !contents.hasStacks && 'functions',
    selection.query().has('base') && 'flame',
    trace.metrics[0]?.unit === 'bytes' && 'memory',
    trace.metrics[0]?.name === 'duration' && 'timeline',
    'flame',
    'timeline',
    'sql',
  ];
}
