// Keeps the address and the timeline in step on the window, the scrolling, the folds and the pins.
import { readAddress, readInterval, record } from '../lib/address.js';
import { isShown } from '../lib/dom.js';
import { Delayed } from '../lib/timing.js';

const PAUSE_MS = 200;
const KEYS = ['from', 'to', 'scroll', 'fold', 'pin'];

export class Place {
  #rest = new Delayed(() => this.#write(), PAUSE_MS);
  #known = '';
  #timeline;

  /** @param {import('./timeline.js').Timeline} timeline */
  constructor(timeline) {
    this.#timeline = timeline;
  }

  /** Call this whenever the timeline has moved. */
  save() {
    this.#rest.restart();
  }

  /** Moves the timeline, if something else has changed the address. */
  restore() {
    // A move just before the view was hidden has not been written yet.
    if (placeInAddress() === this.#known) return this.save();
    this.#known = placeInAddress();
    const timeline = this.#timeline;
    const address = readAddress();
    const [folded, pinned] = ['fold', 'pin'].map((key) => address.get(key)?.split('.') ?? []);
    const window = readInterval('from', 'to');
    if (window) timeline.viewport.show(window.start, window.end);
    else timeline.viewport.reset();
    timeline.layout.pinned = new Set(pinned);
    timeline.fold(folded);
    timeline.scroller.moveTo(Number(address.get('scroll')) || 0);
    this.#rest.cancel();
  }

  #write() {
    const { viewport, scroller, layout, element } = this.#timeline;
    if (!isShown(element)) return;
    record({
      from: viewport.isWhole ? null : String(viewport.start),
      to: viewport.isWhole ? null : String(viewport.end),
      scroll: scroller.position ? String(Math.round(scroller.position)) : null,
      fold: [...layout.folded].join('.') || null,
      pin: [...layout.pinned].join('.') || null,
    });
    this.#known = placeInAddress();
  }
}

function placeInAddress() {
  const address = readAddress();
  return JSON.stringify(KEYS.map((key) => address.get(key)));
}
