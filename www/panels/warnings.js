// The panel that lists what an import repaired or dropped.
import { element, hint } from '../lib/dom.js';
import { counted, grouped } from '../lib/format.js';

/** @param {import('../server/client.js').Trace} trace */
export function warningsPanel(trace) {
  const items = trace.warnings.map(({ message, count, first_offset: offset }) => {
    const where = offset === null ? '' : `, first at byte ${grouped(offset)}`;
    return element('li', {}, element('p', {}, message), hint(counted(count, 'time'), where));
  });
  return element('ul', { class: 'warnings' }, ...items);
}
