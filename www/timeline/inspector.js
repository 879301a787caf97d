// Looks up what the address marks, outlines it on the timeline, and shows its details.
import { amend, readAddress } from '../lib/address.js';

import { bindPageKeys } from '../lib/keys.js';
import { findStack } from '../server/samples.js';
import { findSlice } from '../server/slice.js';
import { Pane } from '../widgets/pane.js';
import { sampleDetails, sliceDetails } from './details.js';
import {
  addressOfBox,
  addressOfSlice,
  markedInAddress,
  markOfBox,
  markOfSlice,
  NO_MARK,
} from './marks.js';
import { samplesKey } from './tracks.js';

/** @import { Slice } from '../server/slice.js' */
/** @import { Mark, MarkAddress } from './marks.js' */

export class Inspector {
  /** @type {Slice | null} */
  #slice = null;
  /** @type {(Mark & {count: number}) | null} The clicked box, if it stands for several slices. */
  #run = null;
  /** @type {'click' | 'step' | 'link'} How what is being looked up was chosen. */
  #cause = 'link';
  #timeline;
  #traceId;
  #chooseRange;

  /**
   * @param {import('./timeline.js').Timeline} timeline
   * @param {import('../shell/workspace.js').Opened} opened
   * @param {import('./input.js').Choices['chooseRange']} chooseRange
   */
  constructor(timeline, { trace, closed }, chooseRange) {
    this.#timeline = timeline;
    this.#traceId = trace.id;
    this.#chooseRange = chooseRange;
    this.pane = new Pane('details', closed);
    /** @param {import('../server/slice.js').SlicePlace | undefined} place */
    const follow = (place) => place && this.goTo(addressOfSlice(place));
    bindPageKeys(this.pane.element, closed, {
      ']': () => follow(this.#slice?.outgoing[0]?.to),
      '[': () => follow(this.#slice?.incoming[0]?.from),
      u: () => follow(this.#slice?.ancestors[0]),
    });
  }

  /** @param {import('./tiles.js').Box | undefined} box that is on screen */
  choose(box) {
    const mark = box ? markOfBox(box) : null;
    const count = box?.count ?? 1;
    this.#run = mark && count > 1 ? { ...mark, count } : null;
    this.#cause = 'click';
    if (!this.#run) this.#timeline.highlight({ selection: mark });
    amend(box ? addressOfBox(box) : NO_MARK);
  }

  /** @param {MarkAddress} address of something that may be far away */
  goTo(address) {
    this.#run = null;
    this.#cause = 'step';
    amend(address);
    const { selection } = this.#timeline.highlights;
    if (selection && this.pane.element.ariaBusy === 'false') this.#timeline.approach(selection);
  }

  update() {
    const marked = markedInAddress();
    this.pane.element.hidden = !marked;
    if (!marked) {
      this.#timeline.highlight({ selection: null, flows: [] });
      this.pane.clear();
    } else if ('sliceId' in marked) this.#loadSlice(marked.sliceId);
    else this.#loadSamples(marked);
  }

  /** @param {bigint} id */
  #loadSlice(id) {
    this.pane.load(
      `slice ${id}`,
      (signal) => findSlice(this.#traceId, id, signal),
      (slice) => sliceDetails(slice, this.#present(markOfSlice(slice), slice)),
    );
  }

  /** @param {import('../server/samples.js').SampledRun} run */
  #loadSamples({ threadId, stackId, ts, dur }) {
    this.pane.load(
      `samples ${readAddress().get('sample')}`,
      (signal) => findStack(this.#traceId, stackId, signal),
      (stack) => {
        const mark = { track: samplesKey(threadId), depth: stack[0].depth, ts, dur };
        return sampleDetails(stack, this.#present(mark, null));
      },
    );
  }

  /**
   * @param {Mark} mark
   * @param {Slice | null} slice
   * @returns {import('./details.js').Context}
   */
  #present(mark, slice) {
    const timeline = this.#timeline;
    const flows = (slice ? [...slice.incoming, ...slice.outgoing] : []).map(({ from, to }) => ({
      from: markOfSlice(from),
      to: markOfSlice(to),
    }));
    this.#slice = slice;
    timeline.highlight({ selection: mark, flows });
    // A link without a window wants its slice found.
    const isFar = this.#cause === 'link' ? !readAddress().has('from') : this.#cause === 'step';
    if (isFar) timeline.approach(mark);
    else timeline.reveal(mark);
    this.#cause = 'link';
    return {
      mark,
      track: timeline.layout.tracks.get(mark.track),
      traceStart: timeline.viewport.first,
      run: this.#run?.id === mark.id ? this.#run : null,
      goTo: (place) => this.goTo(addressOfSlice(place)),
      fit: (target) => timeline.fit(target),
      chooseAsRange: () => this.#chooseRange({ start: mark.ts, end: mark.ts + mark.dur }),
      close: () => this.choose(undefined),
    };
  }
}
