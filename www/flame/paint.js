// Paints the boxes of a flame graph that are on screen.
import { identityOf, isFunction } from '../functions/identity.js';
import { amount, signedAmount } from '../lib/format.js';
import { firstWhere } from '../lib/search.js';
import { boxName } from './describe.js';
import { ROW_HEIGHT } from './layout.js';

/** @import { Renderer } from '../canvas/renderer.js' */
/** @import { FlameLayout, PositionedBox } from './layout.js' */

/**
 * @typedef {object} FlameScene
 * @property {FlameLayout} layout
 * @property {(fraction: number) => number} xOf
 * @property {number} scroll
 * @property {number} width
 * @property {number} height
 * @property {PositionedBox | undefined} selected
 * @property {PositionedBox | undefined} hovered
 */

const BOX_HEIGHT = ROW_HEIGHT - 1;
const MIN_LABEL_WIDTH = 26;
const PADDING = 5;
const FAINT = 0.45;
// Thresholds for each stronger colour: a box's change, as a fraction of its larger total.
const CHANGE_STEPS = [0.02, 0.15, 0.35, 0.65];

/**
 * @param {Renderer} renderer
 * @param {FlameScene} scene
 */
export function paintFlame(renderer, scene) {
  const { layout, xOf, scroll, width, height, selected, hovered } = scene;
  const firstRow = Math.floor(scroll / ROW_HEIGHT);
  const boxes = layout.rows
    .slice(firstRow, Math.ceil((scroll + height) / ROW_HEIGHT))
    .flatMap((row) =>
      row.slice(
        firstWhere(row, ({ right }) => xOf(right) > 0),
        firstWhere(row, ({ left }) => xOf(left) >= width),
      ),
    );
  for (const box of boxes) paintBox(renderer, scene, box);
  /**
   * @param {PositionedBox} box
   * @param {string} color
   */
  const outline = (box, color) => {
    const { x, y, across } = rectangleOf(scene, box);
    if (across > 0) renderer.outline(color, x + 1, y + 1, across - 2, BOX_HEIGHT - 2);
  };
  // Outline every box of the function under the pointer.
  const identity = hovered && identityOf(hovered);
  for (const box of boxes) {
    if (identity && box.name === hovered.name && isFunction(box, identity))
      outline(box, renderer.colors.muted);
  }
  if (selected) outline(selected, renderer.colors.text);
}

/**
 * The part of a box that is on screen.
 * @param {FlameScene} scene
 * @param {PositionedBox} box
 */
export function rectangleOf({ xOf, scroll, width }, { left, right, row }) {
  const x = Math.max(xOf(left), 0);
  const full = Math.min(xOf(right), width) - x;
  // A gap tells neighbours of one colour apart.
  return { x, y: row * ROW_HEIGHT - scroll, across: full > 2 ? full - 1 : full };
}

/**
 * @param {Renderer} renderer
 * @param {FlameScene} scene
 * @param {PositionedBox} box
 */
function paintBox(renderer, scene, box) {
  const { flame } = scene.layout;
  const { x, y, across } = rectangleOf(scene, box);
  const isMuted = !box.depth || (flame.matched !== undefined && !box.matches);
  renderer.context.globalAlpha = box.isAncestor && !isMuted ? FAINT : 1;
  renderer.box(isMuted ? renderer.colors.raised : colorOf(renderer, box), x, y, across, BOX_HEIGHT);
  renderer.context.globalAlpha = 1;
  if (across < MIN_LABEL_WIDTH) return;

  const color = isMuted ? renderer.colors.muted : renderer.colors.boxText;
  const name = boxName(box);
  const middle = y + BOX_HEIGHT / 2;
  const room = across - 2 * PADDING;
  renderer.text(color, name, x + PADDING, middle, room);
  const spare = room - renderer.measure(name) - 3 * PADDING;
  if (spare <= 0) return;
  const value =
    box.change === undefined ? amount(box.total, flame.unit) : signedAmount(box.change, flame.unit);
  if (renderer.measure(value) > spare) return;
  renderer.context.globalAlpha = isMuted ? 1 : 0.7;
  renderer.text(color, value, x + PADDING + room - renderer.measure(value), middle, spare);
  renderer.context.globalAlpha = 1;
}

/**
 * @param {Renderer} renderer
 * @param {PositionedBox} box
 */
function colorOf(renderer, { name, family, change, total, base_total: base = 0 }) {
  if (change === undefined) return renderer.colors.of(name, family);
  const part = Math.abs(change) / Math.max(Math.abs(total), Math.abs(base));
  const strength = CHANGE_STEPS.filter((step) => part > step).length;
  const ramp = change > 0 ? renderer.colors.growth : renderer.colors.shrinkage;
  return ramp[strength - 1] ?? renderer.colors.neutral;
}
