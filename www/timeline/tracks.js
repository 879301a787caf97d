// Describes the server's tracks, the sampled threads and the memory curves in one form.
import { counted } from '../lib/format.js';
import { hasCurve } from '../memory/modes.js';
import { hasMetric } from '../server/traces.js';

/** @import { Owner, TrackPage } from '../server/timeline.js' */
/** @import { TraceContext } from '../shell/workspace.js' */

/**
 * @typedef {object} Group Tracks under one heading, such as those of a process.
 * @property {string} key
 * @property {string} title
 * @property {string | null} [source] what its source is called, in a merge
 * @property {number} start the position of its first track
 * @property {number} end the position after its last
 */

/**
 * @typedef {object} Track
 * @property {string} key for the address and for caches
 * @property {'slices' | 'counters' | 'samples' | 'memory'} route the API route for its events
 * @property {string} id the track id, thread id or heap name that the route takes
 * @property {string} title
 * @property {string} remark
 * @property {Group} group
 * @property {number | null} position in the list, or null if the search for tracks leaves it out.
 *   Memory curves come before the server's list, so theirs are negative
 * @property {boolean} [isEmpty] it takes a position, but is not shown
 * @property {number} rows 0 for a curve
 * @property {string | null} continues the key of the track that it overflows from
 * @property {number | null} thread the id of the thread whose stacks it shows
 */

const MAX_HEAPS = 16;
const UNNAMED = {
  thread: 'Thread',
  async: 'Async events',
  counter: 'Counter',
  process: 'Process events',
  global: 'Global events',
};

/** @param {number} id */
export const trackKey = (id) => `t${id}`;
/** @param {number | null} [threadId] */
export const samplesKey = (threadId) => `s${threadId}`;

/**
 * The ids among some keys, as the server takes them. The keys may be anything from the address.
 * @param {string[]} keys
 */
export function idsOfKeys(keys) {
  const [track, thread] = [/^t(\d{1,10})$/, /^s(\d{1,10})$/].map((pattern) =>
    keys.flatMap((key) => pattern.exec(key)?.[1] ?? []).join(','),
  );
  return { track, thread };
}

/**
 * @param {TraceContext} context
 * @param {TrackPage} page
 * @returns {Track[]}
 */
export function tracksOfPage(context, { tracks, sampled_threads: sampled }) {
  /** @type {Track[]} */
  const events = tracks.map((track) => {
    const { id, kind, name, tid, event_count: count, overflow_of: continues } = track;
    const isCounter = kind === 'counter';
    return {
      key: trackKey(id),
      route: isCounter ? 'counters' : 'slices',
      id: String(id),
      title: withId(name, UNNAMED[kind], kind === 'thread' ? tid : null),
      remark: counted(count, isCounter ? 'value' : 'slice'),
      group: groupOf(context, track),
      position: track.position,
      isEmpty: !count,
      rows: isCounter ? 0 : track.max_depth + 1,
      continues: continues === null ? null : trackKey(continues),
      thread: kind === 'thread' ? track.thread_id : null,
    };
  });
  /** @type {Track[]} */
  const charts = sampled.map((thread) => ({
    key: samplesKey(thread.thread_id),
    route: 'samples',
    id: String(thread.thread_id),
    title: `${withId(thread.name, UNNAMED.thread, thread.tid)} · samples`,
    remark: 'Sampled stacks in time order',
    group: groupOf(context, thread),
    position: thread.position,
    rows: thread.max_depth + 1,
    continues: null,
    thread: thread.thread_id,
  }));
  return [...events, ...charts];
}

/**
 * @param {TraceContext} context
 * @param {string} search
 * @returns {Track[]}
 */
export function memoryTracks({ trace, contents: { heaps } }, search) {
  if (!hasCurve(trace)) return [];
  const hasFrees = hasMetric(trace, 'live_bytes');
  const isByHeap = hasFrees && heaps.length > 0 && heaps.length <= MAX_HEAPS;
  const what = hasFrees ? 'Live' : 'Allocated so far';
  const curves = isByHeap ? heaps : [''];
  const title = `Memory · ${what.toLowerCase()}`;
  const matches = curves.filter((heap) =>
    `${title} ${heap}`.toLowerCase().includes(search.toLowerCase()),
  );
  const start = -matches.length;
  return curves.map((heap, index) => ({
    key: `m${index}`,
    route: 'memory',
    id: heap,
    title: heap || 'All heaps',
    remark: `${what}, in bytes`,
    group: { key: 'memory', title, start, end: 0 },
    position: matches.includes(heap) ? start + matches.indexOf(heap) : null,
    rows: 0,
    continues: null,
    thread: null,
  }));
}

/**
 * What to call a source: its label, or else its name, or both if the label is shared.
 * @param {TraceContext} context
 * @param {Owner} owner
 */
function sourceTitle({ contents }, { source_label: label, source_name: name }) {
  return label && contents.sharedLabels.includes(label) ? `${label} (${name})` : (label ?? name);
}

/**
 * @param {TraceContext} context
 * @param {Owner} owner
 * @returns {Group}
 */
function groupOf(context, owner) {
  const isMerge = (context.trace.counts?.sources ?? 0) > 1;
  const isGlobal = owner.process_id === null;
  const source = isMerge ? sourceTitle(context, owner) : null;
  const parts = [
    source,
    isGlobal ? 'Global' : withId(owner.process_name, 'Process', owner.pid),
    owner.process_labels,
  ];
  const key = isGlobal ? `g${owner.source_id}` : `p${owner.process_id}`;
  const title = parts.filter(Boolean).join(' · ');
  return { key, title, source, start: owner.group_start, end: owner.group_end };
}

/**
 * @param {string | null} name
 * @param {string} standIn for a missing name
 * @param {string | null} id
 */
function withId(name, standIn, id) {
  if (id === null) return name || standIn;
  if (!name) return `${standIn} ${id}`;
  // PyTorch already puts the id in the name, so do not repeat it.
  return ` ${name} `.includes(` ${id} `) ? name : `${name} (${id})`;
}
