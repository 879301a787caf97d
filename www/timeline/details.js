// Describes the selected slice or run of samples.
import { definitions, div, element, hint, span } from '../lib/dom.js';
import { membersOf } from '../lib/exact-json.js';
import { clipped, counted, exactTime, shortTime, shownName } from '../lib/format.js';
import { lastPart, locationOf } from '../selection/libraries.js';
import { MAX_FLOWS } from '../server/slice.js';
import { button, iconButton } from '../widgets/controls.js';

/** @import { Child } from '../lib/dom.js' */
/** @import { Slice, SliceRef } from '../server/slice.js' */
/** @import { TimelineItem } from './items.js' */

/**
 * @typedef {object} DetailsContext
 * @property {TimelineItem} item
 * @property {import('./tracks.js').Track | undefined} track
 * @property {bigint} traceStart
 * @property {(TimelineItem & {count: number}) | null} run the merged run whose longest slice this is
 * @property {HTMLElement} sameName how it ranks among those of its name
 * @property {(ref: SliceRef) => void} goTo
 * @property {(item: TimelineItem) => void} fit
 * @property {() => void} chooseAsRange
 * @property {(() => void) | null} showSource null if its file is unknown
 * @property {() => void} close
 */

const MAX_ARGS = 1000;
const MAX_VALUE_LENGTH = 10_000;

/**
 * @param {Slice} slice
 * @param {DetailsContext} context
 */
export function sliceDetails(slice, context) {
  const remark = slice.unfinished ? ' (unfinished)' : slice.dur ? '' : ' (instant)';
  const facts = factsSection('Slice', context, [
    ['Duration', exactTime(slice.dur) + remark],
    ['Self time', exactTime(slice.selfDur)],
    ['Category', slice.category],
    ['Operator', slice.launch?.operator?.name ?? ''],
    ['Slice id', String(slice.id)],
  ]);
  /** @param {SliceRef} ref */
  const link = (ref) => {
    const name = shownName(ref.name);
    const attributes = { class: 'link', title: name };
    return entry(
      button(name, () => context.goTo(ref), attributes),
      shortTime(ref.dur),
    );
  };
  const { launch, outgoing } = slice;
  const incoming = slice.incoming.filter(({ from }) => from.id !== launch?.stack[0].id);
  const flows = [
    incoming.length > 0 &&
      list(
        'Flows from',
        incoming.map(({ from }) => link(from)),
      ),
    outgoing.length > 0 &&
      list(
        'Flows to',
        outgoing.map(({ to }) => link(to)),
      ),
    Math.max(slice.incoming.length, outgoing.length) === MAX_FLOWS && hint('There may be more.'),
  ];
  const stacks = [
    launch && stackSection(launch.stack.map(link), launch.stack[0].depth + 1, 'Launched by'),
    slice.isGpuWork && !launch && section('Launched by', hint('Its launch was not recorded')),
    (!slice.isGpuWork || slice.depth > 0) && stackSection(slice.ancestors.map(link), slice.depth),
  ];
  return panel(slice.name, context, facts, argsSection(slice.args), div('', ...flows, ...stacks));
}

/**
 * @param {import('../server/samples.js').StackFrame[]} stack innermost first
 * @param {DetailsContext} context
 */
export function sampleDetails([frame, ...callers], context) {
  const facts = factsSection('Samples', context, [
    ['Duration', `About ${shortTime(context.item.dur)}`],
    ['Location', locationOf(frame)],
  ]);
  const entries = callers.map((caller) =>
    entry(span('', shownName(caller.name)), lastPart(locationOf(caller))),
  );
  return panel(frame.name, context, facts, stackSection(entries, frame.depth));
}

/**
 * @param {string | null} name
 * @param {DetailsContext} context
 * @param {Child[]} columns
 */
function panel(name, { item, run, sameName, fit, chooseAsRange, showSource, close }, ...columns) {
  const header = element(
    'header',
    {},
    element('h3', { title: shownName(name) }, shownName(name)),
    run && hint(`The longest of ${counted(run.count, item.id ? 'slice' : 'frame')} drawn as one`),
    run && button('Zoom to all of them', () => fit(run)),
    showSource && button('Source', showSource, { title: 'V' }),
    button('Zoom to it', () => fit(item), { title: 'F' }),
    item.dur > 0 && button('Select as range', chooseAsRange, { title: 'M' }),
    iconButton('close', 'Close (Esc)', close),
  );
  return div('panel', header, sameName, div('columns', ...columns));
}

/**
 * @param {string} title
 * @param {DetailsContext} context
 * @param {[string, string][]} facts
 */
function factsSection(title, { item, track, traceStart }, facts) {
  /** @type {[string, string][]} */
  const all = [
    ['Start', exactTime(item.ts - traceStart)],
    ['Timestamp', `${item.ts} ns`],
    ...facts,
    [track?.thread ? 'Thread' : 'Track', track?.title ?? ''],
    ['Process', track?.group.title ?? ''],
  ];
  return section(title, definitions(all.filter(([, value]) => value)));
}

/** @param {string} args */
function argsSection(args) {
  const members = args ? membersOf(args) : [];
  /** @type {[string, string][]} */
  const shown = members
    .slice(0, MAX_ARGS)
    .map(([key, value]) => [clipped(key, MAX_VALUE_LENGTH), clipped(value, MAX_VALUE_LENGTH)]);
  return section(
    'Arguments',
    members.length ? definitions(shown) : hint('None'),
    members.length > MAX_ARGS && hint(`and ${counted(members.length - MAX_ARGS, 'other')}`),
  );
}

/**
 * @param {HTMLElement[]} entries
 * @param {number} depth
 */
function stackSection(entries, depth, title = 'Stack') {
  const node = entries.length ? list(title, entries) : section(title, hint('Nothing calls it'));
  if (depth > entries.length)
    node.append(hint(`and ${counted(depth - entries.length, 'more level')}`));
  return node;
}

/**
 * @param {string} title
 * @param {HTMLElement[]} entries
 */
function list(title, entries) {
  return section(title, element('ol', { 'aria-label': title }, ...entries));
}

/**
 * @param {HTMLElement} name
 * @param {string} remark
 */
function entry(name, remark) {
  return element('li', {}, name, span('hint', remark));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
function section(title, ...children) {
  return element('section', {}, element('h4', {}, title), ...children);
}
