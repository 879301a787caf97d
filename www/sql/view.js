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
import { pastQueries, readDrafts, rememberQuery } from './history.js';
import { Output } from './output.js';
import { sidebar } from './sidebar.js';

/** Proxies refuse URLs that are not much longer. */
const MAX_SQL_IN_URL = 6000;
const KEYS_HINT = 'Ctrl+Enter runs it. Ctrl+Space completes a name.';

export class SqlView {
  #run = button([icon('run'), 'Run'], () => this.#submit(this.#editor.text), {
    class: 'primary',
    title: 'Ctrl+Enter',
  });
  #cancel = button('Cancel', () => this.#stop(), { hidden: '' });
  #status = element('p', { class: 'hint', role: 'status' });
  #edited = element('p', { class: 'hint edited', hidden: '' }, 'Edited since it ran');
  #pane = div('pane output');
  /** @type {Output | null} */
  #output = null;
  /** @type {string | null} The query whose result or error is on screen. */
  #shown = null;
  /** @type {string | null | undefined} The query in the address at the last update. */
  #sql;
  #editor;
  #path;
  #traceId;
  #queries;

  /** @param {import('../shell/workspace.js').TraceContext} context */
  constructor(context) {
    this.#traceId = context.trace.id;
    this.#path = `traces/${this.#traceId}/query`;
    this.#queries = new LatestRequest(context.closed);
    this.#editor = new Editor(this.#traceId, {
      run: () => this.#submit(this.#editor.text),
      change: () => this.#showWhetherEdited(),
    });
    context.closed.addEventListener('abort', () => this.#output?.close());
    const workbench = div('workbench', this.#editor.element, this.#toolbar(), this.#pane);
    this.element = div('view sql', this.#sidebar(context), workbench);
  }

  update() {
    this.#output?.update();
    const sql = readAddress().get('sql');
    if (sql === this.#sql) return;
    this.#sql = sql;
    this.#editor.show(sql);
    if (sql === null) this.#stop('', notice('Run a query', hint(KEYS_HINT)));
    else this.#start(sql);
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
        editor.suggest(unrunDrafts()[0] ?? examples[0].sql);
        return sidebar(examples, schema, {
          run: (sql) => this.#submit(sql),
          insert: (name) => editor.insert(name),
        });
      },
    );
    return pane.element;
  }

  #toolbar() {
    const copyCommand = () => {
      // Unlike --data-binary, this does not take a leading @ for a file name.
      const options = `--data-raw ${shellWord(this.#shown ?? this.#editor.text)}`;
      copy(curlCommand(options, this.#path, { format: 'csv' }), 'Command');
    };
    return div(
      'toolbar',
      this.#run,
      this.#cancel,
      menuButton(['History'], () => this.#historyMenu()),
      this.#status,
      this.#edited,
      button([icon('download'), 'CSV'], () => this.#saveCsv(), {
        title: 'Download all rows of the result',
      }),
      button([icon('copy'), 'Copy as curl'], copyCommand),
    );
  }

  #historyMenu() {
    const editor = this.#editor;
    const drafts = unrunDrafts()
      .filter((text) => text !== editor.text)
      .map((text) => ({ label: text, action: () => editor.load(text) }));
    const queries = pastQueries().map((sql) => ({ label: sql, action: () => this.#submit(sql) }));
    return [
      ...(drafts.length ? ['Not run', ...drafts, ''] : []),
      ...(queries.length ? queries : ['No queries yet']),
    ];
  }

  #saveCsv() {
    const sql = this.#shown ?? this.#editor.text;
    const isLong = encodeURIComponent(sql).length > MAX_SQL_IN_URL;
    const options = { name: 'query.csv', body: isLong ? sql : undefined };
    download(this.#path, { format: 'csv', sql: isLong ? null : sql }, options);
  }

  /** @param {string} sql runs even if it is the same as the last query */
  #submit(sql) {
    this.#sql = undefined;
    rememberQuery(sql);
    this.#editor.markAsRun(sql);
    navigate({ sql });
  }

  /**
   * @param {string} status
   * @param {HTMLElement | null} content
   */
  #stop(status = 'Cancelled.', content = null) {
    this.#queries.cancel();
    this.#finish(null, status, content);
  }

  /** @param {string} sql */
  async #start(sql) {
    const signal = this.#queries.begin();
    this.#cancel.hidden = false;
    this.#edited.hidden = true;
    this.#pane.ariaBusy = 'true';
    this.#status.textContent = 'Running…';
    const began = performance.now();
    try {
      const result = await runQuery(this.#traceId, sql, signal, { origins: '1' });
      signal.throwIfAborted();
      this.#finish(
        sql,
        outcome(result, performance.now() - began),
        result.columns.length ? new Output(result) : notice('The statement has no result'),
      );
    } catch (error) {
      if (!signal.aborted) this.#finish(sql, 'Failed.', failure(messageOf(error)));
    }
  }

  /**
   * @param {string | null} sql
   * @param {string} status
   * @param {Output | HTMLElement | null} content
   */
  #finish(sql, status, content) {
    const { activeElement } = document;
    if (activeElement === this.#cancel || this.#pane.contains(activeElement)) this.#run.focus();
    this.#shown = sql;
    this.#cancel.hidden = true;
    this.#status.textContent = status;
    this.#output?.close();
    this.#output = content instanceof Output ? content : null;
    fill(this.#pane, content instanceof Output ? content.element : content).ariaBusy = 'false';
    this.#output?.update();
    this.#showWhetherEdited();
  }

  #showWhetherEdited() {
    this.#edited.hidden = [null, this.#editor.text].includes(this.#shown);
  }
}

/** From any trace, newest first. */
function unrunDrafts() {
  const past = pastQueries();
  const texts = readDrafts().flatMap(({ base, text }) => (text === base ? [] : text));
  return [...new Set(texts)].filter((text) => !past.includes(text));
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
