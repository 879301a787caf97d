// The timeline's context menu.
import { amendAddress } from '../lib/address.js';
import { shownName } from '../lib/format.js';
import { showThreadGraph } from '../selection/threads.js';
import { copy } from '../widgets/dialog.js';
import { itemOfBox } from './items.js';
import { ALL_GROUPS } from './layout.js';

/** @import { MenuItem } from '../widgets/menu.js' */
/** @import { SelectionActions } from './input.js' */
/** @import { Timeline } from './timeline.js' */

/**
 * @param {Timeline} timeline
 * @param {import('../shell/workspace.js').TraceContext} context
 * @param {SelectionActions} actions
 * @param {import('./picking.js').Hit | null} hit
 * @returns {MenuItem[]}
 */
export function timelineMenu(timeline, context, actions, hit) {
  const { layout } = timeline;
  /** @type {MenuItem[]} */
  const items = hit?.box ? boxItems(timeline, actions, hit.box) : [];
  const track = hit?.lane.track;
  if (track) {
    const { key, title, thread } = track;
    items.push(
      title,
      {
        label: 'Pin to the top',
        isChecked: layout.pinned.has(key),
        action: () => timeline.togglePin(key),
      },
      thread !== null && {
        label: 'Flame graph of this thread',
        action: () => showThreadGraph(context, thread),
      },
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
    { label: 'Collapse all', action: () => timeline.fold([ALL_GROUPS]) },
    { label: 'Expand all', action: () => timeline.fold([]) },
  ];
}

/**
 * @param {Timeline} timeline
 * @param {SelectionActions} actions
 * @param {import('./tiles.js').Box} box
 * @returns {MenuItem[]}
 */
function boxItems(timeline, { chooseRange }, box) {
  const item = itemOfBox(box);
  const range = { start: item.ts, end: item.ts + item.dur };
  return [
    shownName(box.name),
    { label: 'Zoom to it', action: () => timeline.fit(item) },
    item.dur > 0 && { label: 'Select its time as the range', action: () => chooseRange(range) },
    { label: 'Find others of this name', action: () => amendAddress({ find: box.name }) },
    { label: 'Copy name', action: () => copy(box.name ?? '', 'Name') },
    '',
  ];
}
