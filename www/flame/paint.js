// Paints the boxes of a flame graph that are on screen.
import { amount, signedAmount } from '../lib/format.js';
import { firstWhere } from '../lib/search.js';
import { boxName } from './describe.js';
import { ROW_HEIGHT } from './layout.js';

/** @import { Pen } from '../canvas/pen.js' */
/** @import { FlameLayout, PlacedBox } from './layout.js' */

/**
 * @typedef {object} FlameScene
 * @property {FlameLayout} layout
 * @property {(fraction: number) => number} xOf
 * @property {number} scroll
 * @property {number} width
 * @property {number} height
 * @property {PlacedBox | undefined} selected
 * @property {PlacedBox | undefined} hovered
 */

const BOX_HEIGHT = ROW_HEIGHT - 1;
const MIN_LABEL_WIDTH = 26;
const PADDING = 5;
const FAINT = 0.45;
// A change of more than these parts of a box's larger side takes the next stronger colour.
const CHANGE_STEPS = [0.02, 0.15, 0.35, 0.65];

/**
 * @param {Pen} pen
 * @param {FlameScene} scene
 */
export function paintFlame(pen, scene) {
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
  for (const box of boxes) paintBox(pen, scene, box);
  /**
   * @param {PlacedBox} box
   * @param {string} color
   */
  const outline = (box, color) => {
    const { x, y, across } = rectangleOf(scene, box);
    if (across > 0) pen.outline(color, x + 1, y + 1, across - 2, BOX_HEIGHT - 2);
  };
  // Wherever else the function under the pointer is called.
  for (const box of boxes) {
    if (box.name === hovered?.name && box.file === hovered.file) outline(box, pen.colors.muted);
  }
  if (selected) outline(selected, pen.colors.text);
}

/**
 * The part of a box that is on screen.
 * @param {FlameScene} scene
 * @param {PlacedBox} box
 */
export function rectangleOf({ xOf, scroll, width }, { left, right, row }) {
  const x = Math.max(xOf(left), 0);
  const full = Math.min(xOf(right), width) - x;
  // A gap tells neighbours of one colour apart.
  return { x, y: row * ROW_HEIGHT - scroll, across: full > 2 ? full - 1 : full };
}

/**
 * @param {Pen} pen
 * @param {FlameScene} scene
 * @param {PlacedBox} box
 */
function paintBox(pen, scene, box) {
  const { flame } = scene.layout;
  const { x, y, across } = rectangleOf(scene, box);
  const isMuted = !box.depth || (flame.matched !== undefined && !box.matches);
  pen.context.globalAlpha = box.isAncestor && !isMuted ? FAINT : 1;
  pen.box(isMuted ? pen.colors.raised : colorOf(pen, box), x, y, across, BOX_HEIGHT);
  pen.context.globalAlpha = 1;
  if (across < MIN_LABEL_WIDTH) return;

  const color = isMuted ? pen.colors.muted : pen.colors.boxText;
  const name = boxName(box);
  const middle = y + BOX_HEIGHT / 2;
  const room = across - 2 * PADDING;
  pen.text(color, name, x + PADDING, middle, room);
  const spare = room - pen.measure(name) - 3 * PADDING;
  if (spare <= 0) return;
  const value =
    box.change === undefined ? amount(box.total, flame.unit) : signedAmount(box.change, flame.unit);
  if (pen.measure(value) > spare) return;
  pen.context.globalAlpha = isMuted ? 1 : 0.7;
  pen.text(color, value, x + PADDING + room - pen.measure(value), middle, spare);
  pen.context.globalAlpha = 1;
}

/**
 * @param {Pen} pen
 * @param {PlacedBox} box
 */
function colorOf(pen, { name, family, change, total, base_total: base = 0 }) {
  if (change === undefined) return pen.colors.of(name, family);
  const part = Math.abs(change) / Math.max(Math.abs(total), Math.abs(base));
  const strength = CHANGE_STEPS.filter((step) => part > step).length;
  const ramp = change > 0 ? pen.colors.growth : pen.colors.shrinkage;
  return ramp[strength - 1] ?? pen.colors.neutral;
}
