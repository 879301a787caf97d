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
   * @param {import('../shell/workspace.js').Opened} opened
   * @param {import('../canvas/viewport.js').Viewport} viewport
   */
  constructor(opened, viewport) {
    const selection = (this.#selection = opened.selection);
    this.#filters = new FilterBar(opened);
    this.#breakdown = new Breakdown(opened, 'range');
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
      menuButton([icon('download'), 'Download range'], () => downloadMenu(opened)),
      iconButton('close', 'Close (Esc)', () => selection.setRange(null)),
    );
    this.element = div('panel range', header, this.#breakdown.element);
  }

  update() {
    this.#filters.update();
    this.#breakdown.show(this.#selection.query());
  }
}
