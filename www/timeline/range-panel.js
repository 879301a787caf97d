// What happened in the selected range of time.
import { div, element } from '../lib/dom.js';
import { Breakdown } from '../selection/breakdown.js';
import { downloadMenu } from '../selection/downloads.js';
import { FilterBar } from '../selection/filter-bar.js';
import { button, iconButton } from '../widgets/controls.js';
import { icon } from '../widgets/icons.js';
import { menuButton } from '../widgets/menu.js';

export class RangePanel {
  #selection;
  #filters;
  #breakdown;

  /**
   * @param {import('../shell/workspace.js').TraceContext} context
   * @param {import('../canvas/viewport.js').Viewport} viewport
   */
  constructor(context, viewport) {
    const selection = (this.#selection = context.selection);
    this.#filters = new FilterBar(context);
    this.#breakdown = new Breakdown(context, 'range');
    const fit = () => {
      const { range } = selection;
      if (range) viewport.fit(range.start, range.end - range.start);
    };
    const header = element(
      'header',
      {},
      this.#filters.element,
      this.#breakdown.summary,
      button('Zoom to it', fit, { title: 'F' }),
      menuButton([icon('download'), 'Download range'], () => downloadMenu(context)),
      iconButton('close', 'Close (Esc)', () => selection.setRange(null)),
    );
    this.element = div('panel range', header, this.#breakdown.element);
  }

  update() {
    this.#filters.update();
    this.#breakdown.show(this.#selection.query());
  }
}
