// A series as the view shows it: the chart, the steps in words, the table of runs and a comparison.
import { navigate, readAddress } from '../lib/address.js';
import { div, element, fill, hint, notice, span } from '../lib/dom.js';
import { counted } from '../lib/format.js';
import { changeText } from '../selection/summary.js';
import { button, SegmentedControl } from '../widgets/controls.js';
import { openDialog } from '../widgets/dialog.js';
import { Grid } from '../widgets/grid.js';
import { icon } from '../widgets/icons.js';
import { areBunched } from './axes.js';
import { MIN_LENGTH } from './change-points.js';
import { Chart } from './chart.js';
import { Comparison } from './comparison.js';
import { exactValue, localTime, shortValue, timeOf, traceLink, valueTags } from './describe.js';
import { titleOf } from './measure.js';

/** @import { Omission, Point, Series, Step } from './series.js' */

/** @param {Point[]} points */
function pickRuns(points) {
  // An empty `run` says that none is picked. Without the key, a step's pair would be.
  navigate({ run: points.length ? points.map(({ id }) => id) : '', rank: null });
}

export class Report {
  #caption = div('caption');
  #spacing = new SegmentedControl(
    'Spacing',
    Object.entries({ time: 'By time', order: 'Evenly' }),
    (spacing) => navigate({ spacing }),
  );
  #steps = element('ul', { class: 'steps', 'aria-label': 'Steps' });
  /** @type {Grid<Point | Omission>} */
  #grid = new Grid('Runs', { open: (run) => 'value' in run && this.#pick(run) });
  /** @type {Series | null} */
  #series = null;
  /** @type {Point[]} In the order in which they were picked. */
  #picked = [];
  #address = '';
  #chart;
  #comparison;
  #element;

  /**
   * @param {import('../library/catalog.js').Catalog} catalog
   * @param {AbortSignal} closed
   */
  constructor(catalog, closed) {
    this.#chart = new Chart(closed, { pick: (run) => this.#pick(run), clear: () => pickRuns([]) });
    this.#comparison = new Comparison(catalog, closed);
    this.#element = div(
      'view',
      div(
        'chart',
        element('header', {}, this.#caption, this.#spacing.element),
        this.#chart.element,
      ),
      this.#steps,
      div('split', this.#grid.element, this.#comparison.element),
    );
  }

  /** @param {Series} series */
  show(series) {
    const { measure, runs, points, omissions, steps } = series;
    if (!points.length) {
      this.#series = null;
      return notice('No trace has this figure', omissionList(omissions));
    }
    if (series !== this.#series) {
      this.#series = series;
      this.#address = '';
      const title = element('h2', { title: titleOf(measure) }, titleOf(measure));
      fill(this.#caption, title, hint(counted(points.length, 'run')), omissionsButton(omissions));
      const items = steps.map((step) => stepItem(step, measure.unit)).reverse();
      fill(this.#steps, ...items, !steps.length && element('li', {}, noStepHint(series)));
      this.#grid.show(runColumns(series), [...runs].reverse());
    }
    this.update();
    return this.#element;
  }

  /** Shows the parts of the address that need no new series. */
  update() {
    const series = this.#series;
    const address = String(readAddress());
    // Each poll of the catalog comes here too, and must not move the table's selection.
    if (!series || address === this.#address) return;
    this.#address = address;
    const { measure, runs, points, steps } = series;
    const picked = (this.#picked = pickedPoints(series));
    const inOrder = points.filter((point) => picked.includes(point));
    const times = points.map(localTime);
    const spacing = readAddress().get('spacing') ?? (areBunched(times) ? 'order' : 'time');
    this.#spacing.show(spacing);
    this.#chart.show(series, picked, spacing === 'order');
    this.#comparison.show(measure, inOrder);
    for (const [index, node] of [...this.#steps.querySelectorAll('button')].reverse().entries()) {
      const { last, first } = steps[index];
      node.ariaPressed = String(inOrder[0] === last && inOrder[1] === first);
    }
    const latest = picked.at(-1);
    // Wait until the table is in the document, so that it can scroll to the row.
    queueMicrotask(() => this.#grid.select(latest ? runs.length - 1 - runs.indexOf(latest) : -1));
  }

  /**
   * A second point completes a pair, and a third begins another.
   * @param {Point} point
   */
  #pick(point) {
    const [only] = this.#picked.length === 1 ? this.#picked : [];
    pickRuns(!only ? [point] : only === point ? [] : [only, point]);
  }
}

/**
 * The points that the address names, or else the two around the latest step up.
 * @param {Series} series
 */
function pickedPoints({ points, steps }) {
  const ids = new Set(readAddress().getAll('run'));
  const named = [...ids].flatMap((id) => points.find((point) => point.id === id) ?? []);
  if (named.length || ids.has('')) return named.slice(0, 2);
  const step = steps.filter(({ before, after }) => after > before).at(-1);
  return step ? [step.last, step.first] : [];
}

/**
 * @param {Step} step
 * @param {string | null} unit
 */
function stepItem({ last, first, before, after }, unit) {
  const isUp = after > before;
  const details = [timeOf(first), ...valueTags(first)].join(', ');
  const words = element(
    'p',
    {},
    `Stepped ${isUp ? 'up' : 'down'} at `,
    traceLink(first),
    span('hint', ` (${details})`),
    ': ',
    element('strong', {}, changeText(before, after, unit, shortValue)),
  );
  const title = `Compare ${first.name} with ${last.name}`;
  const compare = button('Compare', () => pickRuns([last, first]), { title });
  return element('li', { class: isUp ? 'up' : 'down' }, words, compare);
}

/** @param {Series} series */
function noStepHint({ points, segments, measure }) {
  if (points.length < MIN_LENGTH) return hint(`Finding a step takes at least ${MIN_LENGTH} runs.`);
  const median = shortValue(segments[0].median, measure.unit);
  return hint(`No step stands out from the noise. The median is ${median}.`);
}

/** @param {Omission[]} omissions */
function omissionsButton(omissions) {
  const show = () => openDialog('Traces that are not drawn', omissionList(omissions));
  const content = [icon('warning'), `${counted(omissions.length, 'trace')} not drawn`];
  return omissions.length > 0 && button(content, show, { class: 'badge' });
}

/**
 * The traces' names under each reason.
 * @param {Omission[]} omissions
 */
function omissionList(omissions) {
  /** @type {Map<string, HTMLElement>} */
  const names = new Map();
  for (const run of omissions) {
    if (!names.has(run.reason)) names.set(run.reason, div('names'));
    names.get(run.reason)?.append(traceLink(run), ' ');
  }
  const items = [...names].map(([reason, links]) => element('li', {}, hint(reason), links));
  return element('ul', { class: 'omissions' }, ...items);
}

/**
 * @param {Series} series
 * @returns {import('../widgets/grid.js').Column<Point | Omission>[]}
 */
function runColumns({ measure }) {
  /** @param {Point | Omission} run */
  const remark = (run) => {
    const text = 'reason' in run ? run.reason : valueTags(run).join(' ');
    return element('span', { class: 'reason' in run ? 'reason' : 'hint', title: text }, text);
  };
  return [
    // Tab passes the links. Enter picks a run, whose panel has its link.
    {
      title: 'Run',
      width: 'minmax(110px, 1fr)',
      cell: (run) => Object.assign(traceLink(run), { tabIndex: -1 }),
    },
    { title: 'Recorded', width: '168px', cell: timeOf },
    {
      title: 'Value',
      width: '150px',
      isNumeric: true,
      cell: (run) => ('value' in run ? exactValue(run, measure.unit) : span('hint', '–')),
    },
    { title: 'Tags', width: 'minmax(110px, 1fr)', cell: remark },
  ];
}
