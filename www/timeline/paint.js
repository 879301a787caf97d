// Paints one frame: the lanes with their titles, the ruler, and what is selected.
import { paintRange } from '../canvas/range.js';
import { paintGrid, paintRuler, RULER_HEIGHT } from '../canvas/ruler.js';
import { counted } from '../lib/format.js';
import { ROW_HEIGHT, TITLE_HEIGHT } from './layout.js';
import { paintCounter } from './paint-counter.js';
import { paintFlows, paintSelection } from './paint-selection.js';
import { paintSlices } from './paint-slices.js';
import { PIN_WIDTH, titleMiddle } from './picking.js';
import { rowTop, screenX } from './scene.js';

/** @import { Renderer } from '../canvas/renderer.js' */
/** @import { Lane } from './layout.js' */
/** @import { Scene } from './scene.js' */

/** @type {[number, number][]} */
const FOLD_ARROW = [[-4, -2], [4, -2], [0, 3]]; // prettier-ignore
/** @type {[number, number][]} */
const PIN = [[-3, -6], [3, -6], [2, -2], [4.5, 1], [0.7, 1], [0, 7], [-0.7, 1], [-4.5, 1], [-2, -2]]; // prettier-ignore

/**
 * @param {Renderer} renderer
 * @param {Scene} scene
 * @param {import('./tracks.js').Track | null} hovered the track whose title is under the pointer
 */
export function paint(renderer, scene, hovered) {
  const { gutter, width, height, lanesTop } = scene;
  /**
   * @param {Lane[]} lanes
   * @param {number} top
   * @param {number} bottom
   */
  const paintBand = (lanes, top, bottom) =>
    renderer.within(0, top, width, bottom - top, () => {
      for (const lane of lanes) paintEvents(renderer, scene, lane);
      renderer.box(renderer.colors.border, gutter - 1, 0, 1, height);
      for (const lane of lanes) paintTitle(renderer, scene, lane, lane.track === hovered);
    });
  paintGrid(renderer, scene);
  paintBand(scene.lanes, lanesTop, height);
  paintBand(scene.pinned, RULER_HEIGHT, lanesTop);
  if (scene.pinned.length) renderer.box(renderer.colors.muted, 0, lanesTop - 1, width, 1);
  renderer.within(gutter, 0, width, height, () => paintFlows(renderer, scene));
  paintRuler(renderer, scene);
  if (scene.range) paintRange(renderer, scene, scene.range);
}

/**
 * @param {Renderer} renderer
 * @param {Scene} scene
 * @param {Lane} lane
 */
function paintEvents(renderer, scene, lane) {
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
    if (left < right) renderer.within(left, 0, right - left, height, draw);
  };
  const from = latest.start > viewport.first ? screenX(scene, latest.start) : gutter;
  const to = latest.end <= viewport.last ? screenX(scene, latest.end) : width;
  between(gutter, from, () => paintTile(renderer, scene, lane, widest));
  between(from, to, () => paintTile(renderer, scene, lane, latest));
  between(to, width, () => paintTile(renderer, scene, lane, widest));
  between(gutter, width, () => paintSelection(renderer, scene, lane));
}

/**
 * @param {Renderer} renderer
 * @param {Scene} scene
 * @param {Lane} lane
 * @param {boolean} isHovered
 */
function paintTitle(renderer, scene, lane, isHovered) {
  const { colors } = renderer;
  const { track, top } = lane;
  if (lane.missing) {
    renderer.text(colors.muted, lane.title, 32, titleMiddle(scene, lane), scene.gutter);
    return;
  }
  const isContinued = Boolean(track?.continues) && !scene.pinned.includes(lane);
  if (!track) renderer.box(colors.surface, 0, top, scene.width, TITLE_HEIGHT);
  if (!isContinued) renderer.box(track ? colors.grid : colors.border, 0, top - 1, scene.width, 1);

  const middle = titleMiddle(scene, lane);
  // A pinned lane has no heading to be indented under, and needs the room for its rank.
  const x = scene.pinned.includes(lane) ? 12 : track ? 32 : 24;
  const room = (track ? scene.gutter - PIN_WIDTH : scene.width) - x;
  if (isContinued) renderer.text(colors.muted, '↳ overlapping', x, middle, room);
  else renderer.text(colors.text, lane.title, x, middle, room);
  if (lane.foldKey) {
    renderer.polygon(
      colors.muted,
      FOLD_ARROW.map(([a, b]) =>
        lane.isFolded ? [x - 10 + b, middle + a] : [x - 10 + a, middle + b],
      ),
    );
  }
  if (!track) return;
  const isPinned = scene.layout.pinned.has(track.key);
  if (isPinned || isHovered) {
    renderer.polygon(
      isPinned ? colors.accent : colors.muted,
      PIN.map(([a, b]) => [scene.gutter - PIN_WIDTH / 2 + a, middle + b]),
    );
  }
  if (lane.cutRows) {
    const text = `${counted(lane.cutRows, 'more row')}…`;
    renderer.text(colors.accent, text, x, rowTop(lane, lane.rows) + ROW_HEIGHT / 2, room);
  }
  if (scene.loader.tilesOf(track)?.latest.isPartial && lane.rows > 1) {
    renderer.text(colors.warning, 'Incomplete: zoom in', x, middle + ROW_HEIGHT, room);
  }
}
