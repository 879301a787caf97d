// The timeline's canvas. Owns its viewport, layout, scroller and loader, and redraws on any change.
import { RULER_HEIGHT } from '../canvas/ruler.js';
import { Scroller } from '../canvas/scroller.js';
import { Surface } from '../canvas/surface.js';
import { Viewport } from '../canvas/viewport.js';
import { amendAddress } from '../lib/address.js';
import { div, failure } from '../lib/dom.js';
import { boundsOf } from '../server/traces.js';
import { button } from '../widgets/controls.js';
import { describeHit } from './describe.js';
import { ALL_GROUPS, Layout, ROW_HEIGHT } from './layout.js';
import { Loader } from './loader.js';
import { paint } from './paint.js';
import { pick } from './picking.js';
import { rowTop } from './scene.js';

/** @import { CanvasPoint } from '../canvas/surface.js' */
/** @import { TimelineItem } from './items.js' */
/** @import { Place } from './layout.js' */
/** @import { Highlights, Scene } from './scene.js' */

const MAX_GUTTER_WIDTH = 220;
// The fraction of the canvas's height that pinned tracks may take.
const MAX_PINNED_FRACTION = 0.5;
// approach() zooms in on an item narrower than this, leaving SURROUNDINGS times its length on each
// side.
const MIN_ITEM_WIDTH = 2;
const SURROUNDINGS = 4n;
// The timeline opens on the whole trace if the work fills more than this fraction of it.
const MAX_WORK_FRACTION = 0.9;

export class Timeline {
  /** @type {Highlights} */
  highlights = { selection: null, flows: [], range: null, search: '' };
  /** @type {CanvasPoint | null} */
  pointer = null;
  #reason = failure();
  #banner = div(
    'banner',
    this.#reason,
    button('Try again', () => this.#retry()),
  );
  /**
   * The item to reveal in the next frame, once the size is known.
   * @type {{item: TimelineItem, inTimeToo: boolean} | null}
   */
  #wanted = null;
  /** @type {Place | null} Where to stay scrolled until the track there has loaded. */
  #wantedPlace = null;
  /** @type {string | null} The key of a track whose group goes to the top once it has loaded. */
  wantedTrack = null;
  /** @type {import('../lib/address.js').Interval | null} The first window, unless it is whole. */
  #work = null;
  #trackSearch;
  #loader;
  #onMove;

  /**
   * @param {import('../server/traces.js').Trace} trace
   * @param {import('./track-list.js').TrackList} list
   * @param {AbortSignal} closed
   * @param {() => void} onMove called after a zoom, pan, scroll, fold or pin
   */
  constructor(trace, list, closed, onMove) {
    const { first, last } = boundsOf(trace);
    this.#onMove = onMove;
    this.surface = new Surface('Timeline', closed, () => this.#draw());
    this.scroller = new Scroller(() => this.#moved());
    this.viewport = new Viewport(first, last, () => this.#moved());
    const { start, end } = list.work;
    if (start < end && Number(end - start) < MAX_WORK_FRACTION * Number(last - first)) {
      const work = new Viewport(start, end, () => {});
      this.#work = { start: work.start, end: work.end };
    }
    this.list = list;
    this.layout = new Layout(list);
    this.#trackSearch = list.search;
    list.onChange = () => this.#rearrange();
    this.#loader = new Loader(trace.id, closed, () => this.surface.invalidate());
    this.#banner.hidden = true;
    this.element = div(
      'scrolled timeline',
      this.surface.element,
      this.scroller.element,
      this.#banner,
    );
  }

  get gutter() {
    return Math.min(MAX_GUTTER_WIDTH, Math.round(this.surface.width / 4));
  }

  /** What is at the top of the screen. */
  get place() {
    const { position } = this.scroller;
    return this.#wantedPlace ?? this.layout.placeOf(position, position + this.surface.height);
  }

  /** Whether the window is the one that the timeline opens on. */
  get showsWork() {
    const { start, end, isWhole } = this.viewport;
    return this.#work ? start === this.#work.start && end === this.#work.end : isWhole;
  }

  showWork() {
    if (this.#work) this.viewport.show(this.#work.start, this.#work.end);
    else this.viewport.reset();
  }

  /** @param {Place} place */
  scrollToPlace(place) {
    this.#wantedPlace = this.layout.isMissing(place.position) ? place : null;
    this.#moveTo(place);
  }

  /** @param {string | null} key of a track; its process is scrolled to the top */
  scrollToGroupOf(key) {
    this.wantedTrack = key;
    this.surface.invalidate();
  }

  /** @param {string} search only the tracks that match it are listed */
  searchTracks(search) {
    this.#trackSearch = search;
    this.surface.invalidate();
  }

  /** @param {Partial<Highlights>} changes */
  highlight(changes) {
    Object.assign(this.highlights, changes);
    this.surface.invalidate();
  }

  /**
   * Unfolds and scrolls to an item's row, if it is not visible.
   * @param {TimelineItem} item
   * @param {boolean} inTimeToo
   */
  reveal(item, inTimeToo = false) {
    this.#wanted = { item, inTimeToo };
    this.surface.invalidate();
  }

  /** @param {TimelineItem} item */
  fit(item) {
    this.viewport.fit(item.ts, item.dur);
    this.reveal(item);
  }

  /**
   * Reveals an item, and also pans or zooms if the item is off screen or too small to see.
   * @param {TimelineItem} item
   */
  approach(item) {
    this.reveal(item, true);
  }

  /**
   * Scrolls to the rows that a pinned lane leaves out, where its track is listed.
   * @param {import('./layout.js').Lane} lane
   */
  revealCutRows({ track, rows }) {
    if (!track) return;
    if (track.position === null) amendAddress({ tracks: null });
    this.reveal({ track: track.key, depth: rows, ts: 0n, dur: 0n });
  }

  /** @param {string} key */
  togglePin(key) {
    const { pinned } = this.layout;
    if (!pinned.delete(key)) pinned.add(key);
    this.#moved();
  }

  /** @param {string} key */
  toggleFold(key) {
    const { folded } = this.layout;
    if (!folded.delete(key)) folded.add(key);
    this.layout.arrange();
    // Folding a tall track from halfway down must not leave it above the screen.
    const top = this.layout.laneOf(key)?.top ?? Infinity;
    this.scroller.moveTo(Math.min(this.scroller.position, top));
  }

  /** Folds all groups, or else unfolds everything if all groups are folded. */
  toggleAllFolds() {
    this.fold(this.layout.isAllFolded ? [] : [ALL_GROUPS]);
  }

  /** @param {string[]} keys the groups and tracks to fold; all others are unfolded */
  fold(keys) {
    this.layout.folded = new Set(keys);
    this.layout.arrange();
    this.#moved();
  }

  /** @param {CanvasPoint | null} at */
  hover(at) {
    this.pointer = at;
    const hit = at && pick(this.scene(), at);
    const isLink = hit?.box || hit?.isPin || hit?.isCut || (hit?.isTitle && hit.lane.foldKey);
    const isRuler = at && at.y < RULER_HEIGHT && at.x > this.gutter;
    this.surface.showTooltip(at, hit && describeHit(hit));
    this.surface.canvas.style.cursor = isLink ? 'pointer' : isRuler ? 'text' : '';
    return hit;
  }

  /**
   * Updates the viewport and scroller to the current size, and returns what is on screen.
   * @returns {Scene}
   */
  scene() {
    const { width, height } = this.surface;
    const { viewport, gutter, layout } = this;
    viewport.width = Math.max(width - gutter, 1);
    const pinned = shifted(layout.pinnedLanes(height * MAX_PINNED_FRACTION), RULER_HEIGHT);
    const lanesTop = pinned.reduce((top, lane) => top + lane.height, RULER_HEIGHT);
    this.scroller.setRange(layout.height + lanesTop - height);
    const scroll = Math.round(this.scroller.position);
    const shift = lanesTop - scroll;
    const lanes = shifted(layout.between(scroll, height - shift), shift);
    const arrangement = { pinned, lanes, lanesTop, shift, layout, loader: this.#loader };
    return { viewport, gutter, width, height, ...arrangement, ...this.highlights };
  }

  #moved() {
    this.surface.invalidate();
    this.#onMove();
  }

  /** @param {Place} place */
  #moveTo(place) {
    if (this.surface.height) this.scene(); // for the scroller's range
    this.scroller.moveTo(this.layout.topOf(place));
  }

  /** Lays out the tracks that have arrived, and keeps what is on screen where it is. */
  #rearrange() {
    const { place } = this;
    this.layout.arrange();
    if (this.#wantedPlace) this.scrollToPlace(place);
    else if (this.scroller.position) this.#moveTo(place);
    else this.#moved();
  }

  #retry() {
    this.#loader.error = null;
    this.list.error = null;
    this.surface.invalidate();
  }

  /** @param {TimelineItem} item */
  #scrollTo({ track, depth }) {
    if (this.scene().pinned.some((lane) => lane.track?.key === track && depth < lane.rows)) return;
    if (this.layout.uncover(track, depth)) this.#moved();
    const lane = this.layout.laneOf(track);
    const { height, lanesTop } = this.scene();
    if (lane) this.scroller.reveal(rowTop(lane, depth), height - lanesTop - ROW_HEIGHT);
  }

  /** @param {TimelineItem} item */
  #panTo({ ts, dur }) {
    const { viewport } = this;
    if (dur && Number(dur) * viewport.pixelsPerNs < MIN_ITEM_WIDTH) {
      viewport.fit(ts - SURROUNDINGS * dur, (2n * SURROUNDINGS + 1n) * dur);
    } else if (ts >= viewport.end || ts + dur < viewport.start) {
      viewport.pan(viewport.xOf(ts) - viewport.width / 2);
    }
  }

  /** @param {string} key */
  #isLookedUp(key) {
    return this.list.search === this.#trackSearch && !this.list.unknown([key]).length;
  }

  #scrollToWantedTrack() {
    if (this.wantedTrack === null || !this.#isLookedUp(this.wantedTrack)) return;
    const track = this.list.tracks.get(this.wantedTrack);
    this.wantedTrack = null;
    if (!track || track.position === null) return;
    this.scrollToPlace({ position: track.group.start, offset: 0 });
  }

  #revealWanted() {
    if (!this.#wanted) return;
    const { item, inTimeToo } = this.#wanted;
    if (!this.#isLookedUp(item.track) || this.#wantedPlace) return;
    this.#scrollTo(item);
    if (inTimeToo) this.#panTo(item);
    this.#wanted = null;
  }

  /** Loads the tracks that are pinned, pointed to, on screen, or a screen's height away. */
  #wantTracks() {
    const { layout, highlights } = this;
    const { height } = this.surface;
    const top = this.scroller.position;
    const items = [highlights.selection, this.#wanted?.item];
    for (const { from, to } of highlights.flows) items.push(from, to);
    const keys = [this.wantedTrack, ...items.map((item) => item?.track)];
    this.list.want({
      search: this.#trackSearch,
      keys: [...layout.pinned, ...keys.flatMap((key) => key ?? [])],
      position:
        this.#wantedPlace?.position ??
        layout.missingBetween(top, top + height) ??
        layout.missingBetween(top - height, top + 2 * height),
    });
  }

  #draw() {
    this.#scrollToWantedTrack();
    this.#revealWanted();
    const scene = this.scene();
    const loader = this.#loader;
    const tracks = [...scene.pinned, ...scene.lanes].flatMap(({ track }) => track ?? []);
    loader.want([...new Set(tracks)], this.viewport, this.highlights.search);
    this.#wantTracks();
    const hit = this.pointer && this.hover(this.pointer);
    paint(this.surface.renderer, scene, hit?.isTitle ? hit.lane.track : null);
    const error = loader.error ?? this.list.error;
    this.#banner.hidden = !error;
    if (error) this.#reason.textContent = error;
    return loader.isBusy || this.list.isBusy;
  }
}

/**
 * @param {import('./layout.js').Lane[]} lanes
 * @param {number} shift
 */
function shifted(lanes, shift) {
  return lanes.map((lane) => ({ ...lane, top: lane.top + shift }));
}
