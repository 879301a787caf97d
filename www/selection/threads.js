// Selects one thread, whatever others share its name or tid.
import { failure } from '../lib/dom.js';
import { messageOf } from '../lib/format.js';
import { exactPattern, identityText } from '../lib/patterns.js';
import { textRows } from '../server/query.js';
import { openDialog } from '../widgets/dialog.js';

/** @import { TraceContext } from '../shell/workspace.js' */

/**
 * @param {TraceContext} context
 * @param {number} threadId
 */
export async function showThreadGraph(context, threadId) {
  try {
    context.selection.change({ view: 'flame', ...(await threadOptions(context, threadId)) });
  } catch (error) {
    if (!context.closed.aborted) openDialog('The thread did not load', failure(messageOf(error)));
  }
}

/**
 * Gives only as much as tells the thread from the others of its source. Ids differ from run to run,
 * so they would match nothing in the base of a comparison.
 * @param {TraceContext} context
 * @param {number} threadId
 * @returns {Promise<import('../lib/address.js').Changes>}
 */
async function threadOptions({ trace, contents, closed }, threadId) {
  const sql = `WITH known AS (
      SELECT t.id, coalesce(nullif(t.name, ''), tid, '') || '' AS name,
        coalesce(tid, '') || '' AS tid, coalesce(pid, '') || '' AS pid, p.source_id
      FROM threads t JOIN processes p ON p.id = t.process_id)
    SELECT own.name, own.tid, own.pid, s.name, s.label, count(*), sum(other.tid = own.tid),
      sum(other.tid = own.tid AND other.pid = own.pid)
    FROM known own JOIN known other USING (source_id, name) JOIN sources s ON s.id = source_id
    WHERE own.id = ${threadId}`;
  const [[name, tid, pid, source, label, ...counts]] = await textRows(trace.id, sql, closed);
  const fields = Object.entries({ name, tid, pid, id: String(threadId) });
  const needed = fields.slice(0, counts.indexOf('1') + 1 || fields.length);
  const isMerge = (trace.counts?.sources ?? 0) > 1;
  const hasOwnLabel = isMerge && !contents.sharedLabels.includes(label);
  const rank = (hasOwnLabel && /^rank (\d+)$/.exec(label)?.[1]) || null;
  return {
    thread: identityText(Object.fromEntries(needed)),
    rank,
    source: isMerge && !rank ? exactPattern(source) : null,
  };
}
