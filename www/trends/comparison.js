// The panel for the picked runs. With two, it lists the functions that explain their difference.
import { barColumn, nameColumn } from '../functions/columns.js';
import { addressOfFunction, identityOf } from '../functions/identity.js';
import { linkTo, navigate, readAddress, withChanges } from '../lib/address.js';
import { div, element, fill, hint, notice } from '../lib/dom.js';
import { amount, counted, grouped, messageOf } from '../lib/format.js';
import { identityText } from '../lib/patterns.js';
import { changeText } from '../selection/summary.js';
import { ApiError } from '../server/client.js';
import { fetchTopOfChosen } from '../server/published.js';
import { textRows } from '../server/query.js';
import { button, iconButton } from '../widgets/controls.js';
import { Grid } from '../widgets/grid.js';
import { Pane } from '../widgets/pane.js';
import { exactValue, percentChange, timeOf, traceLink, valueTags } from './describe.js';
import { joinNumbered, namePattern } from './numbered.js';
import { suspectsFirst } from './suspects.js';

/** @import { Top, TopRow } from '../server/analysis.js' */
/** @import { Measure } from './measure.js' */
/** @import { Point } from './series.js' */
/** @typedef {TopRow & import('./suspects.js').Change} Row */

const MAX_ROWS = '10000';
const MIN_WAITING_RATIO = 1.05;
const ORDER = 'Large changes come first, by percent: a cause grows faster than what waits for it.';
// By `caused`, a rank that only passes on another's delay might come first.
const WAITING = `SELECT (SELECT sum(waited) FROM torch_stragglers), rank
  FROM torch_stragglers WHERE own_delay > 0 ORDER BY own_delay DESC LIMIT 1`;

export class Comparison {
  #header = element('header');
  #key = '';
  /** @type {Grid<Row>} */
  #grid = new Grid('Changed functions', {
    open: (row) => navigate({ plot: 'function', ...this.#costs, ...addressOfFunction(row) }),
  });
  /** @type {import('../lib/address.js').Changes} What the table adds up. */
  #costs = {};
  #pane;
  #catalog;

  /**
   * @param {import('../library/catalog.js').Catalog} catalog
   * @param {AbortSignal} closed
   */
  constructor(catalog, closed) {
    this.#catalog = catalog;
    this.#pane = new Pane('', closed);
    const attributes = { class: 'comparison', 'aria-label': 'Comparison' };
    this.element = element('section', attributes, this.#header, this.#pane.element);
  }

  /**
   * @param {Measure} measure
   * @param {Point[]} picked up to two, the older first
   */
  show(measure, picked) {
    const rank = readAddress().get('rank');
    const key = JSON.stringify([measure, picked, rank]);
    if (key === this.#key) return;
    this.#key = key;
    this.#costs = { metric: measure.metric, at: measure.at };
    const [older, newer] = picked;
    const runs = picked.map((point) => runLine(point, measure.unit));
    const clear = iconButton('close', 'Pick no run', () => navigate({ run: '', rank: null }));
    fill(this.#header, div('runs', ...runs), clear).hidden = !older;
    // The old functions must not stay under the new runs' names.
    this.#pane.clear();
    if (!newer) {
      const title = older ? 'Click another point to compare' : 'Click two points to compare them';
      fill(this.#pane.element, notice(title, hint('A double-click opens a point’s trace.')));
      return;
    }
    this.#pane.load(
      key,
      (signal) =>
        Promise.all([
          fetchChanges(measure, older, newer, rank, signal),
          !rank &&
            this.#hasRanks(measure, picked) &&
            fetchWaiting(older, newer, signal).catch((error) =>
              remark(`Waiting in collectives could not be measured. ${messageOf(error)}`),
            ),
        ]),
      ([{ top, options }, waiting]) =>
        div(
          'view',
          div('toolbar', totalLine(top, options), ...links(older, newer, options)),
          rank ? rankRemark(rank) : waiting,
          this.#table(measure, older, newer, top),
        ),
    );
  }

  /**
   * @param {Measure} measure
   * @param {Point[]} picked
   */
  #hasRanks({ metric }, picked) {
    const traces = picked.map(({ id }) => this.#catalog.find(id));
    const sizes = traces.map((trace) => trace?.ranks?.count ?? trace?.counts?.sources ?? 1);
    return metric === 'duration' && sizes.every((size) => size > 1);
  }

  /**
   * @param {Measure} measure
   * @param {Point} older
   * @param {Point} newer
   * @param {Top} top
   */
  #table(measure, older, newer, top) {
    const { stepCount: oldSteps = 1 } = older;
    const { stepCount: newSteps = 1 } = newer;
    const isPerStep = oldSteps !== newSteps;
    const rows = joinNumbered(top.rows).map((row) => {
      const before = (row.base_self ?? 0) / (isPerStep ? oldSteps : 1);
      const after = (row.new_self ?? 0) / (isPerStep ? newSteps : 1);
      return { ...row, before, after, self: after - before };
    });
    // A query's value may be a rate, which falls as the costs grow.
    const change =
      measure.kind === 'query' ? top.total - (top.base_total ?? 0) : newer.value - older.value;
    const ordered = suspectsFirst(rows, change < 0 ? -1 : 1);
    if (!ordered.length) return notice('No function changed');
    const counts = `${grouped(oldSteps)} and ${counted(newSteps, 'step')}`;
    const perStep = `The runs have ${counts} over all ranks, so the table gives the cost per step.`;
    return div(
      'view',
      isPerStep && remark(perStep),
      this.#grid.show(columnsOf({ ...top, rows: ordered }), ordered),
      element('p', { class: 'hint order' }, ORDER),
    );
  }
}

/**
 * @param {Point} point
 * @param {string | null} unit
 */
function runLine(point, unit) {
  const details = [timeOf(point), ...valueTags(point)].join(' · ');
  return div(
    '',
    traceLink(point),
    element('strong', {}, exactValue(point, unit)),
    element('span', { class: 'hint', title: details }, details),
  );
}

/**
 * @param {Measure} measure
 * @param {Point} older
 * @param {Point} newer
 * @param {string | null} rank
 * @param {AbortSignal} signal
 */
async function fetchChanges({ metric, at }, older, newer, rank, signal) {
  const { frame } = newer;
  /** @param {string | null} focus */
  const compare = async (focus) => {
    const options = withChanges({ base: older.id, metric, at, rank, focus });
    const top = await fetchTopOfChosen(newer.id, withChanges({ limit: MAX_ROWS }, options), signal);
    return { top, options };
  };
  // A row that joins numbered names stands for several functions.
  const isJoined = frame?.name?.endsWith('#*');
  const focus = frame && (isJoined ? namePattern(frame.name) : identityText(identityOf(frame)));
  return compare(focus ?? null).catch((error) => {
    if (frame && error instanceof ApiError && error.code === 'needs_stacks') return compare(null);
    throw error;
  });
}

/**
 * Says which rank to look at, if the ranks waited longer for each other. The sums over all ranks
 * hide a function that became slower on only one.
 * @param {Point} older
 * @param {Point} newer
 * @param {AbortSignal} signal
 */
async function fetchWaiting(older, newer, signal) {
  const [[old], [[after, label] = []]] = await Promise.all(
    [older, newer].map(({ id }) => textRows(id, WAITING, signal)),
  );
  const rank = /^rank (\d+)$/.exec(label ?? '')?.[1];
  if (!old || !rank || Number(after) <= MIN_WAITING_RATIO * Number(old[0])) return false;
  const waits = changeText(Number(old[0]), Number(after), 'ns');
  return remark(
    `Waiting in collectives: ${waits}. In ${newer.name}, ${label} held the others up most. `,
    button(`Compare only ${label}`, () => navigate({ rank }), { class: 'link' }),
  );
}

/** @param {import('../lib/dom.js').Child[]} children */
function remark(...children) {
  return element('p', { class: 'remark' }, ...children);
}

/** @param {string} rank */
function rankRemark(rank) {
  const all = button('Compare all ranks', () => navigate({ rank: null }), { class: 'link' });
  return remark(`Only rank ${rank} is compared. `, all);
}

/**
 * @param {Top} top
 * @param {URLSearchParams} options
 */
function totalLine({ metric, unit, total, base_total: base = 0 }, options) {
  const what = options.has('at') ? 'Live at the peak' : `Total ${metric}`;
  return element(
    'p',
    { class: 'summary' },
    options.has('focus') ? `${what} in stacks with this function ` : `${what} `,
    element('strong', {}, changeText(base, total, unit)),
  );
}

/**
 * Links to the same comparison in the newer trace's views.
 * @param {Point} older
 * @param {Point} newer
 * @param {URLSearchParams} options
 */
function links(older, { id, isElsewhere }, options) {
  if (isElsewhere || older.isElsewhere) return [];
  const selection = Object.fromEntries(options);
  return Object.entries({ flame: 'Flame graph', functions: 'Functions' }).map(([view, title]) =>
    element('a', { href: linkTo({ trace: id, view, ...selection }) }, title),
  );
}

/**
 * @param {Top & {rows: Row[]}} top
 * @returns {import('../widgets/grid.js').Column<Row>[]}
 */
function columnsOf(top) {
  /**
   * @param {string} title
   * @param {(row: Row) => string} cell
   */
  const figure = (title, cell) => ({ title, width: '92px', isNumeric: true, cell });
  return [
    nameColumn('Function', top.rows),
    barColumn('Self', 'self', top),
    figure('Percent', ({ before, after }) => percentChange(before, after) || 'new'),
    figure('Before', ({ before }) => amount(before, top.unit)),
    figure('After', ({ after }) => amount(after, top.unit)),
  ];
}
