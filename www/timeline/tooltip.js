// The box that follows the pointer and says what is under it.
import { element, fill, hint } from '../lib/dom.js';
import { clipped, counted, grouped, shortTime, sliceName } from '../lib/format.js';

/** @import { Hit } from './picking.js' */

const GAP = 14;
const LONGEST_TITLE = 300;

export class Tooltip {
  element = element('div', { class: 'tooltip', role: 'tooltip', hidden: '' });

  /**
   * @param {Hit | null} hit
   * @param {{x: number, y: number}} pointer
   * @param {{width: number, height: number}} area that the box must stay in
   */
  show(hit, { x, y }, area) {
    const text = hit && describe(hit);
    this.element.hidden = !text;
    if (!text) return;
    fill(this.element, element('p', {}, clipped(text.title, LONGEST_TITLE)), hint(text.detail));
    const { offsetWidth: width, offsetHeight: height, style } = this.element;
    style.left = `${Math.max(0, Math.min(x + GAP, area.width - width))}px`;
    style.top = `${y + GAP + height > area.height ? y - GAP - height : y + GAP}px`;
  }

  hide() {
    this.element.hidden = true;
  }
}

/** @param {Hit} hit */
function describe({ lane, isTitle, box, point }) {
  if (box) {
    const name = sliceName(box.name);
    const time = shortTime(BigInt(box.dur));
    if (box.count > 1) {
      return { title: `${counted(box.count, 'slice')} in ${time}`, detail: `Longest: ${name}` };
    }
    if (box.unfinished) return { title: name, detail: `At least ${time}: it never ends` };
    return { title: name, detail: box.dur === '0' ? 'Instant' : time };
  }
  if (point) {
    const [value, min, max] = [point.value, point.min, point.max].map((number) =>
      number === null ? 'not finite' : grouped(number),
    );
    const range = `, the last of ${counted(point.count, 'value')} from ${min} to ${max}`;
    return { title: lane.title, detail: point.count > 1 ? value + range : value };
  }
  if (!isTitle || !lane.track) return null;
  const { event_count: count, kind, overflow_of: continues } = lane.track;
  const size = counted(count, kind === 'counter' ? 'value' : 'slice');
  return { title: lane.title, detail: continues ? `${size}, overlapping those above` : size };
}
