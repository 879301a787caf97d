// What the keyboard does on the timeline.

/** @import { Timeline } from './timeline.js' */

const ZOOM_PER_SECOND = 20;
const PIXELS_PER_SECOND = 1000;
// A tap moves as far as holding the key for this long, however slow the frames are.
const TAP_SECONDS = 0.05;
const ARROW_PIXELS = 54;

/**
 * By position on the keyboard, so that they form a cross in every layout.
 * @type {Record<string, (timeline: Timeline, seconds: number) => void>}
 */
const HELD_KEYS = {
  KeyW: (timeline, seconds) => timeline.zoomAtPointer(ZOOM_PER_SECOND ** seconds),
  KeyS: (timeline, seconds) => timeline.zoomAtPointer(ZOOM_PER_SECOND ** -seconds),
  KeyA: ({ viewport }, seconds) => viewport.pan(-PIXELS_PER_SECOND * seconds),
  KeyD: ({ viewport }, seconds) => viewport.pan(PIXELS_PER_SECOND * seconds),
};

/** @type {Record<string, (timeline: Timeline) => void>} */
const PAGE_KEYS = {
  f: (timeline) => timeline.fitSelection(),
  0: ({ viewport }) => viewport.reset(),
  ',': (timeline) => timeline.step(-1),
  '.': (timeline) => timeline.step(1),
  escape: (timeline) => timeline.choose(undefined),
};

/**
 * The panels need these too, so they act only while the timeline has the focus.
 * @type {Record<string, (timeline: Timeline) => void>}
 */
const FOCUS_KEYS = {
  ArrowLeft: ({ viewport }) => viewport.pan(-ARROW_PIXELS),
  ArrowRight: ({ viewport }) => viewport.pan(ARROW_PIXELS),
  ArrowUp: ({ scroller }) => scroller.moveBy(-ARROW_PIXELS),
  ArrowDown: ({ scroller }) => scroller.moveBy(ARROW_PIXELS),
  PageUp: ({ scroller }) => scroller.moveBy(-scroller.element.clientHeight),
  PageDown: ({ scroller }) => scroller.moveBy(scroller.element.clientHeight),
  Home: ({ scroller }) => scroller.moveTo(0),
  End: ({ scroller }) => scroller.moveTo(Infinity),
};

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Timeline} timeline
 * @param {AbortSignal} signal that ends the listening
 */
export function followKeys(canvas, timeline, signal) {
  /** @type {Set<string>} */
  const held = new Set();
  let frame = 0;
  let movedUntil = 0;

  function glide() {
    const seconds = Math.min((performance.now() - movedUntil) / 1000, 2 * TAP_SECONDS);
    if (seconds > 0) {
      movedUntil = performance.now();
      for (const code of held) HELD_KEYS[code](timeline, seconds);
    }
    frame = held.size && !signal.aborted ? requestAnimationFrame(glide) : 0;
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const { target, code, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return held.clear();
    if (target instanceof Element && target.matches('input, textarea, select')) return;
    const action = PAGE_KEYS[key.toLowerCase()] ?? (target === canvas && FOCUS_KEYS[key]);
    if (action) action(timeline);
    else if (!(code in HELD_KEYS)) return;
    else if (!held.has(code)) {
      held.add(code);
      HELD_KEYS[code](timeline, TAP_SECONDS);
      movedUntil = performance.now() + TAP_SECONDS * 1000;
      frame ||= requestAnimationFrame(glide);
    }
    event.preventDefault();
  }

  addEventListener('keydown', onKeyDown, { signal });
  addEventListener('keyup', ({ code }) => held.delete(code), { signal });
  addEventListener('blur', () => held.clear(), { signal });
}
