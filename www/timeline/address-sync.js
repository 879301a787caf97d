// Keeps the timeline's window, scroll position, folds and pins in sync with the address.
import { parseInteger, readAddress, readInterval, recordInAddress } from '../lib/address.js';
import { isShown } from '../lib/dom.js';
import { Debouncer } from '../lib/timing.js';
import { PAGE_SIZE } from './track-list.js';

const PAUSE_MS = 200;
const KEYS = ['from', 'to', 'scroll', 'scroll_from', 'fold', 'pin', 'track'];

export class AddressSync {
  #debouncedWrite = new Debouncer(() => this.#write(), PAUSE_MS);
  #lastSynced = '';
  #timeline;

  /** @param {import('./timeline.js').Timeline} timeline */
  constructor(timeline) {
    this.#timeline = timeline;
  }

  /** Call this whenever the timeline has moved. */
  save() {
    this.#debouncedWrite.restart();
  }

  /** Moves the timeline, if something else has changed the address. Returns whether it did. */
  restore() {
    if (stateInAddress() === this.#lastSynced) {
      // A move just before the view was hidden has not been written yet.
      this.save();
      return false;
    }
    this.#lastSynced = stateInAddress();
    const timeline = this.#timeline;
    const address = readAddress();
    const [folded, pinned] = ['fold', 'pin'].map((key) => address.get(key)?.split('.') ?? []);
    const window = readInterval('from', 'to');
    if (window) timeline.viewport.show(window.start, window.end);
    else timeline.showWork();
    timeline.layout.pinned = new Set(pinned);
    timeline.fold(folded);
    const offset = Number(address.get('scroll')) || 0;
    const position = parseInteger(address.get('scroll_from'));
    if (position === null) timeline.scroller.restore(offset);
    else timeline.scrollToPlace({ position: Number(position), offset });
    timeline.scrollToGroupOf(address.get('track'));
    this.#debouncedWrite.cancel();
    return true;
  }

  #write() {
    const { viewport, scroller, layout, element, place, wantedTrack, highlights } = this.#timeline;
    if (!isShown(element)) return;
    // Beyond the first page, a height depends on which tracks happen to have been loaded.
    const isRelative = place.position >= PAGE_SIZE;
    const scroll = isRelative ? place.offset : scroller.position;
    // Without a position, a link would move the receiver's timeline to the selection.
    const hasSelection = highlights.selection !== null;
    const hasWindow = hasSelection || !this.#timeline.showsWork;
    recordInAddress({
      from: hasWindow ? String(viewport.start) : null,
      to: hasWindow ? String(viewport.end) : null,
      scroll: scroll || hasSelection ? String(Math.round(scroll)) : null,
      scroll_from: isRelative ? String(place.position) : null,
      fold: [...layout.folded].join('.') || null,
      pin: [...layout.pinned].join('.') || null,
      // Once the timeline is there, the scroll position takes over.
      track: wantedTrack,
    });
    this.#lastSynced = stateInAddress();
  }
}

function stateInAddress() {
  const address = readAddress();
  return JSON.stringify(KEYS.map((key) => address.get(key)));
}
