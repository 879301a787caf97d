// A trace's state and contents in a few plain words.
import { element, hint, notice } from '../lib/dom.js';
import { capitalized, counted, grouped, percent, shortTime } from '../lib/format.js';
import { boundsOf } from '../server/traces.js';
import { button } from '../widgets/controls.js';
import { openDialog } from '../widgets/dialog.js';
import { icon } from '../widgets/icons.js';

/** @import { Trace } from '../server/traces.js' */

const EVICTION =
  'To make room, the server dropped its own copy of this trace. ' +
  'It will read the file again, so opening it takes as long as an import.';

/** @param {Trace} trace */
export function describeState(trace) {
  switch (trace.state) {
    case 'queued':
      return 'Waiting to be imported';
    case 'importing':
      return `Importing, ${percent(trace.progress)}`;
    case 'failed':
      return `Import failed: ${trace.error?.message ?? 'no reason was recorded'}`;
    case 'ready':
      return trace.ranks ? describeRanks(trace.ranks) : describeContents(trace);
  }
}

/** @param {NonNullable<Trace['ranks']>} ranks */
function describeRanks({ count, world_size: size, first_step: first, last_step: last }) {
  const ranks = size ? `${grouped(count)} of ${counted(size, 'rank')}` : counted(count, 'rank');
  if (first === null) return ranks;
  return first === last ? `${ranks}, step ${first}` : `${ranks}, steps ${first}–${last}`;
}

/** @param {Trace} trace */
function describeContents({ counts, metrics, run, rank }) {
  const { slices = 0, sources = 1 } = counts ?? {};
  // counts.samples counts a sample once for each metric, so showing it would mislead.
  const contents =
    slices || !metrics.length
      ? counted(slices, 'slice')
      : metrics.map(({ name }) => name).join(', ');
  if (run) return `Rank ${rank}, ${contents}`;
  return sources > 1 ? `${contents} from ${sources} files` : contents;
}

/** @param {Trace} trace */
export function lengthOf(trace) {
  const { first, last } = boundsOf(trace);
  return last - first;
}

/** @param {Trace} trace */
export function describeLength(trace) {
  return trace.start === null ? '' : shortTime(lengthOf(trace));
}

/** @param {Trace} trace */
export function importProgress({ progress }) {
  return element('progress', { 'aria-label': 'Import progress', value: String(progress) });
}

/**
 * A button that lists what the import repaired or dropped, or false if there are no warnings.
 * @param {Trace} trace
 */
export function warningsButton({ warnings }) {
  const show = () => openDialog('What the import repaired or dropped', warningList(warnings));
  const content = [icon('warning'), counted(warnings.length, 'warning')];
  return warnings.length > 0 && button(content, show, { class: 'badge' });
}

/** @param {Trace['warnings']} warnings */
export function warningList(warnings) {
  const items = warnings.map(({ message, count, first_offset: offset }) => {
    const where = offset === null ? '' : `, first at byte ${grouped(offset)}`;
    const times = hint(counted(count, 'time'), where);
    return element('li', {}, element('p', {}, capitalized(message)), times);
  });
  return element('ul', { class: 'warnings' }, ...items);
}

/**
 * A button that explains why an evicted trace is slow to open, or false if it is not evicted. A run
 * gets none, since it is normal for its merge to be made on demand.
 * @param {Trace} trace
 */
export function evictedButton({ evicted, ranks }) {
  const explain = () => openDialog('This trace was evicted', hint(EVICTION));
  return evicted && !ranks && button('evicted', explain, { class: 'badge calm', title: EVICTION });
}

/** @param {Trace} trace an evicted one that is being opened */
export function rebuildingNotice({ name }) {
  return notice(`Importing ${name} again…`, hint(EVICTION));
}
