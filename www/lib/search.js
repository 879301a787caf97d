// Finding items in arrays.

/**
 * Binary search for the first item that passes `test`, which all later items must pass too. Returns
 * its index, or the array's length if there is none.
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
 * @param {number} index -1 starts from the first item, or from the last if going backwards
 * @param {number} direction
 */
export function cycled(items, index, direction) {
  return items.at(index < 0 ? Math.min(direction, 0) : (index + direction) % items.length);
}
