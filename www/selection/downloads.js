// The menus that save the selection, or the upload, as a file.
import { readAddress } from '../lib/address.js';
import { amount } from '../lib/format.js';
import { originalPath } from '../server/traces.js';
import { download } from '../widgets/download.js';
import { FILTER_KEYS } from './selection.js';

const FORMATS = [
  { format: 'chrome', label: 'Chrome trace', detail: 'For Perfetto' },
  { format: 'speedscope', label: 'speedscope', detail: 'JSON' },
  { format: 'pprof', label: 'pprof', detail: 'For go tool pprof' },
  { format: 'folded', label: 'Folded stacks', detail: 'Text' },
  { format: 'flamegraph', label: 'Stacks for flamegraph.pl', detail: 'Text' },
  { format: 'svg', label: 'Flame graph', detail: 'SVG' },
  { format: 'sqlite', label: 'SQLite database', detail: 'Plain tables' },
];

/**
 * @param {import('../shell/workspace.js').TraceContext} context
 * @returns {import('../widgets/menu.js').MenuItem[]}
 */
export function downloadMenu({ trace, selection, contents }) {
  const isFiltered = FILTER_KEYS.some((key) => readAddress().has(key));
  const formats = FORMATS.filter(({ format }) => contents.hasStacks || format === 'sqlite');
  return [
    isFiltered ? 'The selection, as' : 'The whole trace, as',
    ...formats.map(({ format, label, detail }) => {
      // Only the SVG can show a comparison, or benefits from being inverted.
      const ofPicture = { invert: readAddress().get('invert') };
      const changes = format === 'svg' ? ofPicture : { base: null, normalize: null };
      const query = selection.query({ format, ...changes });
      return { label, detail, action: () => download(`traces/${trace.id}/export`, query) };
    }),
  ];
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
