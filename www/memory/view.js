// The memory view: the curve over time, and which functions allocated or hold the memory.
import { changed, readAddress } from '../lib/address.js';
import { div } from '../lib/dom.js';
import { Breakdown } from '../selection/breakdown.js';
import { FilterBar } from '../selection/filter-bar.js';
import { fetchMemory } from '../server/analysis.js';
import { Segments } from '../widgets/controls.js';
import { Pane } from '../widgets/pane.js';
import { Curve } from './curve.js';
import { hasCurve, memoryQuestions } from './questions.js';

const CURVE_WIDTH = '2048';

export class MemoryView {
  #opened;
  #questions;
  #choice;
  #filters;
  #curve;
  #curvePane;
  #breakdown;

  /** @param {import('../shell/workspace.js').Opened} opened */
  constructor(opened) {
    this.#opened = opened;
    this.#questions = memoryQuestions(opened.trace);
    this.#choice = new Segments(
      'Which memory',
      this.#questions.map(({ name, title }) => [name, title]),
      (memory) => opened.selection.change({ memory }),
    );
    this.#choice.element.hidden = this.#questions.length < 2;
    this.#filters = new FilterBar(opened, { hasMetric: false });
    this.#curve = new Curve(opened);
    this.#curvePane = new Pane('curve', opened.closed);
    this.#breakdown = new Breakdown(opened, 'memory');
    this.element = div(
      'view memory',
      div('toolbar', this.#choice.element, this.#filters.element),
      hasCurve(opened.trace) && this.#curvePane.element,
      this.#breakdown.element,
      div('status-bar', this.#breakdown.summary),
    );
  }

  update() {
    const { trace, selection } = this.#opened;
    const { name, metric, at = null } = this.#question;
    this.#choice.show(name);
    this.#filters.update();
    if (hasCurve(trace)) this.#loadCurve();
    if (at && selection.range) this.#showPeakOfRange();
    else this.#breakdown.show(selection.query({ metric, at }));
  }

  get #question() {
    const asked = this.#questions.find(({ name }) => name === readAddress().get('memory'));
    return asked ?? this.#questions[0];
  }

  /** With a range, `at=peak` would leave out what was allocated before it. The curve does not. */
  async #showPeakOfRange() {
    await this.#curvePane.loaded;
    const { selection } = this.#opened;
    const { metric, at } = this.#question;
    if (!at || !selection.range || this.#curvePane.element.ariaBusy === 'true') return;
    const moment = this.#curve.peak?.ts ?? String(selection.range.start);
    this.#breakdown.show(selection.query({ metric, at: moment, start: null, end: null }));
  }

  #loadCurve() {
    const { trace, selection } = this.#opened;
    const { range } = selection;
    const scope = ['thread', 'source', 'heap'].map((key) => [key, readAddress().getAll(key)]);
    const whole = changed({ ...Object.fromEntries(scope), width: CURVE_WIDTH });
    const part = changed(range ? { start: `${range.start}`, end: `${range.end}` } : {}, whole);
    this.#curvePane.load(
      String(part),
      (signal) =>
        Promise.all([
          fetchMemory(trace.id, whole, signal),
          range && fetchMemory(trace.id, part, signal),
        ]),
      ([curve, inRange]) => {
        this.#curve.show(curve, range, (inRange ?? curve).peak);
        return this.#curve.element;
      },
    );
  }
}
