// Finding items in arrays.

/**
 * The index of the first item that passes `test`, or the length. All later items must pass too.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => boolean} test
 */
export function firstWhere(items, test) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * The item after or before another, wrapping around.
 * @template Item
 * @param {Item[]} items
 * @param {number} index or -1, which gives the first or the last
 * @param {number} direction
 */
export function cycled(items, index, direction) {
  return items.at(index < 0 ? Math.min(direction, 0) : (index + direction) % items.length);
}
