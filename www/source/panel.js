// The source panel: the text of one function's files, with its self and total beside each line.
import { pathSpan } from '../functions/columns.js';
import { amendAddress, navigate, readAddress } from '../lib/address.js';
import { div, element, fill, hint, notice } from '../lib/dom.js';
import { amount, share, shownName } from '../lib/format.js';
import { bindFocusKeys } from '../lib/keys.js';
import { parseIdentity } from '../lib/patterns.js';
import { measureTitle } from '../selection/selection.js';
import { fetchAnnotation } from '../server/annotation.js';
import { button, dropDown, iconButton } from '../widgets/controls.js';
import { Grid } from '../widgets/grid.js';
import { Pane } from '../widgets/pane.js';
import { NO_SOURCE, takeFocusRequest } from './address.js';
import { hasCost, hottestIndex, lineColumns, linesOf } from './lines.js';

/** @import { Annotation } from '../server/annotation.js' */
/** @import { Line } from './lines.js' */

const ROW_HEIGHT = 20;

export class SourcePanel {
  #title = element('h3');
  #facts = div('facts');
  #notes = div('notes');
  #body = div('view');
  #hottest = button('Hottest line', () => this.#goToHottest(), { title: 'H' });
  /** @type {{query: string, annotation: Annotation} | null} */
  #loaded = null;
  /** @type {{file: string | null, lines: Line[]} | null} */
  #shown = null;
  #selected = -1;
  /** @type {Grid<Line>} */
  #grid;
  #context;
  #metric;
  #pane;

  /** @param {import('../shell/workspace.js').TraceContext} context */
  constructor(context) {
    const { selection, closed } = (this.#context = context);
    this.#grid = new Grid('Source lines', { select: (line) => this.#choose(line) }, ROW_HEIGHT);
    this.#pane = new Pane('lines', closed, () => this.#forget());
    this.#metric = dropDown(
      'Metric of the source',
      selection.measures.map(measureTitle).map((title) => [title, title]),
      (title) => selection.setMeasure(title),
    );
    this.#metric.hidden = selection.measures.length < 2;
    const close = () => navigate(NO_SOURCE);
    const closer = iconButton('close', 'Close the source (Esc)', close);
    const controls = [this.#metric, this.#hottest, closer];
    const header = element('header', {}, this.#title, this.#facts, ...controls);
    this.element = div('panel source', header, this.#pane.element);
    this.element.tabIndex = -1;
    bindFocusKeys(this.element, { Escape: close });
    bindFocusKeys(this.#grid.element, {
      j: () => this.#stepToCost(1),
      k: () => this.#stepToCost(-1),
      h: () => this.#goToHottest(),
    });
  }

  update() {
    const { selection, trace } = this.#context;
    const search = readAddress().get('code') ?? '';
    // Lines move between versions, so a comparison shows those of the new trace alone.
    const query = selection.query({ search, base: null, normalize: null });
    if (this.#loaded?.query !== String(query))
      this.#showTitle(parseIdentity(search)?.name ?? search);
    this.#metric.value = measureTitle(selection.measure);
    const isOpening = takeFocusRequest();
    if (isOpening) this.element.focus();
    if (this.#loaded?.query === String(query)) this.#showPlace(this.#loaded.annotation, isOpening);
    this.#pane.load(
      String(query),
      (signal) => fetchAnnotation(trace.id, query, signal),
      (annotation) => {
        if (!annotation.functions.length) {
          this.#forget();
          const reason = `This function has no ${annotation.metric} in the selection.`;
          return notice('Nothing here', hint(annotation.unmatched ?? reason));
        }
        this.#showTitle(annotation.functions[0].name);
        this.#loaded = { query: String(query), annotation };
        this.#shown = null;
        // Wait until the table is in the document, so that it can scroll to the line.
        queueMicrotask(() => this.#showPlace(annotation, true));
        return this.#body;
      },
    );
  }

  /** @param {string} name */
  #showTitle(name) {
    fill(this.#title, shownName(name)).title = shownName(name);
  }

  #forget() {
    this.#loaded = this.#shown = null;
    this.#hottest.hidden = true;
    fill(this.#facts);
  }

  /**
   * Shows the file and line that the address names, or else the hottest.
   * @param {Annotation} annotation
   * @param {boolean} mustReveal even if that line is selected already
   */
  #showPlace(annotation, mustReveal) {
    const address = readAddress();
    const [{ hottest_file: hottestFile, file: ownFile }] = annotation.functions;
    const named = annotation.files.find(({ file }) => file === address.get('code_file'));
    const file = named?.file ?? hottestFile ?? ownFile;
    const isNew = this.#shown?.file !== file;
    const lines = isNew || !this.#shown ? this.#showFile(annotation, file) : this.#shown.lines;
    if (!lines.length) return;
    const wanted = lines.findIndex(({ line }) => `${line}` === address.get('code_line'));
    const index = wanted < 0 ? hottestIndex(lines) : wanted;
    if (isNew || mustReveal || index !== this.#selected) this.#grid.centre(index);
    this.#selected = index;
    if (document.activeElement === this.element) this.#grid.element.focus({ preventScroll: true });
  }

  /**
   * @param {Annotation} annotation
   * @param {string | null} file
   */
  #showFile(annotation, file) {
    const { unit, total, files, rows, functions } = annotation;
    const [about] = functions;
    const source = files.find((other) => other.file === file);
    const lines = linesOf(annotation, file);
    const unplaced = about.lines === 'unknown' ? undefined : rows.find(({ line }) => !line);
    const notes = [
      about.note,
      source?.note,
      unplaced &&
        `No line is recorded for ${amount(unplaced.self, unit)} of its self cost and ` +
          `${amount(unplaced.total, unit)} of its total.`,
      source?.path && !file?.endsWith(source.path) && `The text is that of ${source.path}.`,
      readAddress().has('base') && 'These are the figures of this trace, not the changes.',
    ].filter(Boolean);
    const hadFocus = this.#body.contains(document.activeElement);
    this.#shown = { file, lines };
    this.#hottest.hidden = !about.hottest_line;
    fill(
      this.#facts,
      files.length > 1 ? fileChooser(annotation, file) : file && pathSpan('hint', file),
      hint(
        `Self ${amount(about.self, unit)} · `,
        `total ${amount(about.total, unit)} (${share(about.total, total)})`,
      ),
    );
    fill(this.#notes, notes.join(' ')).hidden = !notes.length;
    if (lines.length) {
      fill(this.#body, this.#notes, this.#grid.show(lineColumns(annotation, lines), lines));
    } else {
      fill(this.#body, notice('No source', hint(notes.join(' '))));
    }
    if (hadFocus) this.element.focus();
    return lines;
  }

  /** @param {Line} line */
  #choose(line) {
    this.#selected = this.#shown?.lines.indexOf(line) ?? -1;
    amendAddress({ code_file: this.#shown?.file ?? null, code_line: `${line.line}` });
  }

  /** @param {1 | -1} direction */
  #stepToCost(direction) {
    const lines = this.#shown?.lines ?? [];
    let index = this.#selected + direction;
    while (lines[index] && !hasCost(lines[index])) index += direction;
    if (!lines[index]) return;
    this.#grid.select(index);
    this.#choose(lines[index]);
  }

  #goToHottest() {
    this.#selected = -1;
    amendAddress({ code_file: null, code_line: null });
  }
}

/**
 * For a function that has lines in several files, as inlined code does.
 * @param {Annotation} annotation
 * @param {string | null} shown
 */
function fileChooser({ files, rows, unit }, shown) {
  /** @param {string} file */
  const selfIn = (file) =>
    rows.reduce((sum, row) => sum + (row.file === file && row.line ? row.self : 0), 0);
  const chooser = dropDown(
    'File',
    files.map(({ file }) => [file, `${file} (self ${amount(selfIn(file), unit)})`]),
    (file) => amendAddress({ code_file: file, code_line: null }),
  );
  chooser.value = shown ?? '';
  return chooser;
}
