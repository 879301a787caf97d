// The SQL view: an editor, and the running and cancelling of its query.
import { navigate, readAddress } from '../lib/address.js';
import { div, element, failure, fill, hint, notice } from '../lib/dom.js';
import { counted, grouped, messageOf } from '../lib/format.js';
import { LatestRequest } from '../lib/timing.js';
import { curlCommand, shellWord } from '../server/curl.js';
import { runQuery } from '../server/query.js';
import { readSchema } from '../server/schema.js';
import { button } from '../widgets/controls.js';
import { copy } from '../widgets/dialog.js';
import { download } from '../widgets/download.js';
import { icon } from '../widgets/icons.js';
import { menuButton } from '../widgets/menu.js';
import { Pane } from '../widgets/pane.js';
import { Editor } from './editor.js';
import { examplesFor } from './examples.js';
import { pastQueries, rememberQuery } from './history.js';
import { resultGrid } from './results.js';
import { sidebar } from './sidebar.js';

export class SqlView {
  #editor = new Editor(() => this.#submit(this.#editor.text));
  #cancel = button('Cancel', () => this.#stop(), { hidden: '' });
  #status = element('p', { class: 'hint', role: 'status' });
  #output = div(
    'pane output',
    notice('Run a query', hint('Ctrl+Enter runs it. Ctrl+Space completes a name.')),
  );
  /** @type {string | null} The query in the address at the last update. */
  #sql = null;
  #path;
  #traceId;
  #queries;

  /** @param {import('../shell/workspace.js').TraceContext} context */
  constructor(context) {
    this.#traceId = context.trace.id;
    this.#path = `traces/${this.#traceId}/query`;
    this.#queries = new LatestRequest(context.closed);
    const workbench = div('workbench', this.#editor.element, this.#toolbar(), this.#output);
    this.element = div('view sql', this.#sidebar(context), workbench);
  }

  update() {
    const sql = readAddress().get('sql');
    if (sql === null || sql === this.#sql) return;
    this.#sql = this.#editor.text = sql;
    this.#run(sql);
  }

  /** @param {import('../shell/workspace.js').TraceContext} context */
  #sidebar(context) {
    const editor = this.#editor;
    const pane = new Pane('sidebar', context.closed);
    pane.load(
      'schema',
      (signal) => readSchema(this.#traceId, signal),
      (schema) => {
        const examples = examplesFor(context, schema.torchFeatures);
        editor.tables = schema.tables;
        editor.text ||= examples[0].sql;
        return sidebar(examples, schema, {
          run: (sql) => this.#submit(sql),
          insert: (name) => editor.insert(name),
        });
      },
    );
    return pane.element;
  }

  #toolbar() {
    const editor = this.#editor;
    const history = () => {
      const items = pastQueries().map((sql) => ({ label: sql, action: () => this.#submit(sql) }));
      return items.length ? items : ['No queries yet'];
    };
    const saveCsv = () =>
      download(this.#path, { format: 'csv', sql: editor.text }, { name: 'query.csv' });
    const copyCommand = () => {
      // Unlike --data-binary, this does not take a leading @ for a file name.
      const options = `--data-raw ${shellWord(editor.text)}`;
      copy(curlCommand(options, this.#path, { format: 'csv' }), 'Command');
    };
    return div(
      'toolbar',
      button([icon('run'), 'Run'], () => this.#submit(editor.text), {
        class: 'primary',
        title: 'Ctrl+Enter',
      }),
      this.#cancel,
      menuButton(['History'], history),
      this.#status,
      button([icon('download'), 'CSV'], saveCsv, { title: 'Download all rows' }),
      button([icon('copy'), 'Copy as curl'], copyCommand),
    );
  }

  /** @param {string} sql runs even if it is the same as the last query */
  #submit(sql) {
    this.#sql = null;
    rememberQuery(sql);
    navigate({ sql });
  }

  #stop() {
    this.#queries.cancel();
    this.#finish('Cancelled.');
  }

  /** @param {string} sql */
  async #run(sql) {
    const signal = this.#queries.begin();
    this.#cancel.hidden = false;
    this.#output.ariaBusy = 'true';
    this.#status.textContent = 'Running…';
    const began = performance.now();
    try {
      const result = await runQuery(this.#traceId, sql, signal);
      signal.throwIfAborted();
      this.#finish(
        outcome(result, performance.now() - began),
        result.error ? failure(result.error.message) : null,
        result.columns.length ? resultGrid(sql, result) : notice('The statement has no result'),
      );
    } catch (error) {
      if (!signal.aborted) this.#finish('Failed.', failure(messageOf(error)));
    }
  }

  /**
   * @param {string} status
   * @param {import('../lib/dom.js').Child[]} output
   */
  #finish(status, ...output) {
    this.#cancel.hidden = true;
    this.#status.textContent = status;
    fill(this.#output, ...output).ariaBusy = 'false';
  }
}

/**
 * @param {import('../server/query.js').QueryResult} result
 * @param {number} milliseconds
 */
function outcome({ rows, isCut, error }, milliseconds) {
  const size = counted(rows.length, 'row');
  if (error) return `Failed after ${size}.`;
  if (isCut) return `The first ${size}. CSV has them all.`;
  return `${size} in ${grouped(Math.round(milliseconds))} ms`;
}
