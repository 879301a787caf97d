// Paints one frame: the lanes with their titles, the ruler, and what is selected.
import { paintRange } from '../canvas/range.js';
import { paintGrid, paintRuler, RULER_HEIGHT } from '../canvas/ruler.js';
import { ROW_HEIGHT, TITLE_HEIGHT } from './layout.js';
import { paintCounter } from './paint-counter.js';
import { paintFlows, paintSelection } from './paint-marks.js';
import { paintSlices } from './paint-slices.js';
import { PIN_WIDTH, titleMiddle } from './picking.js';
import { screenX } from './scene.js';

/** @import { Pen } from '../canvas/pen.js' */
/** @import { Lane } from './layout.js' */
/** @import { Scene } from './scene.js' */

/** @type {[number, number][]} */
const FOLD_MARK = [[-4, -2], [4, -2], [0, 3]]; // prettier-ignore
/** @type {[number, number][]} */
const PIN = [[-3, -6], [3, -6], [2, -2], [4.5, 1], [0.7, 1], [0, 7], [-0.7, 1], [-4.5, 1], [-2, -2]]; // prettier-ignore

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {import('./tracks.js').Track | null} hovered whose title has the pointer
 */
export function paint(pen, scene, hovered) {
  const { gutter, width, height, lanesTop } = scene;
  /**
   * @param {Lane[]} lanes
   * @param {number} top
   * @param {number} bottom
   */
  const paintBand = (lanes, top, bottom) =>
    pen.within(0, top, width, bottom - top, () => {
      for (const lane of lanes) paintEvents(pen, scene, lane);
      pen.box(pen.colors.border, gutter - 1, 0, 1, height);
      for (const lane of lanes) paintTitle(pen, scene, lane, lane.track === hovered);
    });
  paintGrid(pen, scene);
  paintBand(scene.lanes, lanesTop, height);
  paintBand(scene.pinned, RULER_HEIGHT, lanesTop);
  if (scene.pinned.length) pen.box(pen.colors.muted, 0, lanesTop - 1, width, 1);
  pen.within(gutter, 0, width, height, () => paintFlows(pen, scene));
  paintRuler(pen, scene);
  if (scene.range) paintRange(pen, scene, scene.range);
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
  const paintTile = lane.rows ? paintSlices : paintCounter;
  /**
   * @param {number} from
   * @param {number} to
   * @param {() => void} draw
   */
  const between = (from, to, draw) => {
    const [left, right] = [Math.max(from, gutter), Math.min(to, width)];
    if (left < right) pen.within(left, 0, right - left, height, draw);
  };
  const from = latest.start > viewport.first ? screenX(scene, latest.start) : gutter;
  const to = latest.end <= viewport.last ? screenX(scene, latest.end) : width;
  between(gutter, from, () => paintTile(pen, scene, lane, widest));
  between(from, to, () => paintTile(pen, scene, lane, latest));
  between(to, width, () => paintTile(pen, scene, lane, widest));
  between(gutter, width, () => paintSelection(pen, scene, lane));
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Lane} lane
 * @param {boolean} isHovered
 */
function paintTitle(pen, scene, lane, isHovered) {
  const { colors } = pen;
  const { track, top } = lane;
  const isContinued = Boolean(track?.continues) && !scene.pinned.includes(lane);
  if (!track) pen.box(colors.surface, 0, top, scene.width, TITLE_HEIGHT);
  if (!isContinued) pen.box(track ? colors.grid : colors.border, 0, top - 1, scene.width, 1);

  const middle = titleMiddle(scene, lane);
  const x = track ? 32 : 24;
  const room = (track ? scene.gutter - PIN_WIDTH : scene.width) - x;
  if (isContinued) pen.text(colors.muted, '↳ overlapping', x, middle, room);
  else pen.text(colors.text, lane.title, x, middle, room);
  if (lane.foldKey) {
    pen.polygon(
      colors.muted,
      FOLD_MARK.map(([a, b]) =>
        lane.isFolded ? [x - 10 + b, middle + a] : [x - 10 + a, middle + b],
      ),
    );
  }
  if (!track) return;
  const isPinned = scene.layout.pinned.has(track.key);
  if (isPinned || isHovered) {
    pen.polygon(
      isPinned ? colors.accent : colors.muted,
      PIN.map(([a, b]) => [scene.gutter - PIN_WIDTH / 2 + a, middle + b]),
    );
  }
  if (scene.loader.tilesOf(track)?.latest.isPartial && lane.rows > 1) {
    pen.text(colors.warning, 'Incomplete: zoom in', x, middle + ROW_HEIGHT, room);
  }
}
