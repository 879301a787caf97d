// The flame graph view: the graph, its controls, and the figures of the selected box.
import { pathSpan } from '../functions/columns.js';
import { amendAddress, readAddress } from '../lib/address.js';
import { definitions, div, element, fill, hint, span } from '../lib/dom.js';
import { amount, share } from '../lib/format.js';
import { bindPageKeys } from '../lib/keys.js';
import { searchPattern } from '../lib/patterns.js';
import { FilterBar } from '../selection/filter-bar.js';
import { locationOf, startsWithPath } from '../selection/libraries.js';
import { summaryLine } from '../selection/summary.js';
import { showSource } from '../source/address.js';
import { button, SearchBox, SegmentedControl } from '../widgets/controls.js';
import { icon } from '../widgets/icons.js';
import { menuButton } from '../widgets/menu.js';
import { boxFigures, boxName } from './describe.js';
import { FlameGraph } from './graph.js';

/** @import { Flame } from '../server/analysis.js' */

export class FlameView {
  #search = new SearchBox(
    'Find functions',
    (search) => amendAddress({ search }),
    (direction) => this.#stepToMatch(direction),
  );
  #status = div('status-bar');
  #estimate = element('p', { class: 'remark', role: 'note', hidden: '' });
  #figures = div('figures');
  #details = element(
    'section',
    { class: 'box-details', 'aria-label': 'Selected frame' },
    this.#figures,
    button('Source', () => this.#showSource(), { title: 'V' }),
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
    const { selection, closed } = (this.#context = context);
    const graph = (this.#graph = new FlameGraph(context, 'main', () => this.#describe()));
    this.#filters = new FilterBar(context, { estimatesStacks: true });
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
      this.#estimate,
      graph.element,
      this.#details,
      this.#status,
    );
    graph.canvas.enableMovementKeys(closed);
    bindPageKeys(this.element, closed, {
      ...this.#search.shortcuts,
      0: () => graph.zoomTo(null),
      f: () => graph.zoomTo(graph.canvas.selected ?? null),
      i: () => selection.flip('invert'),
      v: () => this.#showSource(),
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
    this.#graph.show(selection.query({ invert, search: searchPattern(search) }));
    this.#describe();
  }

  #showSource() {
    const box = this.#graph.canvas.selected;
    if (box?.depth) showSource(box);
  }

  /**
   * If no box on screen matches, it zooms out. If all matches are too narrow to have a box then, it
   * zooms to one.
   * @param {1 | -1} direction
   */
  async #stepToMatch(direction) {
    const graph = this.#graph;
    const { canvas } = graph;
    const isHidden = () => graph.flame?.match && !hasMatchingBox(graph.flame);
    await graph.loaded;
    if (isHidden() && graph.flame?.zoomed) {
      graph.zoomTo(null);
      await graph.loaded;
    }
    if (isHidden()) {
      graph.zoomTo({ id: graph.flame?.match ?? '', depth: 1 });
      await graph.loaded;
      canvas.goTo(canvas.layout?.zoomedBox);
    } else {
      canvas.goTo(canvas.layout?.matchAfter(canvas.selected, direction));
    }
  }

  #describe() {
    const graph = this.#graph;
    const { flame } = graph;
    const box = flame && graph.canvas.selected;
    this.#zoomOut.hidden = !graph.isZoomed;
    this.#search.status.value = matchedText(flame);
    this.#details.hidden = !box;
    this.#estimate.hidden = !flame?.estimated;
    if (flame?.estimated) fill(this.#estimate, ...estimateRemark(flame));
    if (!flame) return void fill(this.#status);
    fill(this.#status, summaryLine(flame), guideText(flame));
    if (!box) return;
    const name = boxName(box);
    const heading = element('h3', {}, startsWithPath(name) ? pathSpan('', name) : name);
    fill(
      this.#figures,
      div('title', heading, pathSpan('hint', locationOf(box))),
      definitions(boxFigures(box, flame)),
    );
  }
}

/** @param {Flame} flame */
function estimateRemark({ total, removed, estimated_total: part = 0, base_total: base }) {
  const whole = total + removed;
  const portion = part === whole ? 'This trace' : `${share(part, whole)} of this trace`;
  const subject = base === undefined ? portion : 'At least one of the traces';
  return [
    element('strong', {}, 'Estimated.'),
    ` ${subject} was recorded without stacks, so each function’s cost is divided among its ` +
      'callers in proportion. Functions has the measured figures.',
  ];
}

/** @param {Flame} flame */
function hasMatchingBox({ boxes }) {
  return boxes.some(({ matches }) => matches);
}

/** @param {Flame | null} flame */
function matchedText(flame) {
  if (flame?.matched === undefined) return '';
  const { matched, base_matched: before, match, total, unit } = flame;
  if (!match) return 'No match';
  return before === undefined
    ? `${amount(matched, unit)} · ${share(matched, total)}`
    : `${amount(before, unit)} → ${amount(matched, unit)}`;
}

/** @param {Flame} flame */
function guideText(flame) {
  if (flame.match && !hasMatchingBox(flame)) {
    const reason = flame.zoomed ? 'outside this zoom, or too narrow' : 'too narrow';
    return hint(`The matches are ${reason} · Enter in the search shows one`);
  }
  if (flame.base_total !== undefined) return legend();
  return hint('Double-click to zoom · right-click to hide or focus');
}

function legend() {
  return element('p', { class: 'legend hint' }, 'Shrank', span('ramp'), 'Grew');
}
