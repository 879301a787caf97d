// The page's entry point. Shows the library, the trends, a trace or a notice, as the address says.
import { onAddressChange, LIBRARY_LINK, readAddress, recordInAddress } from './lib/address.js';
import { display, div, element, failure, hint, notice } from './lib/dom.js';
import { ignoreStrayDoubleClicks } from './lib/double-clicks.js';
import { keepFocus } from './lib/focus.js';
import { startTheme } from './lib/theme.js';
import { Catalog } from './library/catalog.js';
import { describeState, importProgress } from './library/describe.js';
import { RunMerge } from './library/run-merge.js';
import { Uploads } from './library/uploads.js';
import { onSessionChange } from './server/session.js';
import { Header } from './shell/header.js';
import { offerSignIn } from './shell/sign-in.js';
import { Workspace } from './shell/workspace.js';
import { Lazy } from './widgets/lazy.js';

/** @import { Trace } from './server/traces.js' */

const catalog = new Catalog(render);
const uploads = new Uploads(catalog);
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
const loading = div('loading', 'Loading…');
const main = element('main', {}, loading);
/** @type {Workspace | null} */
let workspace = null;
/** @type {RunMerge | null} */
let runMerge = null;
/** The id of the trace that is open, and its version if it is a run. */
let opened = '';

function render() {
  connection.hidden = !catalog.error;
  connection.textContent = catalog.error && `${catalog.error} Trying again…`;
  if (!catalog.traces) return;
  completeAddress(catalog.traces);
  const isTrends = readAddress().get('view') === 'trends';
  const id = isTrends ? null : readAddress().get('trace');
  const isLookingUp = id && catalog.needsLookup();
  const trace = isLookingUp ? undefined : catalog.find(id);
  open(trace?.state === 'ready' ? trace : undefined);
  header.show(trace, workspace?.controls);
  if (runMerge) return display(main, runMerge.element);
  if (isLookingUp) return display(main, loading);
  if (id && catalog.traces.length) return display(main, workspace?.element ?? unreadyNotice(trace));
  const view = isTrends ? trends : library;
  display(main, view.element);
  view.update();
}

/**
 * A run is merged first, and is opened anew when its files change, so that no view mixes figures
 * from two merges.
 * @param {Trace | undefined} trace one that is ready
 */
function open(trace) {
  const version = trace ? `${trace.id} ${trace.ranks?.version}` : '';
  const isMerged = runMerge?.isDone && version === opened;
  if (runMerge && (runMerge.isDone || runMerge.run.id !== trace?.id)) {
    runMerge.close();
    runMerge = null;
    opened = '';
  }
  if (runMerge || version === opened) return;
  opened = version;
  workspace?.close();
  runMerge = trace?.ranks && trace.evicted && !isMerged ? new RunMerge(trace, catalog) : null;
  workspace = trace && !runMerge ? new Workspace(trace, catalog) : null;
}

/**
 * Fills in what the address leaves out. `latest` means the newest trace, as in the API. No trace at
 * all means the newest that has not failed, or else the library.
 * @param {Trace[]} traces
 */
function completeAddress(traces) {
  const address = readAddress();
  if (['library', 'trends'].includes(address.get('view') ?? '')) return;
  if (traces.length && address.get('trace') === 'latest') recordInAddress({ trace: traces[0].id });
  if (traces.length && !address.has('trace')) {
    const usable = traces.find(({ state }) => state !== 'failed');
    recordInAddress(usable ? { trace: usable.id } : { view: 'library' });
  }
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
keepFocus(main);
ignoreStrayDoubleClicks();
document.body.append(header.element, connection, main, uploads.element);
onAddressChange(() => {
  render();
  if (catalog.needsLookup()) catalog.refresh();
  workspace?.update();
});
onSessionChange(render);
offerSignIn();
catalog.refresh();
