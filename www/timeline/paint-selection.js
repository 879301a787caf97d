// Paints the outline of the selection, and the arrows of its flows.
import { clamp } from '../lib/numbers.js';
import { ROW_HEIGHT } from './layout.js';
import { rowTop, screenX } from './scene.js';

/** @import { Renderer } from '../canvas/renderer.js' */
/** @import { TimelineItem } from './items.js' */
/** @import { Scene } from './scene.js' */

const INSTANT_PADDING = 5;
const ARROW_LENGTH = 7;
const BEND = 40;
// A canvas draws huge coordinates badly.
const MAX_OFFSCREEN_PIXELS = 20_000;

/**
 * The outline uses the slice's own times, so it is visible even inside a merged run.
 * @param {Renderer} renderer
 * @param {Scene} scene
 * @param {import('./layout.js').Lane} lane
 */
export function paintSelection(renderer, scene, lane) {
  const { selection } = scene;
  if (!selection || lane.track?.key !== selection.track || selection.depth >= lane.rows) return;
  const { ts, dur, depth } = selection;
  const padding = dur ? 0 : INSTANT_PADDING;
  const left = Math.max(screenX(scene, ts) - padding, 0);
  const right = Math.min(screenX(scene, ts + dur) + padding, scene.width + INSTANT_PADDING);
  if (right < left) return;
  renderer.outline(renderer.colors.text, left, rowTop(lane, depth), right - left, ROW_HEIGHT - 1);
}

/**
 * @param {Renderer} renderer
 * @param {Scene} scene
 */
export function paintFlows(renderer, scene) {
  const { context, colors } = renderer;
  for (const { from, to } of scene.flows) {
    // A flow's target may begin before its source slice has ended.
    const start = anchor(scene, from, clamp(to.ts, from.ts, from.ts + from.dur));
    const end = anchor(scene, to, to.ts);
    if (!start || !end || (start.y === scene.lanesTop && end.y === start.y)) continue;
    context.beginPath();
    context.moveTo(start.x, start.y);
    context.bezierCurveTo(start.x + BEND, start.y, end.x - BEND, end.y, end.x - 2, end.y);
    context.strokeStyle = colors.accent;
    context.lineWidth = 1.5;
    context.stroke();
    renderer.polygon(colors.accent, [
      [end.x, end.y],
      [end.x - ARROW_LENGTH, end.y - ARROW_LENGTH / 2],
      [end.x - ARROW_LENGTH, end.y + ARROW_LENGTH / 2],
    ]);
  }
}

/**
 * Where an arrow meets a slice, which may be pinned, folded away or off screen.
 * @param {Scene} scene
 * @param {TimelineItem} item
 * @param {bigint} ts
 */
function anchor(scene, { track, depth }, ts) {
  const pinned = scene.pinned.find((lane) => lane.track?.key === track && depth < lane.rows);
  const lane = pinned ?? scene.layout.laneOf(track);
  if (!lane) return null;
  const y = rowTop(lane, depth < lane.rows ? depth : 0) + ROW_HEIGHT / 2;
  // An arrow from a track that has scrolled under the pinned ones must not seem to be theirs.
  const top = scene.pinned.length && !pinned ? scene.lanesTop : -MAX_OFFSCREEN_PIXELS;
  return {
    x: clamp(screenX(scene, ts), -MAX_OFFSCREEN_PIXELS, MAX_OFFSCREEN_PIXELS),
    y: clamp(pinned ? y : y + scene.shift, top, MAX_OFFSCREEN_PIXELS),
  };
}
