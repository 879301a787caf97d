// The menus that save the selection, or the upload, as a file.
import { readAddress, readInterval, valuesOf, withChanges } from '../lib/address.js';
import { hint } from '../lib/dom.js';
import { amount } from '../lib/format.js';
import { searchPattern } from '../lib/patterns.js';
import { fetchTop } from '../server/analysis.js';
import { originalPath } from '../server/traces.js';
import { openDialog } from '../widgets/dialog.js';
import { download } from '../widgets/download.js';
import { FILTER_KEYS, measureTitle } from './selection.js';

/** `compares` is set if the format can hold a comparison, and `estimates` if it can estimate stacks. */
const FORMATS = [
  { format: 'chrome', label: 'Chrome trace', detail: 'For Perfetto' },
  { format: 'speedscope', label: 'speedscope', detail: 'JSON' },
  { format: 'pprof', label: 'pprof', detail: 'For go tool pprof', compares: true },
  { format: 'folded', label: 'Folded stacks', detail: 'Text', compares: true },
  {
    format: 'flamegraph',
    label: 'Stacks for flamegraph.pl',
    detail: 'Text',
    compares: true,
    estimates: true,
  },
  { format: 'svg', label: 'Flame graph', detail: 'SVG', compares: true, estimates: true },
  { format: 'sqlite', label: 'SQLite database', detail: 'Plain tables' },
];

/**
 * @param {import('../shell/workspace.js').TraceContext} context
 * @returns {import('../widgets/menu.js').MenuItem[]}
 */
export function downloadMenu({ trace, selection, contents }) {
  const query = showsSelection() ? selection.query() : new URLSearchParams();
  const formats = FORMATS.filter(
    ({ format, estimates }) => contents.hasStacks || estimates || format === 'sqlite',
  );
  /**
   * @param {string} subject
   * @param {typeof FORMATS} members
   * @param {import('../lib/address.js').Changes} changes
   */
  const group = (subject, members, changes = {}) => {
    const measure = query.has('metric') ? ` (${measureTitle(selection.measure)})` : '';
    const commands = members.map(({ format, label, detail }) => {
      const picture = format === 'svg' && pictureOptions();
      const options = { format, refuse_empty: '1', ...changes, ...picture };
      const action = async () => {
        const isSaved = await download(`traces/${trace.id}/export`, withChanges(options, query));
        if (isSaved && format === 'chrome') await reportGaps(trace, withChanges(changes, query));
      };
      return { label, detail, action };
    });
    return commands.length ? [`${subject}${measure}, as`, ...commands] : [];
  };
  const subject = FILTER_KEYS.some((key) => query.has(key)) ? 'The selection' : 'The whole trace';
  const tables = {
    label: 'Parquet tables',
    detail: 'The whole trace, for pandas or DuckDB',
    action: () => download(`traces/${trace.id}/export`, { format: 'parquet' }),
  };
  if (!query.has('base')) return [...group(subject, formats), '', tables];
  const comparing = formats.filter(({ compares }) => compares);
  const others = formats.filter(({ compares }) => !compares);
  return [
    ...group('The comparison', comparing),
    ...group(`${subject} without the comparison`, others, { base: null, normalize: null }),
    '',
    tables,
  ];
}

/**
 * A Chrome trace has only slices, and a sample without a stack gives none.
 * @param {import('../server/traces.js').Trace} trace
 * @param {URLSearchParams} query the selection that was saved
 */
async function reportGaps({ id, counts }, query) {
  if (!counts?.samples) return;
  const top = await fetchTop(id, withChanges({ limit: '1' }, query)).catch(() => null);
  if (!top?.stackless) return;
  const { stackless, total, unit } = top;
  const lack = `${amount(stackless, unit)} of ${amount(total, unit)} has no stack`;
  const advice = 'The pprof, speedscope and folded formats hold all of it.';
  openDialog('The file has gaps', hint(`${lack}, and so no slice in a Chrome trace. ${advice}`));
}

/** Elsewhere the filters stay in the address, but neither apply nor show. */
function showsSelection() {
  const view = readAddress().get('view') ?? '';
  if (view === 'timeline') return readInterval('start', 'end') !== null;
  return ['flame', 'functions', 'memory'].includes(view);
}

/** How the flame graph view draws the selection, if it is on screen. */
function pictureOptions() {
  const address = readAddress();
  if (address.get('view') !== 'flame') return {};
  return { ...valuesOf(['invert', 'zoom']), search: searchPattern(address.get('search')) };
}

/** @type {typeof downloadMenu} */
export function originalMenu({ trace }) {
  if (!trace.upload) return [];
  const detail = amount(trace.upload.size, 'bytes');
  return [
    '',
    { label: 'The file as uploaded', detail, action: () => download(originalPath(trace)) },
  ];
}
