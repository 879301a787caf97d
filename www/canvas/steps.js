// Paints values that hold until the next one, as a stepped area.

/** @typedef {{value: number | null, min: number | null, max: number | null}} Step One pixel. */

const AREA_OPACITY = 0.25;

/**
 * @template {Step} Point
 * @param {import('./renderer.js').Renderer} renderer
 * @param {string} color
 * @param {Point[]} points in time order
 * @param {{xOf(point: Point): number, yOf(value: number): number, end: number}} scales
 */
export function paintSteps(renderer, color, points, { xOf, yOf, end }) {
  for (const [index, point] of points.entries()) {
    const { min, max, value } = point;
    const next = points[index + 1];
    const left = Math.max(xOf(point), 0);
    const width = Math.min(next ? xOf(next) : end, end) - left;
    if (width < 0 || value === null) continue;
    const y = yOf(value);
    renderer.context.globalAlpha = AREA_OPACITY;
    // Each pixel is tinted once, or dense parts would be darker.
    if (renderer.spansPixel(left, width))
      renderer.box(color, left, Math.min(y, yOf(0)), width, Math.abs(y - yOf(0)));
    renderer.context.globalAlpha = 1;
    renderer.box(color, left, y, width, 1.5);
    // The vertical edge spans the pixel's minimum and maximum, so that no spike is lost.
    const before = points[index - 1]?.value ?? value;
    const peak = yOf(Math.max(max ?? value, before));
    renderer.box(color, left, peak, 1, yOf(Math.min(min ?? value, before)) - peak + 1);
  }
}
