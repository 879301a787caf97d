// Paints one frame: the ruler, the lanes with their titles, and the selection.
import { exactTime } from '../lib/format.js';
import { ROW_HEIGHT, RULER_HEIGHT, TITLE_HEIGHT } from './layout.js';
import { paintCounter } from './paint-counter.js';
import { paintSlices } from './paint-slices.js';
import { rulerTicks } from './ruler.js';
import { laneTop, rowTop, screenX } from './scene.js';

/** @import { Lane } from './layout.js' */
/** @import { Pen } from './pen.js' */
/** @import { Scene } from './scene.js' */

/**
 * @param {Pen} pen
 * @param {Scene} scene
 */
export function paint(pen, scene) {
  const { gutter, width, height } = scene;
  const { colors } = pen;
  const { base, ticks } = rulerTicks(scene.viewport);
  pen.begin(width, height);
  pen.within(gutter, 0, width, height, () => {
    for (const { x } of ticks) pen.box(colors.grid, gutter + x, 0, 1, height);
    for (const lane of scene.lanes) paintEvents(pen, scene, lane);
    paintSelection(pen, scene);
  });
  pen.box(colors.border, gutter - 1, 0, 1, height);
  for (const lane of scene.lanes) paintTitle(pen, scene, lane);

  pen.box(colors.background, 0, 0, width, RULER_HEIGHT);
  pen.box(colors.border, 0, RULER_HEIGHT - 1, width, 1);
  if (base) pen.text(colors.text, exactTime(base), 12, RULER_HEIGHT / 2, gutter - 16);
  for (const { x, label } of ticks) {
    if (x < 0) continue;
    pen.box(colors.border, gutter + x, 6, 1, RULER_HEIGHT - 6);
    const left = gutter + x + 5;
    // Cut off by the edge, "200 ms" would read as 20.
    if (left + pen.measure(label) > width) continue;
    pen.text(colors.muted, label, left, RULER_HEIGHT / 2, width);
  }
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Lane} lane
 */
function paintEvents(pen, scene, lane) {
  const tiles = lane.track && scene.loader.tilesOf(lane.track);
  if (!tiles) return;
  const { latest, widest } = tiles;
  const { viewport, gutter, width, height } = scene;
  const paintTile = lane.track?.kind === 'counter' ? paintCounter : paintSlices;
  /**
   * @param {import('./tiles.js').Tile} tile
   * @param {number} from
   * @param {number} to
   */
  const paintPart = (tile, from, to) => {
    const [left, right] = [Math.max(from, gutter), Math.min(to, width)];
    if (left >= right) return;
    pen.within(left, 0, right - left, height, () => paintTile(pen, scene, lane, tile));
  };
  const from = latest.start > viewport.first ? screenX(scene, latest.start) : gutter;
  const to = latest.end <= viewport.last ? screenX(scene, latest.end) : width;
  paintPart(widest, gutter, from);
  paintPart(latest, from, to);
  paintPart(widest, to, width);
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Lane} lane
 */
function paintTitle(pen, scene, lane) {
  const { colors } = pen;
  const { track } = lane;
  const top = laneTop(scene, lane);
  const bottom = top + lane.height;
  const isContinued = Boolean(track?.overflow_of);
  if (!track) pen.box(colors.surface, 0, top, scene.width, lane.height);
  if (!isContinued) pen.box(colors.border, 0, top - 1, scene.width, 1);

  // The title of a tall track stays in sight while its rows scroll by.
  const middle = Math.min(Math.max(top, RULER_HEIGHT), bottom - TITLE_HEIGHT) + TITLE_HEIGHT / 2;
  const x = track ? 32 : 24;
  const room = (track ? scene.gutter : scene.width) - x - 6;
  if (isContinued) pen.text(colors.muted, '↳ overlapping', x, middle, room);
  else pen.text(colors.text, lane.title, x, middle, room);
  if (lane.foldKey) paintFoldMark(pen, x - 10, middle, lane.isFolded);
  if (track && scene.loader.tilesOf(track)?.latest.isPartial && lane.rows > 1) {
    pen.text(colors.warning, 'Incomplete: zoom in', x, middle + ROW_HEIGHT, room);
  }
}

/**
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 * @param {boolean} isFolded
 */
function paintFoldMark(pen, x, y, isFolded) {
  const down = [
    [-4, -2],
    [4, -2],
    [0, 3],
  ];
  pen.polygon(
    pen.colors.muted,
    down.map(([a, b]) => (isFolded ? [x + b, y + a] : [x + a, y + b])),
  );
}

/**
 * It is drawn from the slice's own times, so it shows even inside a merged run.
 * @param {Pen} pen
 * @param {Scene} scene
 */
function paintSelection({ context, colors }, scene) {
  const { selection } = scene;
  const lane = selection && scene.lanes.find(({ track }) => track?.id === selection.trackId);
  if (!lane || selection.depth >= lane.rows) return;
  const padding = selection.dur ? 0 : 5;
  const left = Math.max(screenX(scene, selection.ts) - padding, 0);
  const right = Math.min(screenX(scene, selection.ts + selection.dur) + padding, scene.width + 9);
  if (right < left) return;
  context.strokeStyle = colors.text;
  context.lineWidth = 2;
  const top = rowTop(scene, lane, selection.depth);
  context.strokeRect(Math.round(left), top, Math.max(Math.round(right - left), 2), ROW_HEIGHT - 1);
}
