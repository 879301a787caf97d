// The first click of a double click may open or close a dialog, or remove a row. The second must
// not press whatever has come under the pointer, which the user has had no time to see.
import { isAlike } from './dom.js';

export function ignoreStrayDoubleClicks() {
  /** @type {Element | null} */
  let first = null;
  /** @param {MouseEvent} event */
  const inspect = (event) => {
    const { target, detail: clickCount } = event;
    const control = target instanceof Element ? target.closest('a, button, [type=checkbox]') : null;
    if (clickCount === 1) first = control;
    if (clickCount < 2 || !control || control === first || isReplacement(control, first)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener('click', inspect, { capture: true });
}

/**
 * A button that each click draws anew, such as a column's title, may be clicked again at once. In a
 * list, a button that looks the same belongs to the next item.
 * @param {Element} control
 * @param {Element | null} first
 */
function isReplacement(control, first) {
  return first && !first.isConnected && !first.closest('li') && isAlike(control, first);
}
