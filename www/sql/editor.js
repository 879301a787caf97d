// The SQL editor: a text area, which becomes CodeMirror if the daemon was built with it. What is
// typed is saved as a draft at once.
import { div, element } from '../lib/dom.js';
import { bindFocusKeys } from '../lib/keys.js';
import { getJson } from '../server/requests.js';
import { completions } from './completion.js';
import { readDrafts, saveDraft } from './history.js';

/** @typedef {{line: number, ch: number}} Position */

/**
 * @typedef {object} CodeMirror The part of CodeMirror 5 that is used.
 * @property {() => string} getValue
 * @property {(text: string) => void} setValue
 * @property {(text: string) => void} replaceSelection
 * @property {(end: 'from' | 'to') => Position} getCursor
 * @property {(anchor: Position, head?: Position) => void} setSelection
 * @property {(position: Position) => number} indexFromPos
 * @property {(index: number) => Position} posFromIndex
 * @property {(position: Position, type: 'hint') => Hinter} getHelper
 * @property {(type: 'change', listener: () => void) => void} on
 * @property {() => void} focus
 * @property {() => void} refresh
 * @property {(options: {hint: Hinter}) => void} showHint
 */

/** @typedef {(editor: CodeMirror, options: object) => {list: unknown[]}} Hinter */

const LABEL = 'SQL query';
const STYLES = ['lib/codemirror.css', 'addon/hint/show-hint.css'];
const SCRIPTS = [
  'lib/codemirror.js',
  'mode/sql/sql.js',
  'addon/hint/show-hint.js',
  'addon/hint/sql-hint.js',
];

/** @type {Promise<((parent: HTMLElement, options: object) => CodeMirror) | null> | undefined} */
let loading;

export class Editor {
  #area = element('textarea', { 'aria-label': LABEL, spellcheck: 'false' });
  element = div('editor', this.#area);
  /** @type {import('../server/schema.js').Tables} The names offered for completion. */
  tables = {};
  /** @type {CodeMirror | null} */
  #mirror = null;
  /** The text after the last change. */
  #text = '';
  /** @type {string | null} The query in the address. */
  #base = null;
  #owner;
  #onChange;

  /**
   * @param {string} owner of its drafts
   * @param {{run(): void, change?(): void}} listener
   */
  constructor(owner, { run, change }) {
    this.#owner = owner;
    this.#onChange = change;
    this.#area.addEventListener('input', () => this.#noteEdit(this.#area.value));
    bindFocusKeys(this.element, {
      'Mod+Enter': run,
      'Mod+ ': () => this.#mirror?.showHint({ hint: (mirror) => this.#hints(mirror) }),
    });
    this.#upgrade();
  }

  get text() {
    return this.#text;
  }

  /**
   * Shows the address's query, or the draft that was made of it. Without a query, it shows the
   * owner's newest draft.
   * @param {string | null} sql
   */
  show(sql) {
    const own = readDrafts().filter(({ owner }) => owner === this.#owner);
    const draft = own.find(({ base }) => sql === null || base === sql);
    this.#base = sql;
    this.#replace(draft?.text ?? sql ?? this.#text);
  }

  /** @param {string} text for an editor that is empty */
  suggest(text) {
    if (!this.#text) this.#replace(text);
  }

  /** @param {string} text replaces the editor's, which stays a draft */
  load(text) {
    saveDraft({ owner: this.#owner, base: this.#base, text }, text);
    this.#replace(text);
    (this.#mirror ?? this.#area).focus();
  }

  /** @param {string} sql which is about to become the address's query */
  markAsRun(sql) {
    saveDraft({ owner: this.#owner, base: sql, text: sql }, sql);
  }

  /** @param {string} name replaces the selection, and is set apart from the words around it */
  insert(name) {
    const mirror = this.#mirror;
    const [from, to] = this.#selection();
    const lead = /[^\s(.]$/.test(this.#text.slice(0, from)) ? ' ' : '';
    const text = `${lead}${name}${/^[ ,)]/.test(this.#text.slice(to)) ? '' : ' '}`;
    if (mirror) mirror.replaceSelection(text);
    else this.#area.setRangeText(text, from, to, 'end');
    this.#noteEdit(mirror?.getValue() ?? this.#area.value);
    (mirror ?? this.#area).focus();
  }

  #selection() {
    const mirror = this.#mirror;
    if (!mirror) return [this.#area.selectionStart, this.#area.selectionEnd];
    return [mirror.getCursor('from'), mirror.getCursor('to')].map((at) => mirror.indexFromPos(at));
  }

  /** @param {string} text */
  #replace(text) {
    if (text === this.#text) return;
    this.#text = this.#area.value = text;
    this.#mirror?.setValue(text);
    this.#mirror?.setSelection(this.#mirror.posFromIndex(text.length));
    this.#onChange?.();
  }

  /** @param {string} text */
  #noteEdit(text) {
    // Both kinds of editor change other line endings to \n.
    if (text === this.#text.replace(/\r\n?/g, '\n')) return;
    saveDraft({ owner: this.#owner, base: this.#base, text }, this.#text);
    this.#text = text;
    this.#onChange?.();
  }

  /** @param {CodeMirror} mirror */
  #hints(mirror) {
    const to = mirror.getCursor('to');
    const cursor = mirror.indexFromPos(to);
    const { typed, names, allowsKeywords } = completions(mirror.getValue(), cursor, this.tables);
    const keywords = allowsKeywords ? mirror.getHelper(to, 'hint')(mirror, {}).list : [];
    return { list: [...names, ...keywords], from: mirror.posFromIndex(cursor - typed.length), to };
  }

  async #upgrade() {
    this.element.ariaBusy = 'true';
    const create = await (loading ??= loadCodeMirror().catch(() => null));
    this.element.ariaBusy = 'false';
    if (!create) return;
    const hadFocus = document.activeElement === this.#area;
    const [from, to] = this.#selection();
    this.#area.remove();
    const mirror = create(this.element, {
      value: this.#area.value,
      mode: 'text/x-sqlite',
      theme: 'traced',
      lineNumbers: true,
      lineWrapping: true,
      screenReaderLabel: LABEL,
      // Tab must keep moving the focus, or keyboard users could not leave the editor.
      extraKeys: { Tab: false, 'Shift-Tab': false },
    });
    this.#mirror = mirror;
    mirror.setSelection(mirror.posFromIndex(from), mirror.posFromIndex(to));
    mirror.on('change', () => this.#noteEdit(mirror.getValue()));
    new ResizeObserver(() => mirror.refresh()).observe(this.element);
    if (hadFocus) mirror.focus();
  }
}

async function loadCodeMirror() {
  if (!(await getJson('info', {})).codemirror) return null;
  const links = STYLES.map((path) =>
    element('link', { rel: 'stylesheet', href: `codemirror/${path}` }),
  );
  const scripts = SCRIPTS.map((path) => element('script', { src: `codemirror/${path}` }));
  for (const script of scripts) script.async = false;
  const nodes = [...links, ...scripts];
  // Prepend them, so that the page's own styles override CodeMirror's.
  document.head.prepend(...nodes);
  await Promise.all(
    nodes.map((node) => new Promise((onload, onerror) => Object.assign(node, { onload, onerror }))),
  );
  return Reflect.get(globalThis, 'CodeMirror');
}
