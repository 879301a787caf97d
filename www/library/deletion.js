// Deleting traces: says what will go, and afterwards what did not.
import { element, failure, fill, hint, span } from '../lib/dom.js';
import { counted, grouped, messageOf, shortDate } from '../lib/format.js';
import { ApiError } from '../server/client.js';
import { deleteTrace, getTrace, isPending, listRunFiles } from '../server/traces.js';
import { askToDestroy, openDialog, toast } from '../widgets/dialog.js';
import { describeState } from './describe.js';

/** @import { Trace } from '../server/traces.js' */
/** @import { Catalog } from './catalog.js' */

const MAX_LISTED_FILES = 1000;

/**
 * Resolves to whether the user confirmed.
 * @param {Trace[]} traces
 */
export function confirmDeletion(traces) {
  const verb = traces.every(isPending) ? 'Stop importing' : 'Delete';
  const what = traces.length > 1 ? counted(traces.length, 'trace') : traces[0].name;
  const fileCount = traces.reduce((sum, { ranks }) => sum + (ranks?.count ?? 0), 0);
  const uploadCount = traces.filter(({ upload }) => upload).length;
  const warning = hint(
    fileCount > 0 && `This deletes the traces of ${counted(fileCount, 'rank')}. `,
    uploadCount > 0 && `The uploaded ${uploadCount > 1 ? 'files go' : 'file goes'} too. `,
    'This cannot be undone.',
  );
  return askToDestroy(`${verb} ${what}?`, verb, traceList(traces.map(describedItem)), warning);
}

/**
 * Deletes each trace, whatever happens to the others.
 * @param {Catalog} catalog
 * @param {Trace[]} traces
 */
export async function deleteTraces(catalog, traces) {
  const kept = [];
  let missing = 0;
  for (const trace of traces) {
    try {
      await deleteIfUnchanged(trace);
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'not_found')) {
        kept.push(item(trace, failure(messageOf(error))));
        continue;
      }
      missing++;
    }
    catalog.forget(trace.id);
  }
  const deleted = `Deleted ${counted(traces.length - kept.length - missing, 'trace')}.`;
  const report = missing ? `${deleted} ${grouped(missing)} had been deleted already.` : deleted;
  if (kept.length)
    openDialog(`Could not delete ${counted(kept.length, 'trace')}`, traceList(kept), hint(report));
  else toast(report);
}

/**
 * A run takes its files with it, so it stays if they are no longer those that the user saw.
 * @param {Trace} trace
 */
async function deleteIfUnchanged({ id, ranks }) {
  if (ranks && (await getTrace(id)).ranks?.version !== ranks.version)
    throw new Error('Its files changed after you were asked.');
  await deleteTrace(id);
}

/** @param {HTMLElement[]} items */
function traceList(items) {
  // The list may scroll, which the keyboard can do only in what it can focus.
  return element('ul', { class: 'trace-list', tabindex: '0', 'aria-label': 'Traces' }, ...items);
}

/**
 * @param {Trace} trace
 * @param {import('../lib/dom.js').Child[]} details
 */
function item({ name }, ...details) {
  return element('li', {}, span('name', name), ...details);
}

/**
 * Names may repeat, so the time and the contents follow.
 * @param {Trace} trace
 */
function describedItem(trace) {
  const details = hint(`Added ${shortDate(trace.created)}. ${describeState(trace)}`);
  return item(trace, details, trace.ranks && fileList(trace));
}

/** @param {Trace} run */
function fileList({ id }) {
  const list = element('ul', { class: 'files' });
  /** @param {string[]} lines */
  const show = (lines) => fill(list, ...lines.map((line) => element('li', {}, line)));
  listRunFiles(id).then(
    (files) => {
      const names = files.slice(0, MAX_LISTED_FILES).map(({ name }) => name);
      const others = files.length - names.length;
      show(others ? [...names, `and ${grouped(others)} more`] : names);
    },
    (error) => show([`Its files did not load. ${messageOf(error)}`]),
  );
  return show(['Loading its files…']);
}
