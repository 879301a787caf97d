// The timeline's pointer and keyboard handling.
import { bindGestures } from '../canvas/gestures.js';
import { bindMovementKeys, panDrag } from '../canvas/movement.js';
import { rangeDrag } from '../canvas/range.js';
import { RULER_HEIGHT } from '../canvas/ruler.js';
import { bindFocusKeys, bindPageKeys } from '../lib/keys.js';
import { openMenu } from '../widgets/menu.js';
import { BoxClicks } from './box-clicks.js';
import { itemOfBox, selectedInAddress } from './items.js';
import { timelineMenu } from './menu.js';
import { firstOnScreen, pick } from './picking.js';

/** @import { CanvasPoint } from '../canvas/surface.js' */
/** @import { TraceContext } from '../shell/workspace.js' */
/** @import { Timeline } from './timeline.js' */

/**
 * @typedef {object} SelectionActions
 * @property {(box: import('./tiles.js').Box | undefined) => void} choose
 * @property {(direction: 1 | -1) => void} step selects the next or previous item in the row
 * @property {(range: import('../lib/address.js').Interval | null) => void} chooseRange
 */

const ARROW_PIXELS = 54;

/**
 * @param {Timeline} timeline
 * @param {TraceContext} context
 * @param {SelectionActions} actions
 */
export function bindPointer(timeline, context, actions) {
  const { viewport, scroller, surface } = timeline;
  /** @param {CanvasPoint} at */
  const hitAt = (at) => pick(timeline.scene(), at);
  const clicks = new BoxClicks(surface.canvas, context.closed, (box) =>
    timeline.fit(itemOfBox(box)),
  );
  bindGestures(surface.canvas, {
    hover(at) {
      // Only titles change on hover, so a move elsewhere needs no redraw.
      const isOverTitles = [at, timeline.pointer].some(
        (point) => point && point.x < timeline.gutter,
      );
      timeline.hover(at);
      if (isOverTitles) surface.invalidate();
    },
    click(at) {
      if (clicks.isSecond) return;
      const hit = hitAt(at);
      clicks.box = hit?.box;
      if (at.y < RULER_HEIGHT) actions.chooseRange(null);
      else if (hit?.isCut) timeline.revealCutRows(hit.lane);
      else if (!hit?.isTitle) actions.choose(hit?.box);
      else if (hit.isPin && hit.lane.track) timeline.togglePin(hit.lane.track.key);
      else if (hit.lane.foldKey) timeline.toggleFold(hit.lane.foldKey);
    },
    drag(at, isShifted) {
      if (!isShifted && at.y >= RULER_HEIGHT) return panDrag(surface.canvas, viewport, scroller);
      return rangeDrag(at, (x) => viewport.timeAt(x - timeline.gutter), {
        preview: (range) => timeline.highlight({ range }),
        commit: actions.chooseRange,
      });
    },
    menu(at) {
      const point = at ?? { x: 0, y: timeline.scene().lanesTop };
      openMenu(timelineMenu(timeline, context, actions, hitAt(point)), surface.toWindow(point));
    },
    wheel({ x }, { across, down, zoom, isPinch, isShifted }) {
      // Some systems turn the wheel sideways while Shift is down.
      if (isShifted) scroller.moveBy(down || across);
      else if (x < timeline.gutter && !isPinch) scroller.moveBy(down);
      else if (Math.abs(across) > Math.abs(down)) viewport.pan(across);
      else viewport.zoom(zoom, Math.max(x - timeline.gutter, 0));
    },
  });
}

/**
 * @param {Timeline} timeline
 * @param {TraceContext} context
 * @param {SelectionActions} actions
 */
export function bindKeys(timeline, { closed }, { choose, step, chooseRange }) {
  const { viewport, scroller, element, highlights } = timeline;
  /** @param {1 | -1} direction */
  const move = (direction) =>
    selectedInAddress() ? step(direction) : choose(firstOnScreen(timeline.scene()));
  bindMovementKeys(element, closed, viewport, () =>
    timeline.pointer ? Math.max(timeline.pointer.x - timeline.gutter, 0) : undefined,
  );
  bindPageKeys(element, closed, {
    0: () => viewport.reset(),
    ',': () => move(-1),
    '.': () => move(1),
    c: () => timeline.toggleAllFolds(),
    f() {
      const { selection, range } = highlights;
      if (selection) timeline.fit(selection);
      else if (range) viewport.fit(range.start, range.end - range.start);
      else timeline.showWork();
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
  // The panels use these keys too, so they apply only while the canvas has the focus.
  bindFocusKeys(timeline.surface.canvas, {
    ...scroller.shortcuts,
    ArrowLeft: () => viewport.pan(-ARROW_PIXELS),
    ArrowRight: () => viewport.pan(ARROW_PIXELS),
    ArrowUp: () => scroller.moveBy(-ARROW_PIXELS),
    ArrowDown: () => scroller.moveBy(ARROW_PIXELS),
  });
}
