// The page's entry point. Shows the library, the trends, a trace or a notice, as the address says.
import {
  onAddressChange,
  LIBRARY_LINK,
  linkTo,
  readAddress,
  recordInAddress,
} from './lib/address.js';
import { display, div, element, failure, hint, notice } from './lib/dom.js';
import { startTheme } from './lib/theme.js';
import { Catalog } from './library/catalog.js';
import { describeState, importProgress } from './library/describe.js';
import { Uploads } from './library/uploads.js';
import { onSessionChange } from './server/session.js';
import { Header } from './shell/header.js';
import { offerSignIn } from './shell/sign-in.js';
import { Workspace } from './shell/workspace.js';
import { Lazy } from './widgets/lazy.js';

/** @import { Trace } from './server/traces.js' */

const catalog = new Catalog(render);
const uploads = new Uploads((trace, isAlone) => {
  if (isAlone) location.hash = linkTo({ trace: trace.id });
  else if (readAddress().get('view') !== 'library') location.hash = LIBRARY_LINK;
  catalog.put(trace);
});
const header = new Header(catalog, () => uploads.pick());
const pageLifetime = new AbortController().signal;
const library = new Lazy(
  pageLifetime,
  () => import('./library/view.js'),
  ({ LibraryView }) => new LibraryView(catalog, () => uploads.pick()),
);
const trends = new Lazy(
  pageLifetime,
  () => import('./trends/view.js'),
  ({ TrendsView }) => new TrendsView(catalog, pageLifetime),
);
const connection = element('p', { class: 'connection', role: 'alert', hidden: '' });
const main = element('main', {}, div('loading', 'Loading…'));
/** @type {Workspace | null} */
let workspace = null;

function render() {
  connection.hidden = !catalog.error;
  connection.textContent = catalog.error && `${catalog.error} Trying again…`;
  if (!catalog.traces) return;
  completeAddress(catalog.traces);
  const isTrends = readAddress().get('view') === 'trends';
  const id = isTrends ? null : readAddress().get('trace');
  const trace = catalog.traces.find((trace) => trace.id === id);
  if (workspace?.traceId !== trace?.id) {
    workspace?.close();
    workspace = trace?.state === 'ready' ? new Workspace(trace, catalog) : null;
  }
  header.show(trace, workspace?.controls);
  if (id && catalog.traces.length) return display(main, workspace?.element ?? unreadyNotice(trace));
  const view = isTrends ? trends : library;
  display(main, view.element);
  view.update();
}

/**
 * Fills in what the address leaves out. A missing trace, or `latest`, means the newest trace.
 * @param {Trace[]} traces
 */
function completeAddress([newest]) {
  const address = readAddress();
  if (['library', 'trends'].includes(address.get('view') ?? '')) return;
  if (newest && (address.get('trace') ?? 'latest') === 'latest')
    recordInAddress({ trace: newest.id });
  // With no view and no other option, `start` and `end` set the timeline's window.
  const keys = [...address.keys()].filter((key) => key !== 'trace');
  if (keys.length && keys.every((key) => ['start', 'end', 'slice'].includes(key))) {
    const window = { from: address.get('start'), to: address.get('end') };
    recordInAddress({ view: 'timeline', ...window, start: null, end: null });
  }
}

/** @param {Trace | undefined} trace */
function unreadyNotice(trace) {
  const back = element('a', { href: LIBRARY_LINK }, 'Go to the library');
  if (!trace) return notice('No such trace', hint('It may have been deleted.'), back);
  if (trace.state === 'failed') return notice(trace.name, failure(describeState(trace)), back);
  return notice(trace.name, importProgress(trace), hint(describeState(trace)));
}

startTheme();
document.body.append(header.element, connection, main, uploads.element);
onAddressChange(() => {
  render();
  workspace?.update();
});
onSessionChange(render);
offerSignIn();
catalog.refresh();
