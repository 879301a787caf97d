// Lays out the boxes of a flame graph, and finds a box's neighbours.
import { cycled, firstWhere } from '../lib/search.js';
import { familyOf } from '../selection/libraries.js';

/** @import { Flame, FlameBox } from '../server/analysis.js' */

/**
 * @typedef {object} BoxPosition `left` and `right` are fractions of the zoomed box.
 * @property {number} left
 * @property {number} right
 * @property {number} row
 * @property {boolean} isAncestor of the zoomed box
 * @property {string | null | undefined} family
 */

/** @typedef {FlameBox & BoxPosition} PositionedBox */

export const ROW_HEIGHT = 20;

export class FlameLayout {
  /** @type {PositionedBox[][]} Each row is ordered from left to right. */
  rows = [];
  /** @type {Map<string, PositionedBox>} */
  byId = new Map();

  /** @param {Flame} flame */
  constructor(flame) {
    this.flame = flame;
    const { boxes, zoomed } = flame;
    const { weight: whole, depth: zoomedDepth } = boxes[zoomed];
    /** Where the next box of each row starts. */
    const edges = [0];
    for (const [index, box] of boxes.entries()) {
      const isAncestor = index < zoomed;
      const row = isAncestor ? index : zoomed + box.depth - zoomedDepth;
      const left = edges[row];
      const right = isAncestor ? 1 : left + box.weight / whole;
      edges[row] = right;
      edges[row + 1] = left;
      const positioned = { ...box, left, right, row, isAncestor, family: familyOf(box) };
      (this.rows[row] ??= []).push(positioned);
      this.byId.set(box.id, positioned);
    }
  }

  get zoomedBox() {
    return this.rows[this.flame.zoomed][0];
  }

  /**
   * @param {number} row
   * @param {number} fraction
   * @returns {PositionedBox | undefined}
   */
  boxAt(row, fraction) {
    const boxes = this.rows[row] ?? [];
    const box = boxes[firstWhere(boxes, ({ right }) => right > fraction)];
    return box?.left <= fraction ? box : undefined;
  }

  /** @param {PositionedBox} box */
  parentOf({ row, left, right }) {
    return this.boxAt(row - 1, (left + right) / 2);
  }

  /**
   * The search's next or previous match, going from the widest to the narrowest.
   * @param {PositionedBox | undefined} box
   * @param {1 | -1} direction
   */
  matchAfter(box, direction) {
    const matches = this.rows
      .flat()
      .filter(({ matches }) => matches)
      .sort((a, b) => b.weight - a.weight);
    return cycled(matches, box ? matches.indexOf(box) : -1, direction);
  }

  /**
   * The heaviest child, which starts at its parent's left edge.
   * @param {PositionedBox} box
   */
  childOf({ row, left }) {
    return this.boxAt(row + 1, left);
  }

  /**
   * @param {PositionedBox} box
   * @param {1 | -1} direction
   * @returns {PositionedBox | undefined}
   */
  neighbourOf(box, direction) {
    const boxes = this.rows[box.row];
    return boxes[boxes.indexOf(box) + direction];
  }
}
