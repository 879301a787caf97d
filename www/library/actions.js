// Renaming, tagging, merging and comparing stored traces.
import { linkTo, readAddress } from '../lib/address.js';
import { failure, hint } from '../lib/dom.js';
import { capitalized, clipped, messageOf } from '../lib/format.js';
import { changeTrace, mergeTraces } from '../server/traces.js';
import { ask, openDialog, textField } from '../widgets/dialog.js';

/** @import { Child } from '../lib/dom.js' */
/** @import { Trace } from '../server/traces.js' */
/** @import { Catalog } from './catalog.js' */

const MAX_SUGGESTION_LENGTH = 120;

/**
 * @param {Catalog} catalog
 * @param {Trace} trace
 */
export function rename(catalog, trace) {
  const field = textField('Name', trace.name);
  return askUntilDone(
    (problem) => ask('Rename', 'Rename', field, problem),
    async () => catalog.put(await changeTrace(trace.id, { name: field.value })),
  );
}

/**
 * Sends only what the user has changed, so that tags which others add or remove meanwhile stay so.
 * @param {Catalog} catalog
 * @param {Trace} trace
 */
export function editTags(catalog, { id, name, tags: shown }) {
  const field = textField('Tags', shown.map((tag) => `${tag} `).join(''));
  field.required = false;
  const help = hint('Put spaces or commas between tags.');
  return askUntilDone(
    (problem) => {
      const answer = ask(`Tags of ${name}`, 'Save', field, help, problem);
      // Typing adds a tag, and does not replace them all.
      field.selectionStart = field.value.length;
      return answer;
    },
    async () => {
      const typed = field.value.split(/[ ,]/).filter(Boolean);
      const added = typed.filter((tag) => !shown.includes(tag));
      const removed = shown.filter((tag) => !typed.includes(tag));
      catalog.put(await changeTrace(id, { add_tags: added, remove_tags: removed }));
    },
  );
}

/**
 * Resolves to whether the merge has begun.
 * @param {Catalog} catalog
 * @param {Trace[]} traces oldest first
 */
export function merge(catalog, traces) {
  const names = traces.map(({ name }) => name);
  const ids = traces.map(({ id }) => id);
  const field = textField('Name', clipped(names.join(' + '), MAX_SUGGESTION_LENGTH));
  const help = hint('The merge is a new trace, and these stay as they are.');
  return askUntilDone(
    (problem) => ask(`Merge ${traces.length} traces`, 'Merge', field, help, problem),
    async () => {
      const merged = await mergeTraces(ids, field.value);
      catalog.put(merged);
      // The reply may be slow, and the user elsewhere by then.
      if (readAddress().get('view') === 'library') location.hash = linkTo({ trace: merged.id });
    },
  );
}

/**
 * Returns whether the comparison opens.
 * @param {Trace[]} traces the older, which is the base, and the newer
 */
export function compare([base, trace]) {
  const shared = trace.metrics.find(({ name }) =>
    base.metrics.some((other) => other.name === name),
  );
  if (shared) location.hash = linkTo({ trace: trace.id, base: base.id, metric: shared.name });
  else openDialog('These cannot be compared', failure('They have no metric in common.'));
  return Boolean(shared);
}

/**
 * The server validates names and tags. If it refuses, the dialog reopens with its message, so that
 * nothing typed is lost. Resolves to false if the user cancels.
 * @param {(problem: Child) => Promise<boolean>} showDialog
 * @param {() => Promise<void>} action
 */
async function askUntilDone(showDialog, action) {
  /** @type {Child} */
  let problem = null;
  while (await showDialog(problem)) {
    try {
      await action();
      return true;
    } catch (error) {
      problem = failure(capitalized(messageOf(error)));
    }
  }
  return false;
}
