// The SQL editor: a text area, which becomes CodeMirror if the daemon was built with it.
import { div, element } from '../lib/dom.js';
import { bindFocusKeys } from '../lib/keys.js';
import { getJson } from '../server/requests.js';

/**
 * @typedef {object} CodeMirror The part of CodeMirror 5 that is used.
 * @property {() => string} getValue
 * @property {(text: string) => void} setValue
 * @property {(text: string) => void} replaceSelection
 * @property {() => void} focus
 * @property {() => void} refresh
 * @property {(options: object) => void} showHint
 */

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

  /** @param {() => void} run */
  constructor(run) {
    bindFocusKeys(this.element, {
      'Mod+Enter': run,
      'Mod+ ': () => this.#mirror?.showHint({ tables: this.tables }),
    });
    this.#upgrade();
  }

  get text() {
    return this.#mirror?.getValue() ?? this.#area.value;
  }

  set text(text) {
    if (text === this.text) return;
    this.#area.value = text;
    this.#mirror?.setValue(text);
  }

  /** @param {string} text */
  insert(text) {
    const { selectionStart, selectionEnd } = this.#area;
    if (this.#mirror) this.#mirror.replaceSelection(text);
    else this.#area.setRangeText(text, selectionStart, selectionEnd, 'end');
    (this.#mirror ?? this.#area).focus();
  }

  async #upgrade() {
    this.element.ariaBusy = 'true';
    const create = await (loading ??= loadCodeMirror().catch(() => null));
    this.element.ariaBusy = 'false';
    if (!create) return;
    const hadFocus = document.activeElement === this.#area;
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
