// What the mouse, wheel and touch do on the timeline.

const DRAG_THRESHOLD = 4;
const ZOOM_PER_WHEEL_PIXEL = 0.003;
// A pinch arrives as Ctrl + wheel, in much smaller steps than a wheel's.
const PINCH_GAIN = 4;
const LARGEST_WHEEL_STEP = 240;
const PIXELS_PER_LINE = 32;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import('./timeline.js').Timeline} timeline
 */
export function followPointer(canvas, timeline) {
  const { viewport, scroller } = timeline;
  /** @type {{x: number, y: number, hasMoved: boolean} | null} */
  let drag = null;

  canvas.addEventListener('pointerdown', (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    canvas.setPointerCapture(event.pointerId);
    drag = { x: event.offsetX, y: event.offsetY, hasMoved: false };
  });
  canvas.addEventListener('pointermove', ({ offsetX: x, offsetY: y, isPrimary }) => {
    if (!isPrimary) return;
    if (!drag) return timeline.hover({ x, y });
    if (!drag.hasMoved && Math.hypot(x - drag.x, y - drag.y) < DRAG_THRESHOLD) return;
    timeline.hover(null);
    canvas.style.cursor = 'grabbing';
    viewport.pan(drag.x - x);
    scroller.moveBy(drag.y - y);
    drag = { x, y, hasMoved: true };
  });
  canvas.addEventListener('pointerup', ({ offsetX: x, offsetY: y }) => {
    if (drag && !drag.hasMoved) timeline.click(x, y);
    drag = null;
    timeline.hover({ x, y });
  });
  canvas.addEventListener('pointercancel', () => (drag = null));
  canvas.addEventListener('pointerleave', () => timeline.hover(null));
  canvas.addEventListener('dblclick', (event) => timeline.fitAt(event.offsetX, event.offsetY));

  /** @param {WheelEvent} event */
  function onWheel(event) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    const x = event.offsetX - timeline.gutter;
    // Some systems turn the wheel sideways while Shift is down.
    if (event.shiftKey) scroller.moveBy(down || across);
    else if (x < 0) scroller.moveBy(down);
    else if (Math.abs(across) > Math.abs(down)) viewport.pan(across);
    else {
      const step = Math.min(Math.abs(down) * (event.ctrlKey ? PINCH_GAIN : 1), LARGEST_WHEEL_STEP);
      viewport.zoom(Math.exp(-Math.sign(down) * step * ZOOM_PER_WHEEL_PIXEL), x);
    }
  }
  canvas.addEventListener('wheel', onWheel, { passive: false });
}
