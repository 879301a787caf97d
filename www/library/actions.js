// Renaming, tagging, deleting, merging and comparing stored traces.
import { linkTo } from '../lib/address.js';
import { failure, hint } from '../lib/dom.js';
import { clipped, counted, messageOf } from '../lib/format.js';
import { changeTrace, deleteTrace, isPending, mergeTraces } from '../server/traces.js';
import { ask, openDialog, textField } from '../widgets/dialog.js';

/** @import { Trace } from '../server/traces.js' */
/** @import { Catalog } from './catalog.js' */

const MAX_SUGGESTION_LENGTH = 120;

/**
 * @param {Catalog} catalog
 * @param {Trace} trace
 */
export async function rename(catalog, trace) {
  const field = textField('Name', trace.name);
  if (!(await ask('Rename', 'Rename', field))) return;
  await attempt(`${trace.name} was not renamed`, async () => {
    catalog.put(await changeTrace(trace.id, { name: field.value }));
  });
}

/**
 * @param {Catalog} catalog
 * @param {Trace} trace
 */
export async function editTags(catalog, trace) {
  const field = textField('Tags', trace.tags.map((tag) => `${tag} `).join(''));
  field.required = false;
  const help = hint('Put spaces or commas between tags.');
  /** @type {HTMLElement | null} */
  let problem = null;
  const askForTags = () => {
    const answer = ask(`Tags of ${trace.name}`, 'Save', field, help, problem);
    // Typing adds a tag, and does not replace them all.
    field.selectionStart = field.value.length;
    return answer;
  };
  // The server validates the tags. If it refuses them, the dialog reopens with its message.
  while (await askForTags()) {
    try {
      const tags = [...new Set(field.value.match(/[^ ,]+/g))];
      return catalog.put(await changeTrace(trace.id, { tags }));
    } catch (error) {
      problem = failure(messageOf(error));
    }
  }
}

/**
 * @param {Catalog} catalog
 * @param {Trace[]} traces
 */
export async function remove(catalog, traces) {
  const [first] = traces;
  const what = traces.length > 1 ? `${traces.length} traces` : first.name;
  const verb = traces.every(isPending) ? 'Stop importing' : 'Delete';
  const isHarmless = traces.every(({ state }) => state === 'failed');
  const fileCount = traces.reduce((sum, { ranks }) => sum + (ranks?.count ?? 0), 0);
  const files = fileCount > 0 && `This deletes the traces of ${counted(fileCount, 'rank')}. `;
  const warning = hint(files, 'This cannot be undone.');
  if (!isHarmless && !(await ask(`${verb} ${what}?`, verb, warning))) return;
  await attempt(`Could not delete ${what}`, async () => {
    for (const { id } of traces) {
      await deleteTrace(id);
      catalog.forget(id);
    }
  });
}

/**
 * @param {Catalog} catalog
 * @param {Trace[]} traces oldest first
 */
export async function merge(catalog, traces) {
  const names = traces.map(({ name }) => name);
  const field = textField('Name', clipped(names.join(' + '), MAX_SUGGESTION_LENGTH));
  const help = hint('The merge is a new trace, and these stay as they are.');
  if (!(await ask(`Merge ${traces.length} traces`, 'Merge', field, help))) return;
  await attempt('The traces were not merged', async () => {
    const merged = await mergeTraces(
      traces.map(({ id }) => id),
      field.value,
    );
    catalog.put(merged);
    location.hash = linkTo({ trace: merged.id });
  });
}

/** @param {Trace[]} traces the older, which is the base, and the newer */
export function compare([base, trace]) {
  const shared = trace.metrics.find(({ name }) =>
    base.metrics.some((other) => other.name === name),
  );
  if (!shared) {
    openDialog('These cannot be compared', failure('They have no metric in common.'));
    return;
  }
  location.hash = linkTo({ trace: trace.id, base: base.id, metric: shared.name });
}

/**
 * @param {string} title for a failure
 * @param {() => Promise<void>} action
 */
async function attempt(title, action) {
  try {
    await action();
  } catch (error) {
    openDialog(title, failure(messageOf(error)));
  }
}
