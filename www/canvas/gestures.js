// Turns the events of a mouse, wheel or finger on a canvas into gestures.

/** @import { CanvasPoint } from './surface.js' */

/**
 * @typedef {object} Drag
 * @property {(to: CanvasPoint, from: CanvasPoint) => void} move `from` is the previous `to`
 * @property {() => void} [end]
 */

/**
 * @typedef {object} Wheel A turn of the wheel or a move of two fingers, in pixels.
 * @property {number} across
 * @property {number} down
 * @property {number} zoom `down`, converted to a zoom factor
 * @property {boolean} isPinch also true while Ctrl or ⌘ is held
 * @property {boolean} isShifted
 */

/**
 * @typedef {object} Gestures
 * @property {(at: CanvasPoint | null) => void} hover
 * @property {(at: CanvasPoint) => void} click
 * @property {(at: CanvasPoint, isShifted: boolean) => Drag} [drag]
 * @property {(at: CanvasPoint) => void} [doubleClick]
 * @property {(at: CanvasPoint | null) => void} [menu] `at` is null if the keyboard opened the menu
 * @property {(at: CanvasPoint, wheel: Wheel) => void} [wheel]
 */

const DRAG_THRESHOLD = 4;
const ZOOM_PER_WHEEL_PIXEL = 0.003;
// A pinch on a touchpad arrives as Ctrl + wheel, in much smaller steps than a wheel's.
const PINCH_GAIN = 4;
const MAX_WHEEL_STEP = 240;
const PIXELS_PER_LINE = 32;

/** @param {MouseEvent} event */
const pointOf = ({ offsetX: x, offsetY: y }) => ({ x, y });

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Gestures} gestures
 */
export function bindGestures(canvas, gestures) {
  bindPresses(canvas, gestures);
  const { doubleClick, menu, wheel } = gestures;
  canvas.addEventListener('pointerleave', () => gestures.hover(null));
  canvas.addEventListener('dblclick', (event) => doubleClick?.(pointOf(event)));
  canvas.addEventListener('contextmenu', (event) => {
    if (!menu) return;
    event.preventDefault();
    gestures.hover(null);
    const isTouch = event instanceof PointerEvent && event.pointerType === 'touch';
    menu(event.button === 2 || event.ctrlKey || isTouch ? pointOf(event) : null);
  });
  if (!wheel) return;
  bindPinch(canvas, wheel);
  /** @param {WheelEvent} event */
  const onWheel = (event) => {
    event.preventDefault();
    wheel(pointOf(event), wheelOf(event));
  };
  canvas.addEventListener('wheel', onWheel, { passive: false });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Gestures} gestures
 */
function bindPresses(canvas, gestures) {
  /** @type {{at: CanvasPoint, drag?: Drag} | null} */
  let press = null;

  function cancel() {
    press?.drag?.end?.();
    press = null;
  }

  canvas.addEventListener('pointerdown', (event) => {
    if (!event.isPrimary) return cancel(); // a second finger begins a pinch
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    press = { at: pointOf(event) };
  });
  canvas.addEventListener('pointermove', (event) => {
    const at = pointOf(event);
    if (!event.isPrimary) return;
    if (!press) return gestures.hover(event.pointerType === 'touch' ? null : at);
    if (!press.drag && Math.hypot(at.x - press.at.x, at.y - press.at.y) < DRAG_THRESHOLD) return;
    gestures.hover(null);
    press.drag ??= gestures.drag?.(press.at, event.shiftKey) ?? { move() {} };
    press.drag.move(at, press.at);
    press.at = at;
  });
  canvas.addEventListener('pointerup', (event) => {
    if (press?.drag) press.drag.end?.();
    else if (press) gestures.click(pointOf(event));
    press = null;
    gestures.hover(pointOf(event));
  });
  canvas.addEventListener('pointercancel', cancel);
}

/**
 * Two fingers pan and zoom as they do on a touchpad, so that what they touch stays under them.
 * @param {HTMLCanvasElement} canvas
 * @param {NonNullable<Gestures['wheel']>} wheel
 */
function bindPinch(canvas, wheel) {
  /** @type {Map<number, CanvasPoint>} */
  const fingers = new Map();
  const measure = () => {
    const [a, b] = fingers.values();
    const apart = Math.max(Math.hypot(a.x - b.x, a.y - b.y), 1);
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, apart };
  };
  canvas.addEventListener('pointerdown', (event) => {
    if (event.isPrimary) fingers.clear();
    if (event.pointerType === 'touch') fingers.set(event.pointerId, pointOf(event));
  });
  canvas.addEventListener('pointermove', (event) => {
    if (!fingers.has(event.pointerId)) return;
    const from = fingers.size === 2 && measure();
    fingers.set(event.pointerId, pointOf(event));
    if (!from) return;
    const to = measure();
    const still = { across: 0, down: 0, zoom: 1, isPinch: false, isShifted: false };
    wheel(to, { ...still, across: from.x - to.x });
    wheel(to, { ...still, zoom: to.apart / from.apart, isPinch: true });
  });
  for (const type of /** @type {const} */ (['pointerup', 'pointercancel'])) {
    canvas.addEventListener(type, ({ pointerId }) => fingers.delete(pointerId));
  }
}

/**
 * @param {WheelEvent} event
 * @returns {Wheel}
 */
function wheelOf({ deltaMode, deltaX, deltaY, ctrlKey, metaKey, shiftKey }) {
  const unit = deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
  const down = deltaY * unit;
  const step = Math.min(Math.abs(down) * (ctrlKey ? PINCH_GAIN : 1), MAX_WHEEL_STEP);
  const zoom = Math.exp(-Math.sign(down) * step * ZOOM_PER_WHEEL_PIXEL);
  return { across: deltaX * unit, down, zoom, isPinch: ctrlKey || metaKey, isShifted: shiftKey };
}
