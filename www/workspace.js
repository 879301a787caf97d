// One open trace: joins its timeline and panels, and keeps the address in step with them.
import { listTracks } from './server/client.js';
import { addressInteger, amendAddress, readAddress } from './lib/address.js';
import { button, element, failure, fill, hint } from './lib/dom.js';
import { counted, messageOf } from './lib/format.js';
import { describeTrace } from './library/describe.js';
import { notice } from './library/notices.js';
import { Details } from './panels/details.js';
import { Drawer } from './panels/drawer.js';
import { SqlPanel } from './panels/sql.js';
import { warningsPanel } from './panels/warnings.js';
import { Timeline } from './timeline/timeline.js';

/** @import { Trace, Track } from './server/client.js' */
/** @import { SlicePlace } from './server/slice.js' */
/** @import { Run } from './timeline/picking.js' */

// Browsers limit how often a page may rewrite its address.
const ADDRESS_DELAY_MS = 200;

export class Workspace {
  #life = new AbortController();
  #header = element('header');
  #stage = element('div', { class: 'stage' });
  #drawer = new Drawer();
  element = element('div', { class: 'workspace' }, this.#header, this.#stage, this.#drawer.element);
  /** @type {Timeline | null} */
  #timeline = null;
  #details;
  #addressTimer = 0;

  /** @param {Trace} trace one that is ready */
  constructor(trace) {
    this.trace = trace;
    const { signal } = this.#life;
    this.#details = new Details(trace, signal, {
      select: (place) => {
        this.#select(place);
        this.#timeline?.reveal(place);
      },
      fit: (place) => this.#timeline?.fit(place),
    });
    this.#drawer.add('Slice', this.#details.element);
    this.#drawer.add('SQL', new SqlPanel(trace.id, signal).element);
    this.#header.append(element('h2', {}, trace.name), hint(describeTrace(trace)));
    if (trace.warnings.length) {
      this.#drawer.add('Warnings', warningsPanel(trace));
      const text = counted(trace.warnings.length, 'warning');
      this.#header.append(button(text, () => this.#drawer.open('Warnings'), { class: 'badge' }));
    }
    this.#load();
  }

  close() {
    this.#life.abort();
    clearTimeout(this.#addressTimer);
  }

  /** Shows the window and the selection that the address names. */
  async followAddress() {
    const timeline = this.#timeline;
    if (!timeline) return;
    const [start, end, id] = ['start', 'end', 'slice'].map(addressInteger);
    if (start !== null && end !== null && start < end) timeline.viewport.show(start, end);
    else timeline.viewport.reset();
    timeline.select(null);
    if (id === null) return this.#details.clear();
    const slice = await this.#details.show(Number(id));
    if (!slice) return;
    timeline.select(slice);
    timeline.reveal(slice);
  }

  async #load() {
    fill(this.#stage, notice('Loading tracks…'));
    try {
      const tracks = await listTracks(this.trace.id, this.#life.signal);
      this.#showTimeline(tracks.filter((track) => track.event_count > 0));
    } catch (error) {
      const retry = button('Try again', () => this.#load());
      fill(this.#stage, notice('The tracks did not load', failure(messageOf(error)), retry));
    }
  }

  /** @param {Track[]} tracks */
  #showTimeline(tracks) {
    if (!tracks.length) {
      fill(this.#stage, notice('Nothing to draw', hint('This trace has no slices or counters.')));
      return;
    }
    this.#details.tracks = tracks;
    this.#timeline = new Timeline(this.trace, tracks, this.#life.signal, {
      select: (place, run) => this.#select(place, run),
      move: () => {
        clearTimeout(this.#addressTimer);
        this.#addressTimer = setTimeout(() => this.#saveWindow(), ADDRESS_DELAY_MS);
      },
    });
    this.#header.append(this.#timeline.controls);
    fill(this.#stage, this.#timeline.element);
    this.followAddress();
  }

  /**
   * @param {SlicePlace | null} place
   * @param {Run} [run] of which the slice is the longest
   */
  async #select(place, run) {
    this.#timeline?.select(place);
    amendAddress({ slice: place && String(place.id) });
    if (!place) return this.#details.clear();
    this.#drawer.open('Slice');
    const slice = await this.#details.show(place.id, run);
    // Only now are the times of a run's longest slice known.
    if (slice) this.#timeline?.select(slice);
  }

  #saveWindow() {
    if (!this.#timeline || readAddress().get('trace') !== this.trace.id) return;
    const { isWhole, start, end } = this.#timeline.viewport;
    amendAddress(isWhole ? { start: null, end: null } : { start: `${start}`, end: `${end}` });
  }
}
