// The timeline view: the canvas, with its controls above and the selection's panel below.
import { STEP_ZOOM } from '../canvas/movement.js';
import { amendAddress, readAddress, withChanges } from '../lib/address.js';
import { div, hint, notice, span } from '../lib/dom.js';
import { counted, grouped, shortTime } from '../lib/format.js';
import { bindPageKeys } from '../lib/keys.js';
import { button, iconButton, SearchBox } from '../widgets/controls.js';
import { drawer } from '../widgets/drawer.js';
import { Lazy } from '../widgets/lazy.js';
import { Finder } from './finder.js';
import { bindKeys, bindPointer } from './input.js';
import { Inspector } from './inspector.js';
import { NO_ITEM } from './items.js';
import { Overview } from './overview.js';
import { AddressSync } from './address-sync.js';
import { searchedFor } from './search-state.js';
import { Timeline } from './timeline.js';
import { TrackList } from './track-list.js';

/** @import { TraceContext } from '../shell/workspace.js' */

/** @extends {Lazy<TrackList>} */
export class TimelineView extends Lazy {
  /** @param {TraceContext} context */
  constructor(context) {
    super(
      context.closed,
      () => new TrackList(context).start(trackSearchInAddress()),
      (list) => {
        const hasEvents = [...list.tracks.values()].some((track) => !track.isEmpty);
        if (hasEvents || list.isPaged || list.search) return new LoadedView(context, list);
        const element = notice('Nothing to draw', hint('No event of this trace has a time.'));
        return { element, update() {} };
      },
    );
  }
}

const trackSearchInAddress = () => readAddress().get('tracks') ?? '';

class LoadedView {
  #span = span('span hint');
  #trackSearch = new SearchBox('Find tracks', (tracks) =>
    amendAddress({ tracks, scroll: null, scroll_from: null }),
  );
  #foldAll = button('Collapse all', () => this.#timeline.toggleAllFolds(), { title: 'C' });
  #selection;
  #timeline;
  #addressSync;
  #overview;
  #inspector;
  #finder;
  #range;
  #drawer;

  /**
   * @param {TraceContext} context
   * @param {TrackList} list
   */
  constructor(context, list) {
    const { trace, closed, selection } = context;
    const timeline = new Timeline(trace, list, closed, () => this.#onMove());
    /** @type {import('./input.js').SelectionActions} */
    const actions = {
      choose: (box) => this.#inspector.choose(box),
      step: (direction) => this.#inspector.step(direction),
      chooseRange: (range) => selection.setRange(range, NO_ITEM),
    };
    this.#selection = selection;
    this.#timeline = timeline;
    this.#addressSync = new AddressSync(timeline);
    this.#overview = new Overview(timeline, context);
    this.#inspector = new Inspector(timeline, context, actions.chooseRange);
    this.#finder = new Finder(context, timeline, (match) => this.#inspector.goTo(match));
    this.#range = new Lazy(
      closed,
      () => import('./range-panel.js'),
      ({ RangePanel }) => new RangePanel(context, timeline.viewport),
    );
    this.#drawer = drawer('Selection', this.#inspector.pane.element, this.#range.element);
    const overview = this.#overview.surface.element;
    const tracks = div('view', overview, timeline.element, this.#drawer);
    const body = div('view side-by-side', tracks, this.#finder.list.element);
    this.element = div('view', this.#toolbar(), body);
    bindPointer(timeline, context, actions);
    bindKeys(timeline, context, actions);
    bindPageKeys(this.element, closed, this.#finder.box.shortcuts);
  }

  update() {
    const { range } = this.#selection;
    const hasMoved = this.#addressSync.restore();
    this.#trackSearch.show(trackSearchInAddress());
    this.#timeline.searchTracks(trackSearchInAddress());
    this.#finder.update();
    this.#inspector.update(hasMoved);
    this.#timeline.highlight({ range, search: String(withChanges(searchedFor() ?? {})) });
    const hasItem = !this.#inspector.pane.element.hidden;
    this.#drawer.hidden = !hasItem && !range;
    this.#range.element.hidden = hasItem || !range;
    if (!this.#range.element.hidden) this.#range.update();
    // The address's scroll position may only be possible beside its panel.
    if (hasMoved) this.#timeline.surface.measure();
  }

  #toolbar() {
    const { viewport } = this.#timeline;
    return div(
      'toolbar',
      this.#finder.element,
      this.#trackSearch.element,
      this.#foldAll,
      span('guide hint', 'Drag along the ruler, or with Shift, to select a range'),
      this.#span,
      iconButton('minus', 'Zoom out', () => viewport.zoom(1 / STEP_ZOOM)),
      iconButton('plus', 'Zoom in', () => viewport.zoom(STEP_ZOOM)),
      iconButton('fit', 'Whole trace', () => viewport.reset()),
    );
  }

  #onMove() {
    const { span } = this.#timeline.viewport;
    this.#span.textContent = `${shortTime(BigInt(Math.round(span)))} in view`;
    const { list, layout } = this.#timeline;
    const { matched, total } = list.counts;
    this.#foldAll.textContent = layout.isAllFolded ? 'Expand all' : 'Collapse all';
    this.#trackSearch.status.value = list.search
      ? `${grouped(matched)} of ${grouped(total)}`
      : counted(total, 'track');
    this.#overview.surface.invalidate();
    this.#addressSync.save();
  }
}
