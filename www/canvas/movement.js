// Zooming and panning by keys and by dragging, shared by the timeline and the flame graph.
import { isShown } from '../lib/dom.js';
import { bindPageKeys, isKeyConsumed } from '../lib/keys.js';

/** @import { Scroller } from './scroller.js' */
/** @import { Viewport } from './viewport.js' */

export const STEP_ZOOM = 2;
const ZOOM_PER_SECOND = 20;
const PIXELS_PER_SECOND = 1000;
// A tap moves as far as holding the key for this long, whatever the frame rate.
const TAP_SECONDS = 0.05;

/**
 * Keyed by physical position (event.code), so that WASD works in every keyboard layout.
 * @type {Record<string, (viewport: Viewport, seconds: number, x?: number) => void>}
 */
const HELD_KEYS = {
  KeyW: (viewport, seconds, x) => viewport.zoom(ZOOM_PER_SECOND ** seconds, x),
  KeyS: (viewport, seconds, x) => viewport.zoom(ZOOM_PER_SECOND ** -seconds, x),
  KeyA: (viewport, seconds) => viewport.pan(-PIXELS_PER_SECOND * seconds),
  KeyD: (viewport, seconds) => viewport.pan(PIXELS_PER_SECOND * seconds),
};

/**
 * @param {Element} owner
 * @param {AbortSignal} signal removes the listeners
 * @param {Viewport} viewport
 * @param {() => number | undefined} pivot returns the pixel to zoom around
 */
export function bindMovementKeys(owner, signal, viewport, pivot) {
  /** @type {Set<string>} */
  const held = new Set();
  let frame = 0;
  let movedUntil = 0;

  function glide() {
    const seconds = Math.min((performance.now() - movedUntil) / 1000, 2 * TAP_SECONDS);
    if (seconds > 0) {
      movedUntil = performance.now();
      for (const code of held) HELD_KEYS[code](viewport, seconds, pivot());
    }
    frame = held.size && !signal.aborted ? requestAnimationFrame(glide) : 0;
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const { code } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return held.clear();
    if (!(code in HELD_KEYS) || held.has(code) || isKeyConsumed(event) || !isShown(owner)) return;
    held.add(code);
    HELD_KEYS[code](viewport, TAP_SECONDS, pivot());
    movedUntil = performance.now() + TAP_SECONDS * 1000;
    frame ||= requestAnimationFrame(glide);
  }

  const zoomIn = () => viewport.zoom(STEP_ZOOM, pivot());
  const zoomOut = () => viewport.zoom(1 / STEP_ZOOM, pivot());
  bindPageKeys(owner, signal, { '+': zoomIn, '=': zoomIn, '-': zoomOut });
  addEventListener('keydown', onKeyDown, { signal });
  addEventListener('keyup', ({ code }) => held.delete(code), { signal });
  addEventListener('blur', () => held.clear(), { signal });
}

/**
 * A drag that pans the viewport and scrolls vertically.
 * @param {HTMLCanvasElement} canvas
 * @param {Viewport} viewport
 * @param {Scroller} scroller
 * @returns {import('./gestures.js').Drag}
 */
export function panDrag(canvas, viewport, scroller) {
  return {
    move(to, from) {
      canvas.style.cursor = 'grabbing';
      viewport.pan(from.x - to.x);
      scroller.moveBy(from.y - to.y);
    },
  };
}
