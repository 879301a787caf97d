// What the file is, and what its import had to repair.
import { definitions, div, element } from '../lib/dom.js';
import { amount, grouped } from '../lib/format.js';
import { describeLength, warningList } from '../library/describe.js';
import { section } from './section.js';

/** @import { Trace } from '../server/traces.js' */

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** @param {Trace} trace */
export function traceHeader(trace) {
  const { name, format, counts, metrics, upload, recorded, tags } = trace;
  /** @param {string} what */
  const count = (what, least = 1) => (counts?.[what] ?? 0) >= least && grouped(counts?.[what] ?? 0);
  const facts = {
    Format: format,
    Recorded: recorded && DATE.format(new Date(recorded)),
    Length: describeLength(trace),
    Size: upload && amount(upload.size, 'bytes'),
    Files: count('sources', 2),
    Threads: count('threads'),
    Slices: count('slices'),
    Metrics: metrics.map(({ name }) => name).join(', '),
    Tags: tags.join(', '),
  };
  const known = Object.entries(facts).flatMap(([term, value]) =>
    value ? [definitions([[term, value]])] : [],
  );
  return element('header', {}, element('h2', {}, name), div('facts', ...known));
}

/** @param {Trace} trace */
export function warningsSection({ warnings }) {
  const heading = { title: 'Warnings', remark: 'What the import repaired or dropped' };
  return warnings.length > 0 && section(heading, warningList(warnings));
}
