// The page's frame: the sidebar, and which trace or notice the main area shows.
import { deleteTrace } from './server/client.js';
import { amendAddress, readAddress, traceLink } from './lib/address.js';
import { button, element, failure, fill, hint, iconButton } from './lib/dom.js';
import { messageOf } from './lib/format.js';
import { Catalog, isPending } from './library/catalog.js';
import { emptyNotice, importNotice, notice } from './library/notices.js';
import { TraceList } from './library/trace-list.js';
import { Uploads } from './library/uploads.js';
import { Workspace } from './workspace.js';

/** @import { Trace } from './server/client.js' */

const catalog = new Catalog(render);
const traceList = new TraceList(remove);
const uploads = new Uploads((trace) => {
  catalog.add(trace);
  location.hash = traceLink(trace.id);
});
const main = element('main');
const connection = failure();
const welcome = emptyNotice(() => uploads.pick());
/** @type {Workspace | null} */
let workspace = null;
/** @type {Set<string>} Traces being deleted, of which nothing more may be asked. */
const leaving = new Set();

function render() {
  connection.hidden = !catalog.error;
  connection.textContent = catalog.error && `${catalog.error} Trying again…`;
  if (!catalog.traces) return show(notice(catalog.error ?? 'Loading…'));

  const traces = catalog.traces.filter((trace) => !leaving.has(trace.id));
  let id = readAddress().get('trace');
  if ((!id || id === 'latest') && traces.length) {
    id = traces[0].id;
    amendAddress({ trace: id });
  }
  traceList.show(traces, id);
  const trace = traces.find((trace) => trace.id === id);
  document.title = trace ? `${trace.name} – traced` : 'traced';

  if (!traces.length) show(welcome);
  else if (!trace) show(notice('No such trace', hint('It may have been deleted.')));
  else if (trace.state !== 'ready') show(importNotice(trace));
  else if (workspace?.trace.id !== id) {
    const opened = new Workspace(trace);
    show(opened.element);
    workspace = opened;
  }
}

/** @param {HTMLElement} content */
function show(content) {
  workspace?.close();
  workspace = null;
  if (main.firstChild !== content) fill(main, content);
}

/** @param {Trace} trace */
async function remove(trace) {
  const question = isPending(trace) ? 'Cancel the import of' : 'Delete';
  if (trace.state !== 'failed' && !confirm(`${question} ${trace.name}?`)) return;
  leaving.add(trace.id);
  if (readAddress().get('trace') === trace.id) history.replaceState(null, '', '#');
  render();
  try {
    await deleteTrace(trace.id);
    catalog.forget(trace.id);
  } catch (error) {
    alert(`${trace.name} was not deleted. ${messageOf(error)}`);
  }
  leaving.delete(trace.id);
  render();
}

function buildSidebar() {
  const toggle = iconButton('☰', 'Show or hide the traces', () => {
    toggle.ariaExpanded = String(!sidebar.classList.toggle('folded'));
  });
  toggle.ariaExpanded = 'true';
  const logo = element('img', { src: 'favicon.svg', alt: '' });
  const add = button('Add traces…', () => uploads.pick(), { title: 'Or drop files anywhere' });
  const sidebar = element(
    'nav',
    { class: 'sidebar' },
    element('header', {}, element('h1', {}, logo, 'traced'), toggle),
    add,
    connection,
    element('div', { class: 'lists' }, uploads.element, traceList.element),
  );
  return sidebar;
}

document.body.append(buildSidebar(), main);
addEventListener('hashchange', () => {
  const before = workspace;
  render();
  if (workspace === before) workspace?.followAddress();
});
render();
catalog.refresh();
