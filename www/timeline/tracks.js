// Combines the server's tracks, the sampled threads and the memory curves into one list.
import { counted } from '../lib/format.js';
import { hasCurve } from '../memory/modes.js';
import { hasMetric } from '../server/traces.js';

/** @import { Owner, TrackList } from '../server/timeline.js' */

/**
 * @typedef {object} Track
 * @property {string} key for the address and for caches
 * @property {'slices' | 'counters' | 'samples' | 'memory'} route the API route for its events
 * @property {string} id the track id, thread id or heap name that the route takes
 * @property {string} title
 * @property {string} remark
 * @property {{key: string, title: string}} group such as its process
 * @property {number} rows 0 for a curve
 * @property {string | null} continues the key of the track that it overflows from
 * @property {string | null} thread what the `thread` option would match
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
 * @param {import('../shell/workspace.js').TraceContext} context
 * @param {TrackList} list
 * @returns {Track[]} in display order
 */
export function gatherTracks(context, { tracks, sampled_threads: sampled }) {
  const isMerge = (context.trace.counts?.sources ?? 0) > 1;
  const titles = sourceTitles(isMerge ? [...tracks, ...sampled] : []);
  /** @type {Track[]} */
  const events = tracks
    .filter((track) => track.event_count > 0)
    .map((track) => {
      const { id, kind, name, tid, event_count: count, overflow_of: continues } = track;
      const isCounter = kind === 'counter';
      return {
        key: trackKey(id),
        route: isCounter ? 'counters' : 'slices',
        id: String(id),
        title: withId(name, UNNAMED[kind], kind === 'thread' ? tid : null),
        remark: counted(count, isCounter ? 'value' : 'slice'),
        group: processOf(track, titles),
        rows: isCounter ? 0 : track.max_depth + 1,
        continues: continues === null ? null : trackKey(continues),
        thread: kind === 'thread' ? name || tid : null,
      };
    });
  /** @type {Track[]} */
  const charts = sampled.map((thread) => ({
    key: samplesKey(thread.thread_id),
    route: 'samples',
    id: String(thread.thread_id),
    title: `${withId(thread.name, UNNAMED.thread, thread.tid)} · samples`,
    remark: 'Sampled stacks in time order',
    group: processOf(thread, titles),
    rows: thread.max_depth + 1,
    continues: null,
    thread: thread.name || thread.tid,
  }));
  return byGroup([...memoryTracks(context), ...events, ...charts]);
}

/**
 * @param {import('../shell/workspace.js').TraceContext} context
 * @returns {Track[]}
 */
function memoryTracks({ trace, contents: { heaps } }) {
  if (!hasCurve(trace)) return [];
  const hasFrees = hasMetric(trace, 'live_bytes');
  const isByHeap = hasFrees && heaps.length > 0 && heaps.length <= MAX_HEAPS;
  const what = hasFrees ? 'Live' : 'Allocated so far';
  return (isByHeap ? heaps : ['']).map((heap, index) => ({
    key: `m${index}`,
    route: 'memory',
    id: heap,
    title: heap || 'All heaps',
    remark: `${what}, in bytes`,
    group: { key: 'memory', title: `Memory · ${what.toLowerCase()}` },
    rows: 0,
    continues: null,
    thread: null,
  }));
}

/** @param {Track[]} tracks */
function byGroup(tracks) {
  /** @type {Map<string, Track[]>} */
  const groups = new Map(tracks.map(({ group }) => [group.key, []]));
  for (const track of tracks) groups.get(track.group.key)?.push(track);
  return [...groups.values()].flat();
}

/**
 * What to call each source, by id: its label, or else its name, or both if the label is shared.
 * @param {Owner[]} owners
 */
function sourceTitles(owners) {
  const sources = [...new Map(owners.map((owner) => [owner.source_id, owner])).values()];
  const uses = new Map();
  for (const { source_label: label } of sources) uses.set(label, (uses.get(label) ?? 0) + 1);
  return new Map(
    sources.map(({ source_id: id, source_label: label, source_name: name }) => [
      id,
      label && uses.get(label) > 1 ? `${label} (${name})` : (label ?? name),
    ]),
  );
}

/**
 * @param {Owner} owner
 * @param {ReturnType<typeof sourceTitles>} titles
 */
function processOf(owner, titles) {
  const isGlobal = owner.process_id === null;
  const parts = [
    titles.get(owner.source_id),
    isGlobal ? 'Global' : withId(owner.process_name, 'Process', owner.pid),
    owner.process_labels,
  ];
  const key = isGlobal ? `g${owner.source_id}` : `p${owner.process_id}`;
  return { key, title: parts.filter(Boolean).join(' · ') };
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
