// The flame graph view: the graph, its controls, and the figures of the selected box.
import { amendAddress, readAddress } from '../lib/address.js';
import { definitions, div, element, fill, hint, span } from '../lib/dom.js';
import { amount, share } from '../lib/format.js';
import { bindPageKeys } from '../lib/keys.js';
import { searchPattern } from '../lib/patterns.js';
import { FilterBar } from '../selection/filter-bar.js';
import { locationOf } from '../selection/libraries.js';
import { summaryLine } from '../selection/summary.js';
import { mayHaveStacks } from '../server/traces.js';
import { button, SearchBox, SegmentedControl } from '../widgets/controls.js';
import { icon } from '../widgets/icons.js';
import { menuButton } from '../widgets/menu.js';
import { needsStacksNotice } from '../widgets/pane.js';
import { boxFigures, boxName } from './describe.js';
import { FlameGraph } from './graph.js';

export class FlameView {
  #search = new SearchBox(
    'Find functions',
    (search) => amendAddress({ search }),
    (direction) => this.#stepToMatch(direction),
  );
  #status = div('status-bar');
  #figures = div('figures');
  #details = element(
    'section',
    { class: 'box-details', 'aria-label': 'Selected frame' },
    this.#figures,
    menuButton(['Actions'], () => {
      const box = this.#graph.canvas.selected;
      return box ? this.#graph.menuOf(box) : [];
    }),
  );
  #zoomOut = button([icon('fit'), 'Zoom out'], () => this.#graph.zoomTo(null), { title: '0' });
  #context;
  #filters;
  #direction;
  #graph;

  /** @param {import('../shell/workspace.js').TraceContext} context */
  constructor(context) {
    const { selection, closed, contents } = (this.#context = context);
    const graph = (this.#graph = new FlameGraph(context, 'main', () => this.#describe()));
    this.#filters = new FilterBar(context);
    this.#direction = new SegmentedControl(
      'Direction',
      [
        ['', 'Top-down'],
        ['1', 'Inverted'],
      ],
      (invert) => selection.change({ invert: invert || null }),
    );
    const controls = [this.#zoomOut, this.#direction.element, this.#search.element];
    this.element = div(
      'view flame-view',
      div('toolbar', this.#filters.element, ...controls),
      mayHaveStacks(contents) ? graph.element : needsStacksNotice(),
      this.#details,
      this.#status,
    );
    graph.canvas.enableMovementKeys(closed);
    bindPageKeys(this.element, closed, {
      ...this.#search.shortcuts,
      0: () => graph.zoomTo(null),
      f: () => graph.zoomTo(graph.canvas.selected ?? null),
      i: () => selection.flip('invert'),
      Escape: () => (graph.canvas.selected ? amendAddress({ box: null }) : graph.zoomTo(null)),
    });
  }

  update() {
    const { selection } = this.#context;
    const search = readAddress().get('search');
    const invert = selection.isOn('invert') ? '1' : null;
    this.#filters.update();
    this.#search.show(search);
    this.#direction.show(invert ?? '');
    if (this.element.contains(this.#graph.element)) {
      this.#graph.show(selection.query({ invert, search: searchPattern(search) }));
    }
    this.#describe();
  }

  /** @param {1 | -1} direction */
  async #stepToMatch(direction) {
    const { canvas } = this.#graph;
    await this.#graph.loaded;
    canvas.goTo(canvas.layout?.matchAfter(canvas.selected, direction));
  }

  #describe() {
    const graph = this.#graph;
    const { flame } = graph;
    const box = flame && graph.canvas.selected;
    this.#zoomOut.hidden = !graph.isZoomed;
    this.#search.status.value = matchedText(flame);
    this.#details.hidden = !box;
    if (!flame) return void fill(this.#status);
    const guide = hint('Double-click to zoom · right-click to hide or focus');
    fill(this.#status, summaryLine(flame), flame.base_total === undefined ? guide : legend());
    if (!box) return;
    fill(
      this.#figures,
      div('title', element('h3', {}, boxName(box)), hint(locationOf(box))),
      definitions(boxFigures(box, flame)),
    );
  }
}

/** @param {import('../server/analysis.js').Flame | null} flame */
function matchedText(flame) {
  if (flame?.matched === undefined) return '';
  const { matched, total, unit } = flame;
  return matched ? `${amount(matched, unit)} · ${share(matched, total)}` : 'No match';
}

function legend() {
  return element('p', { class: 'legend hint' }, 'Shrank', span('ramp'), 'Grew');
}
