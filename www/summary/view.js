// The summary view: what a whole trace shows at a glance, with links into the other views.
import { div, element } from '../lib/dom.js';
import { readTorchFeatures } from '../server/schema.js';
import { Pane } from '../widgets/pane.js';
import { traceHeader, warningsSection } from './about.js';
import { allocatorsSection, functionsSection } from './functions.js';
import { Links } from './links.js';
import { trainingSections } from './training.js';

/** @import { TraceContext } from '../shell/workspace.js' */

/** @typedef {TraceContext & {links: Links}} SummaryContext */

const UNFILTERED =
  'This summary describes the whole trace. Filters and comparisons apply only to the other views.';

export class SummaryView {
  #remark = element('p', { class: 'remark' }, UNFILTERED);
  #selection;

  /** @param {TraceContext} traceContext */
  constructor(traceContext) {
    const { trace, closed, selection } = traceContext;
    const context = { ...traceContext, links: new Links(trace.id) };
    const sections = new Pane('sections', closed);
    sections.load(
      'features',
      (signal) => readTorchFeatures(trace.id, signal),
      (features) =>
        div(
          'cards',
          ...trainingSections(context, features),
          warningsSection(context),
          // On a GPU's trace, this would rank host and device time against each other.
          !features.includes('torch_gpu_work') && functionsSection(context),
          allocatorsSection(context),
        ),
    );
    this.#selection = selection;
    const report = div('report', traceHeader(context), sections.element);
    this.element = div('view', this.#remark, div('summary-view', report));
  }

  update() {
    this.#remark.hidden = !String(this.#selection.query({ metric: null }));
  }
}
