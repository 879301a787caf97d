// What fills the main area while there is no trace to show.
import { TRACES_URL } from '../server/client.js';
import { button, element, failure, hint } from '../lib/dom.js';
import { describeTrace } from './describe.js';

/** @import { Trace } from '../server/client.js' */

/**
 * @param {string} title
 * @param {import('../lib/dom.js').Child[]} children
 */
export function notice(title, ...children) {
  return element('section', { class: 'notice' }, element('h2', {}, title), ...children);
}

/** @param {() => void} pickFiles */
export function emptyNotice(pickFiles) {
  const url = new URL(TRACES_URL, location.href);
  return notice(
    'No traces yet',
    hint('Drop a Chrome or PyTorch trace anywhere on this page. It may be compressed.'),
    button('Choose files…', pickFiles, { class: 'primary' }),
    hint('Or send one from a shell:'),
    element('pre', {}, `curl -T trace.json.gz -X POST '${url}?name=my-trace'`),
  );
}

/** @param {Trace} trace one that is not ready */
export function importNotice(trace) {
  if (trace.state === 'failed') return notice(trace.name, failure(describeTrace(trace)));
  const progress = element('progress', { 'aria-label': 'Import progress' });
  progress.value = trace.progress;
  return notice(trace.name, progress, hint(describeTrace(trace)));
}
