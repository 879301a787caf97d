// The name and figures of a flame graph's box, as text.
import { amount, grouped, share, shownName } from '../lib/format.js';
import { changeText } from '../selection/summary.js';

/** @import { Flame, FlameBox } from '../server/analysis.js' */

/** @param {FlameBox} box */
export function boxName({ depth, name }) {
  return depth ? shownName(name) : 'All';
}

/**
 * @param {FlameBox} box
 * @param {Flame} flame
 * @returns {[term: string, value: string][]}
 */
export function boxFigures(box, { unit, total, estimated }) {
  const [totalTerm, selfTerm] =
    estimated && box.depth ? ['Estimated total', 'Estimated self'] : ['Total', 'Self'];
  if (box.change !== undefined) {
    return [
      [totalTerm, changeText(box.base_total ?? 0, box.total, unit)],
      [selfTerm, changeText(box.base_self ?? 0, box.self, unit)],
    ];
  }
  /** @type {[string, string][]} */
  const figures = [
    [totalTerm, `${amount(box.total, unit)} (${share(box.total, total)})`],
    [selfTerm, `${amount(box.self, unit)} (${share(box.self, total)})`],
  ];
  return box.count ? [...figures, ['Count', grouped(box.count)]] : figures;
}
