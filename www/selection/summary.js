// Describes the total of a selection in words.
import { element, hint, notice } from '../lib/dom.js';
import { amount, share } from '../lib/format.js';

/** @import { Summary } from '../server/analysis.js' */

/** @param {Summary} summary */
export function summaryLine(summary) {
  const { metric, unit, total, removed, stackless, base_total: base, unmatched } = summary;
  const isChange = base !== undefined;
  const figure = isChange ? changeText(base, total, unit) : amount(total, unit);
  const headline = unit === 'count' ? `${figure} ${metric}` : figure;
  const remarks = [
    summary.estimated && 'stacks are estimated',
    removed && `filters removed ${share(removed, total + removed)}`,
    stackless && `${share(stackless, total)} has no stack`,
    summary.other_categories &&
      `${share(summary.other_categories, total)} is in calls to other categories`,
  ];
  return element(
    'p',
    { class: 'summary' },
    'Total ',
    element('strong', {}, headline),
    ...remarks.map((remark) => (remark ? ` · ${remark}` : null)),
    unmatched ? element('span', { class: 'unmatched', title: unmatched }, ` · ${unmatched}`) : null,
  );
}

/**
 * Such as "10 ms → 15 ms (+5 ms, +50.0%)".
 * @param {number} before
 * @param {number} after
 * @param {string | null} unit
 * @param {typeof amount} format
 */
export function changeText(before, after, unit, format = amount) {
  const change = after - before;
  const ratio = before && change ? `, ${change > 0 ? '+' : '−'}${share(change, before)}` : '';
  const difference = (change > 0 ? '+' : '') + format(change, unit);
  return `${format(before, unit)} → ${format(after, unit)} (${difference}${ratio})`;
}

/** @param {Summary} summary of a selection without functions */
export function nothingNotice({ total, removed, unmatched }) {
  if (unmatched && !total) return notice('Nothing matches', hint(unmatched));
  if (total) return notice('No stacks', hint('None were recorded for this metric.'));
  if (removed) return notice('Nothing is left', hint('The filters removed every stack.'));
  return notice('Nothing here', hint('Nothing of this metric was recorded in the selection.'));
}
