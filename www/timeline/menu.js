// The timeline's context menu.
import { amend } from '../lib/address.js';
import { shownName } from '../lib/format.js';
import { exactly } from '../lib/patterns.js';
import { copy } from '../widgets/dialog.js';
import { markOfBox } from './marks.js';

/** @import { MenuItem } from '../widgets/menu.js' */
/** @import { Choices } from './input.js' */
/** @import { Timeline } from './timeline.js' */

/**
 * @param {Timeline} timeline
 * @param {import('../shell/workspace.js').Opened} opened
 * @param {Choices} choices
 * @param {import('./picking.js').Hit | null} hit
 * @returns {MenuItem[]}
 */
export function timelineMenu(timeline, { selection }, choices, hit) {
  const { layout } = timeline;
  const groups = [...layout.tracks.values()].map(({ group }) => group.key);
  /** @type {MenuItem[]} */
  const items = hit?.box ? boxItems(timeline, choices, hit.box) : [];
  const track = hit?.lane.track;
  if (track) {
    const { key, title, thread } = track;
    const showGraph = () => selection.change({ view: 'flame', thread: exactly(thread ?? '') });
    items.push(
      title,
      {
        label: 'Pin to the top',
        isChecked: layout.pinned.has(key),
        action: () => timeline.togglePin(key),
      },
      thread !== null && { label: 'Flame graph of this thread', action: showGraph },
      '',
    );
  }
  const foldKey = hit?.lane.foldKey;
  return [
    ...items,
    foldKey
      ? {
          label: hit.lane.isFolded ? 'Expand' : 'Collapse',
          action: () => timeline.toggleFold(foldKey),
        }
      : false,
    { label: 'Collapse all', action: () => timeline.fold(groups) },
    { label: 'Expand all', action: () => timeline.fold([]) },
  ];
}

/**
 * @param {Timeline} timeline
 * @param {Choices} choices
 * @param {import('./tiles.js').Box} box
 * @returns {MenuItem[]}
 */
function boxItems(timeline, { chooseRange }, box) {
  const mark = markOfBox(box);
  const range = { start: mark.ts, end: mark.ts + mark.dur };
  return [
    shownName(box.name),
    { label: 'Zoom to it', action: () => timeline.fit(mark) },
    mark.dur > 0 && { label: 'Select its time as the range', action: () => chooseRange(range) },
    { label: 'Find others of this name', action: () => amend({ find: box.name }) },
    { label: 'Copy name', action: () => copy(box.name ?? '', 'Name') },
    '',
  ];
}
