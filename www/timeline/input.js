// What the pointer and the keys do on the timeline.
import { followGestures } from '../canvas/gestures.js';
import { followMovementKeys, panDrag } from '../canvas/movement.js';
import { rangeDrag } from '../canvas/range.js';
import { RULER_HEIGHT } from '../canvas/ruler.js';
import { bindFocusKeys, bindPageKeys } from '../lib/keys.js';
import { openMenu } from '../widgets/menu.js';
import { markOfBox } from './marks.js';
import { timelineMenu } from './menu.js';
import { neighbour, pick } from './picking.js';

/** @import { Spot } from '../canvas/surface.js' */
/** @import { Opened } from '../shell/workspace.js' */
/** @import { Timeline } from './timeline.js' */

/**
 * @typedef {object} Choices
 * @property {(box: import('./tiles.js').Box | undefined) => void} choose
 * @property {(range: import('../lib/address.js').Interval | null) => void} chooseRange
 */

const ARROW_PIXELS = 54;

/**
 * @param {Timeline} timeline
 * @param {Opened} opened
 * @param {Choices} choices
 */
export function followPointer(timeline, opened, choices) {
  const { viewport, scroller, surface } = timeline;
  /** @param {Spot} at */
  const hitAt = (at) => pick(timeline.scene(), at);
  followGestures(surface.canvas, {
    hover(at) {
      // Only the titles look different under the pointer.
      const isOverTitles = [at, timeline.pointer].some((spot) => spot && spot.x < timeline.gutter);
      timeline.hover(at);
      if (isOverTitles) surface.invalidate();
    },
    click(at) {
      const hit = hitAt(at);
      if (at.y < RULER_HEIGHT) choices.chooseRange(null);
      else if (!hit?.isTitle) choices.choose(hit?.box);
      else if (hit.isPin && hit.lane.track) timeline.togglePin(hit.lane.track.key);
      else if (hit.lane.foldKey) timeline.toggleFold(hit.lane.foldKey);
    },
    doubleClick(at) {
      const box = hitAt(at)?.box;
      if (box) timeline.fit(markOfBox(box));
    },
    drag(at, isShifted) {
      if (!isShifted && at.y >= RULER_HEIGHT) return panDrag(surface.canvas, viewport, scroller);
      return rangeDrag(at, (x) => viewport.timeAt(x - timeline.gutter), {
        preview: (range) => timeline.highlight({ range }),
        commit: choices.chooseRange,
      });
    },
    menu(at) {
      const spot = at ?? { x: 0, y: timeline.scene().lanesTop };
      openMenu(timelineMenu(timeline, opened, choices, hitAt(spot)), surface.toWindow(spot));
    },
    wheel({ x }, { across, down, zoom, isShifted }) {
      // Some systems turn the wheel sideways while Shift is down.
      if (isShifted) scroller.moveBy(down || across);
      else if (x < timeline.gutter) scroller.moveBy(down);
      else if (Math.abs(across) > Math.abs(down)) viewport.pan(across);
      else viewport.zoom(zoom, x - timeline.gutter);
    },
  });
}

/**
 * @param {Timeline} timeline
 * @param {Opened} opened
 * @param {Choices} choices
 */
export function followKeys(timeline, { closed }, { choose, chooseRange }) {
  const { viewport, scroller, element, highlights } = timeline;
  /** @param {1 | -1} direction */
  const step = (direction) => {
    const box = neighbour(timeline.scene(), direction);
    if (!box) return;
    choose(box);
    timeline.approach(markOfBox(box));
  };
  followMovementKeys(element, closed, viewport, () =>
    timeline.pointer ? Math.max(timeline.pointer.x - timeline.gutter, 0) : undefined,
  );
  bindPageKeys(element, closed, {
    0: () => viewport.reset(),
    ',': () => step(-1),
    '.': () => step(1),
    f() {
      const { selection, range } = highlights;
      if (selection) timeline.fit(selection);
      else if (range) viewport.fit(range.start, range.end - range.start);
      else viewport.reset();
    },
    m() {
      const { ts, dur } = highlights.selection ?? {
        ts: viewport.start,
        dur: viewport.end - viewport.start,
      };
      if (dur) chooseRange({ start: ts, end: ts + dur });
    },
    p: () => highlights.selection && timeline.togglePin(highlights.selection.track),
    Escape: () => (highlights.selection ? choose(undefined) : chooseRange(null)),
  });
  // The panels need these too, so they act only while the timeline has the focus.
  bindFocusKeys(timeline.surface.canvas, {
    ...scroller.shortcuts,
    ArrowLeft: () => viewport.pan(-ARROW_PIXELS),
    ArrowRight: () => viewport.pan(ARROW_PIXELS),
    ArrowUp: () => scroller.moveBy(-ARROW_PIXELS),
    ArrowDown: () => scroller.moveBy(ARROW_PIXELS),
  });
}
