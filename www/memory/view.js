// The memory view: the curve over time, and which functions allocated or hold the memory.
import { navigate, readAddress, valuesOf, withChanges } from '../lib/address.js';
import { div } from '../lib/dom.js';
import { addressOfFunction } from '../functions/identity.js';
import { Breakdown } from '../selection/breakdown.js';
import { FilterBar } from '../selection/filter-bar.js';
import { measureTitle } from '../selection/selection.js';
import { fetchMemory } from '../server/analysis.js';
import { dropDown, SegmentedControl } from '../widgets/controls.js';
import { Pane } from '../widgets/pane.js';
import { Curve } from './curve.js';
import { hasCurve, memoryModes } from './modes.js';

const CURVE_WIDTH = '2048';

export class MemoryView {
  #context;
  #grouping = dropDown(
    'Group by',
    ['function', 'line'].map((by) => [by, `By ${by}`]),
    (by) => navigate({ by, ...addressOfFunction(null) }),
  );
  #choice;
  #filters;
  #curve;
  #curvePane;
  #breakdown;

  /** @param {import('../shell/workspace.js').TraceContext} context */
  constructor(context) {
    this.#context = context;
    const modes = memoryModes(context.trace);
    this.#choice = new SegmentedControl(
      'Which memory',
      modes.map((mode) => [measureTitle(mode), mode.title]),
      (title) => context.selection.setMeasure(title),
    );
    this.#choice.element.hidden = modes.length < 2;
    this.#filters = new FilterBar(context, { hasMetric: false });
    this.#curve = new Curve(context);
    this.#curvePane = new Pane('curve', context.closed);
    this.#breakdown = new Breakdown(context, 'memory');
    this.element = div(
      'view memory',
      div('toolbar', this.#choice.element, this.#filters.element, this.#grouping),
      hasCurve(context.trace) && this.#curvePane.element,
      this.#breakdown.element,
      div('status-bar', this.#breakdown.summary),
    );
  }

  update() {
    const { trace, selection } = this.#context;
    this.#choice.show(measureTitle(selection.measure));
    this.#filters.update();
    if (hasCurve(trace)) this.#loadCurve();
    const by = readAddress().get('by') === 'line' ? 'line' : 'function';
    this.#grouping.value = by;
    this.#breakdown.show(selection.query(), by);
  }

  #loadCurve() {
    const { trace, selection } = this.#context;
    const { range } = selection;
    const scope = valuesOf(['thread', 'source', 'rank', 'heap']);
    const whole = withChanges({ ...scope, width: CURVE_WIDTH });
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
