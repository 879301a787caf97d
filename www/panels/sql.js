// The SQL panel: an editor, and the running and cancelling of its query.
import { runQuery } from '../server/query.js';
import { button, element, failure, fill, hint } from '../lib/dom.js';
import { counted, grouped, messageOf } from '../lib/format.js';
import { resultGrid } from './result-grid.js';
import { EXAMPLES } from './sql-examples.js';

// Many columns leave room for fewer rows, or laying out the grid would freeze the page.
const MOST_CELLS = 30_000;

// Outlives the panel, so that one query can be tried on several traces.
let draft = Object.values(EXAMPLES)[0];

export class SqlPanel {
  #editor = element('textarea', { 'aria-label': 'SQL query', spellcheck: 'false' });
  #cancel = button('Cancel', () => this.#query.abort(), { disabled: '' });
  #status = element(
    'p',
    { class: 'hint', role: 'status' },
    'Ctrl+Enter or ⌘+Enter runs the query.',
  );
  #output = element('div', { class: 'output', tabindex: '0' });
  #query = new AbortController();
  #traceId;

  /**
   * @param {string} traceId
   * @param {AbortSignal} closed
   */
  constructor(traceId, closed) {
    this.#traceId = traceId;
    closed.addEventListener('abort', () => this.#query.abort());
    this.#editor.value = draft;
    this.#editor.addEventListener('input', () => (draft = this.#editor.value));
    this.#editor.addEventListener('keydown', (event) => {
      if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.#run();
    });
    const run = button('Run', () => this.#run(), { class: 'primary' });
    const actions = element('div', { class: 'actions' }, run, this.#cancel, this.#examples());
    this.element = element(
      'div',
      { class: 'sql' },
      this.#editor,
      this.#output,
      actions,
      this.#status,
    );
  }

  #examples() {
    const options = Object.entries(EXAMPLES).map(([title, sql]) => new Option(title, sql));
    const menu = element('select', { 'aria-label': 'Examples' }, new Option('Examples', ''));
    menu.append(...options);
    menu.addEventListener('change', () => {
      if (menu.value) this.#editor.value = draft = menu.value;
    });
    this.#editor.addEventListener('input', () => (menu.value = ''));
    return menu;
  }

  async #run() {
    this.#query.abort();
    const query = (this.#query = new AbortController());
    this.#cancel.disabled = false;
    this.#output.ariaBusy = 'true';
    this.#status.textContent = 'Running…';
    const began = performance.now();
    try {
      const result = await runQuery(this.#traceId, this.#editor.value, query.signal);
      query.signal.throwIfAborted();
      this.#showResult(result, performance.now() - began);
    } catch (error) {
      if (query !== this.#query) return;
      this.#status.textContent = query.signal.aborted ? 'Cancelled.' : 'Failed.';
      fill(this.#output, !query.signal.aborted && failure(messageOf(error)));
    }
    this.#cancel.disabled = true;
    this.#output.ariaBusy = 'false';
  }

  /**
   * @param {import('../server/query.js').QueryResult} result
   * @param {number} milliseconds
   */
  #showResult({ columns, rows, isCut, error }, milliseconds) {
    const shown = rows.slice(0, Math.ceil(MOST_CELLS / (columns.length || 1)));
    const size = counted(shown.length, 'row');
    if (error) this.#status.textContent = `Failed after ${counted(rows.length, 'row')}.`;
    else if (isCut || shown.length < rows.length) {
      this.#status.textContent = `Stopped after the first ${size}; there are more.`;
    } else this.#status.textContent = `${size} in ${grouped(Math.round(milliseconds))} ms`;
    fill(
      this.#output,
      error ? failure(error.message) : null,
      columns.length ? resultGrid(columns, shown) : hint('The statement has no result.'),
    );
    this.#output.scrollTo(0, 0);
  }
}
