// The timeline view: the canvas, with its controls above and the selection's panel below.
import { STEP_ZOOM } from '../canvas/movement.js';
import { div, hint, notice, span } from '../lib/dom.js';
import { shortTime } from '../lib/format.js';
import { bindPageKeys } from '../lib/keys.js';
import { listTracks } from '../server/timeline.js';
import { iconButton } from '../widgets/controls.js';
import { drawer } from '../widgets/drawer.js';
import { Lazy } from '../widgets/lazy.js';
import { Finder } from './finder.js';
import { followKeys, followPointer } from './input.js';
import { Inspector } from './inspector.js';
import { NO_MARK } from './marks.js';
import { Overview } from './overview.js';
import { Place } from './place.js';
import { Timeline } from './timeline.js';
import { gatherTracks } from './tracks.js';

/** @import { Opened } from '../shell/workspace.js' */

/** @extends {Lazy<import('../server/timeline.js').TrackList>} */
export class TimelineView extends Lazy {
  /** @param {Opened} opened */
  constructor(opened) {
    super(
      opened.closed,
      (signal) => listTracks(opened.trace.id, signal),
      (list) => {
        const tracks = gatherTracks(opened, list);
        if (tracks.length) return new LoadedView(opened, tracks);
        const element = notice('Nothing to draw', hint('No event of this trace has a time.'));
        return { element, update() {} };
      },
    );
  }
}

class LoadedView {
  #span = span('span hint');
  #selection;
  #timeline;
  #place;
  #overview;
  #inspector;
  #finder;
  #range;
  #drawer;

  /**
   * @param {Opened} opened
   * @param {import('./tracks.js').Track[]} tracks
   */
  constructor(opened, tracks) {
    const { trace, closed, selection } = opened;
    const timeline = new Timeline(trace, tracks, closed, () => this.#followMove());
    /** @type {import('./input.js').Choices} */
    const choices = {
      choose: (box) => this.#inspector.choose(box),
      chooseRange: (range) => selection.setRange(range, NO_MARK),
    };
    this.#selection = selection;
    this.#timeline = timeline;
    this.#place = new Place(timeline);
    this.#overview = new Overview(timeline, opened);
    this.#inspector = new Inspector(timeline, opened, choices.chooseRange);
    this.#finder = new Finder(opened, (match) => this.#inspector.goTo(match));
    this.#range = new Lazy(
      closed,
      () => import('./range-panel.js'),
      ({ RangePanel }) => new RangePanel(opened, timeline.viewport),
    );
    this.#drawer = drawer('Selection', this.#inspector.pane.element, this.#range.element);
    const overview = this.#overview.surface.element;
    this.element = div('view', this.#toolbar(), overview, timeline.element, this.#drawer);
    followPointer(timeline, opened, choices);
    followKeys(timeline, opened, choices);
    bindPageKeys(this.element, closed, this.#finder.box.shortcuts);
  }

  update() {
    const { range } = this.#selection;
    this.#place.restore();
    this.#finder.update();
    this.#inspector.update();
    this.#timeline.highlight({ range, search: this.#finder.text.toLowerCase() });
    const hasMark = !this.#inspector.pane.element.hidden;
    this.#drawer.hidden = !hasMark && !range;
    this.#range.element.hidden = hasMark || !range;
    if (!this.#range.element.hidden) this.#range.update();
  }

  #toolbar() {
    const { viewport } = this.#timeline;
    return div(
      'toolbar',
      this.#finder.element,
      span('guide hint', 'Drag along the ruler, or with Shift, to select a range'),
      this.#span,
      iconButton('minus', 'Zoom out', () => viewport.zoom(1 / STEP_ZOOM)),
      iconButton('plus', 'Zoom in', () => viewport.zoom(STEP_ZOOM)),
      iconButton('fit', 'Whole trace', () => viewport.reset()),
    );
  }

  #followMove() {
    const { span } = this.#timeline.viewport;
    this.#span.textContent = `${shortTime(BigInt(Math.round(span)))} in view`;
    this.#overview.surface.invalidate();
    this.#place.save();
  }
}
