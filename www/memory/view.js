// The memory view: the curve over time, and which functions allocated or hold the memory.
import { withChanges, readAddress } from '../lib/address.js';
import { div } from '../lib/dom.js';
import { Breakdown } from '../selection/breakdown.js';
import { FilterBar } from '../selection/filter-bar.js';
import { fetchMemory } from '../server/analysis.js';
import { SegmentedControl } from '../widgets/controls.js';
import { Pane } from '../widgets/pane.js';
import { Curve } from './curve.js';
import { hasCurve, memoryModes } from './modes.js';

const CURVE_WIDTH = '2048';

export class MemoryView {
  #context;
  #modes;
  #choice;
  #filters;
  #curve;
  #curvePane;
  #breakdown;

  /** @param {import('../shell/workspace.js').TraceContext} context */
  constructor(context) {
    this.#context = context;
    this.#modes = memoryModes(context.trace);
    this.#choice = new SegmentedControl(
      'Which memory',
      this.#modes.map(({ name, title }) => [name, title]),
      (memory) => context.selection.change({ memory }),
    );
    this.#choice.element.hidden = this.#modes.length < 2;
    this.#filters = new FilterBar(context, { hasMetric: false });
    this.#curve = new Curve(context);
    this.#curvePane = new Pane('curve', context.closed);
    this.#breakdown = new Breakdown(context, 'memory');
    this.element = div(
      'view memory',
      div('toolbar', this.#choice.element, this.#filters.element),
      hasCurve(context.trace) && this.#curvePane.element,
      this.#breakdown.element,
      div('status-bar', this.#breakdown.summary),
    );
  }

  update() {
    const { trace, selection } = this.#context;
    const { name, metric, at = null } = this.#mode;
    this.#choice.show(name);
    this.#filters.update();
    if (hasCurve(trace)) this.#loadCurve();
    if (at && selection.range) this.#showPeakOfRange();
    else this.#breakdown.show(selection.query({ metric, at }));
  }

  get #mode() {
    const chosen = this.#modes.find(({ name }) => name === readAddress().get('memory'));
    return chosen ?? this.#modes[0];
  }

  /**
   * With a range, `at=peak` would leave out allocations made before the range. So this takes the
   * peak's time from the curve, and queries that moment without the range.
   */
  async #showPeakOfRange() {
    await this.#curvePane.loaded;
    const { selection } = this.#context;
    const { metric, at } = this.#mode;
    if (!at || !selection.range || this.#curvePane.element.ariaBusy === 'true') return;
    const moment = this.#curve.peak?.ts ?? String(selection.range.start);
    this.#breakdown.show(selection.query({ metric, at: moment, start: null, end: null }));
  }

  #loadCurve() {
    const { trace, selection } = this.#context;
    const { range } = selection;
    const scope = ['thread', 'source', 'rank', 'heap'].map((key) => [
      key,
      readAddress().getAll(key),
    ]);
    const whole = withChanges({ ...Object.fromEntries(scope), width: CURVE_WIDTH });
    const part = withChanges(range ? { start: `${range.start}`, end: `${range.end}` } : {}, whole);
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
