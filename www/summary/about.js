// What the file is, and what its import had to repair.
import { definitions, div, element } from '../lib/dom.js';
import { amount, counted, grouped, shortDate } from '../lib/format.js';
import { describeLength, warningList } from '../library/describe.js';
import { section } from './section.js';

/** @import { TraceContext } from '../shell/workspace.js' */

/** @param {TraceContext} context */
export function traceHeader({ trace, contents: { ranks } }) {
  const { format, counts, metrics, upload, recorded } = trace;
  const { sources = 1, threads = 0, slices = 0 } = counts ?? {};
  const kind = slices ? 'Trace' : 'Profile';
  const parts = ranks.length === sources ? 'rank' : 'file';
  const facts = {
    Format: format,
    Recorded: shortDate(recorded),
    Length: describeLength(trace),
    Size: upload && amount(upload.size, 'bytes'),
    Rank: ranks.length === 1 && ranks[0],
    Threads: threads && grouped(threads),
    Slices: slices && grouped(slices),
    Metrics: metrics.map(({ name }) => name).join(', '),
  };
  const known = Object.entries(facts).flatMap(([term, value]) =>
    value ? [definitions([[term, value]])] : [],
  );
  const title = sources > 1 ? `${kind} of ${counted(sources, parts)}` : `${kind} summary`;
  return element('header', {}, element('h2', {}, title), div('facts', ...known));
}

/** @param {TraceContext} context */
export function warningsSection({ trace: { warnings } }) {
  const heading = { title: 'Warnings', remark: 'What the import repaired or dropped' };
  return warnings.length > 0 && section(heading, warningList(warnings));
}
