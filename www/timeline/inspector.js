// Looks up the item that the address selects, outlines it on the timeline, and shows its details.
import { amendAddress, readAddress } from '../lib/address.js';
import { messageOf } from '../lib/format.js';
import { bindPageKeys } from '../lib/keys.js';
import { findStack } from '../server/samples.js';
import { findSlice } from '../server/slice.js';
import { findSampledFrame } from '../server/timeline.js';
import { showSource } from '../source/address.js';
import { toast } from '../widgets/dialog.js';
import { Pane } from '../widgets/pane.js';
import { sampleDetails, sliceDetails } from './details.js';
import {
  addressOfBox,
  addressOfSlice,
  selectedInAddress,
  itemOfBox,
  itemOfSlice,
  NO_ITEM,
} from './items.js';
import { findNeighbour } from './neighbours.js';
import { SameName } from './same-name.js';
import { keyOfMatch } from './search-state.js';
import { samplesKey, trackKey } from './tracks.js';

/** @import { Slice } from '../server/slice.js' */
/** @import { TimelineItem, ItemAddress } from './items.js' */

// How many presses of a held key may wait for the server.
const MAX_WAITING_STEPS = 4;

export class Inspector {
  /** @type {Slice | null} */
  #slice = null;
  /** @type {(TimelineItem & {count: number}) | null} The clicked box, if it is a merged run. */
  #run = null;
  /** @type {'click' | 'step' | 'link'} How the item being looked up was selected. */
  #cause = 'link';
  /** @type {{hasWindow: boolean, hasScroll: boolean}} What the link to that item had. */
  #link = { hasWindow: false, hasScroll: false };
  /** @type {(1 | -1)[]} */
  #steps = [];
  /** @type {(() => void) | null} */
  #showSource = null;
  #timeline;
  #closed;
  #traceId;
  #chooseRange;
  #sameName;
  #selection;
  #metrics;

  /**
   * @param {import('./timeline.js').Timeline} timeline
   * @param {import('../shell/workspace.js').TraceContext} context
   * @param {import('./input.js').SelectionActions['chooseRange']} chooseRange
   */
  constructor(timeline, { trace, closed, selection }, chooseRange) {
    this.#selection = selection;
    this.#metrics = trace.metrics.map(({ name }) => name);
    this.#timeline = timeline;
    this.#closed = closed;
    this.#traceId = trace.id;
    this.#chooseRange = chooseRange;
    this.#sameName = new SameName(trace.id, closed);
    this.pane = new Pane('details', closed);
    /** @param {import('../server/slice.js').SliceRef | undefined} ref */
    const follow = (ref) => ref && this.goTo(addressOfSlice(ref));
    bindPageKeys(this.pane.element, closed, {
      ']': () => follow(this.#slice?.outgoing[0]?.to),
      '[': () => follow(this.#slice?.incoming[0]?.from),
      v: () => this.#showSource?.(),
      u: () => follow(this.#slice?.ancestors[0]),
    });
  }

  /** @param {import('./tiles.js').Box | undefined} box that is on screen */
  choose(box) {
    const item = box ? itemOfBox(box) : null;
    const count = box?.count ?? 1;
    this.#run = item && count > 1 ? { ...item, count } : null;
    this.#cause = 'click';
    if (!this.#run) this.#timeline.highlight({ selection: item });
    amendAddress(box ? addressOfBox(box) : NO_ITEM);
  }

  /** @param {ItemAddress} address of an item that may be off screen */
  goTo(address) {
    this.#cause = 'step';
    amendAddress(address);
    const { selection } = this.#timeline.highlights;
    if (selection && this.pane.element.ariaBusy === 'false') this.#timeline.approach(selection);
  }

  /** @param {1 | -1} direction along the selected item's row */
  async step(direction) {
    const steps = this.#steps;
    if (steps.length === MAX_WAITING_STEPS || steps.push(direction) > 1) return;
    const timeline = this.#timeline;
    for (; steps.length; steps.shift()) {
      await this.pane.loaded;
      const item = timeline.highlights.selection;
      if (!item) continue;
      try {
        const next = await findNeighbour(this.#traceId, timeline, item, steps[0], this.#closed);
        if (next && item === timeline.highlights.selection) this.goTo(next);
      } catch (error) {
        if (!this.#closed.aborted) toast(messageOf(error));
      }
    }
  }

  /** @param {boolean} hasMoved whether the address has just moved the timeline */
  update(hasMoved) {
    const selected = selectedInAddress();
    const [hasWindow, hasScroll] = ['from', 'scroll'].map((key) => readAddress().has(key));
    this.#link = { hasWindow, hasScroll };
    // A link to the item that is selected already has to bring it into view again.
    if (hasMoved && !(hasWindow && hasScroll)) this.pane.clear();
    this.pane.element.hidden = !selected;
    if (!selected) {
      this.#timeline.highlight({ selection: null, flows: [] });
      this.pane.clear();
    } else if ('sliceId' in selected) this.#loadSlice(selected.sliceId);
    else this.#loadSamples(selected);
  }

  /** @param {bigint} id */
  #loadSlice(id) {
    this.pane.load(
      `slice ${id}`,
      async (signal) => {
        const slice = await findSlice(this.#traceId, id, signal);
        await this.#timeline.list.find([trackKey(slice.trackId)]);
        return slice;
      },
      (slice) =>
        sliceDetails(slice, this.#present(itemOfSlice(slice), slice, String(id), slice.frame)),
    );
  }

  /** @param {import('../server/samples.js').SampledRun} run */
  #loadSamples(run) {
    this.pane.load(
      `samples ${readAddress().get('sample')}`,
      // The extent comes from the server, since an older link has only the part that was on screen.
      (signal) =>
        Promise.all([
          findStack(this.#traceId, run.stackId, signal),
          findSampledFrame(this.#traceId, run, signal),
          this.#timeline.list.find([samplesKey(run.threadId)]),
        ]),
      ([stack, frame]) =>
        sampleDetails(stack, this.#present(itemOfBox(frame), null, keyOfMatch(frame), stack[0])),
    );
  }

  /**
   * @param {TimelineItem} item
   * @param {Slice | null} slice
   * @param {string} key as the server's search takes it
   * @param {import('../server/analysis.js').Frame | null} frame
   * @returns {import('./details.js').DetailsContext}
   */
  #present(item, slice, key, frame) {
    const timeline = this.#timeline;
    const flows = (slice ? [...slice.incoming, ...slice.outgoing] : []).map(({ from, to }) => ({
      from: itemOfSlice(from),
      to: itemOfSlice(to),
    }));
    this.#slice = slice;
    this.#showSource = frame?.file ? () => this.#openSource(frame, slice !== null) : null;
    timeline.highlight({ selection: item, flows });
    // A link brings its item into view only in the directions in which it gives no position.
    const isLink = this.#cause === 'link';
    if (isLink ? !this.#link.hasWindow : this.#cause === 'step') timeline.approach(item);
    else if (!isLink || !this.#link.hasScroll) timeline.reveal(item);
    const track = timeline.list.tracks.get(item.track);
    // A step to a track that the search for tracks leaves out ends that search.
    if (this.#cause === 'step' && track?.position === null) amendAddress({ tracks: null });
    const run = this.#cause === 'click' ? this.#run : null;
    this.#cause = 'link';
    return {
      item,
      track,
      traceStart: timeline.viewport.first,
      run,
      sameName: this.#sameName.sectionFor(key),
      goTo: (ref) => this.goTo(addressOfSlice(ref)),
      fit: (target) => timeline.fit(target),
      chooseAsRange: () => this.#chooseRange({ start: item.ts, end: item.ts + item.dur }),
      showSource: this.#showSource,
      close: () => this.choose(undefined),
    };
  }

  /**
   * Slices count only in `duration`, and samples never do.
   * @param {import('../server/analysis.js').Frame} frame
   * @param {boolean} isSlice
   */
  #openSource(frame, isSlice) {
    /** @param {string} metric */
    const fits = (metric) => (metric === 'duration') === isSlice;
    const metric = fits(this.#selection.metric) ? null : this.#metrics.find(fits);
    if (metric) this.#selection.setMeasure(metric);
    showSource(frame);
  }
}
