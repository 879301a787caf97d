// The panel that describes the selected slice.
import { findSlice } from '../server/slice.js';
import { button, element, failure, fill, hint } from '../lib/dom.js';
import { membersOf } from '../lib/exact-json.js';
import { clipped, counted, exactTime, messageOf, shortTime, sliceName } from '../lib/format.js';
import { processTitle, trackTitle } from '../timeline/titles.js';

/** @import { Trace, Track } from '../server/client.js' */
/** @import { Slice, SlicePlace } from '../server/slice.js' */
/** @import { Run } from '../timeline/picking.js' */
/** @typedef {{select(place: SlicePlace): void, fit(place: SlicePlace): void}} Actions */

const MOST_ARGS = 1000;
const LONGEST_VALUE = 10_000;

export class Details {
  element = element('div', { class: 'details' });
  /** @type {Track[]} */
  tracks = [];
  #lookup = new AbortController();
  #trace;
  #actions;

  /**
   * @param {Trace} trace
   * @param {AbortSignal} closed
   * @param {Actions} actions
   */
  constructor(trace, closed, actions) {
    this.#trace = trace;
    this.#actions = actions;
    closed.addEventListener('abort', () => this.#lookup.abort());
    this.clear();
  }

  clear() {
    this.#lookup.abort();
    this.#display(gestureGuide());
  }

  /**
   * Gives the slice, or null if that failed or another was asked for meanwhile.
   * @param {number} id
   * @param {Run} [run] of which the slice is the longest
   */
  async show(id, run) {
    this.#lookup.abort();
    const { signal } = (this.#lookup = new AbortController());
    this.element.ariaBusy = 'true';
    try {
      const slice = await findSlice(this.#trace.id, id, signal);
      signal.throwIfAborted();
      const columns = [this.#facts(slice), argsSection(slice), this.#stack(slice)];
      this.#display(this.#heading(slice, run), element('div', { class: 'columns' }, ...columns));
      return slice;
    } catch (error) {
      if (!signal.aborted) this.#display(failure(messageOf(error)));
      return null;
    }
  }

  /** @param {HTMLElement[]} children */
  #display(...children) {
    fill(this.element, ...children).ariaBusy = 'false';
    this.element.parentElement?.scrollTo(0, 0);
  }

  /**
   * @param {Slice} slice
   * @param {Run} [run]
   */
  #heading(slice, run) {
    const heading = element(
      'header',
      {},
      element('h3', {}, clipped(sliceName(slice.name), LONGEST_VALUE)),
      button('Zoom to slice', () => this.#actions.fit(slice), { title: 'F' }),
    );
    if (run) {
      heading.append(
        hint(`The longest of ${counted(run.count, 'slice')} drawn as one.`),
        button('Zoom to all of them', () => this.#actions.fit(run)),
      );
    }
    return heading;
  }

  /** @param {Slice} slice */
  #facts(slice) {
    const track = this.tracks.find(({ id }) => id === slice.trackId);
    const remark = slice.unfinished ? ' (unfinished)' : slice.dur ? '' : ' (instant)';
    /** @type {[string, string][]} */
    const facts = [
      ['Category', slice.category],
      ['Start', exactTime(slice.ts - BigInt(this.#trace.start ?? 0))],
      ['Timestamp', `${slice.ts} ns`],
      ['Duration', exactTime(slice.dur) + remark],
      ['Self time', exactTime(slice.selfDur)],
      [track?.kind === 'thread' ? 'Thread' : 'Track', track ? trackTitle(track) : ''],
      ['Process', track?.process_id ? processTitle(track) : ''],
      ['Slice id', String(slice.id)],
    ];
    return section('Slice', definitions(facts.filter(([, value]) => value)));
  }

  /** @param {Slice} slice */
  #stack({ ancestors, depth }) {
    const items = ancestors.map((ancestor) => {
      const name = clipped(sliceName(ancestor.name), LONGEST_VALUE);
      const link = button(name, () => this.#actions.select(ancestor), { title: name });
      return element('li', {}, link, element('span', {}, shortTime(ancestor.dur)));
    });
    const hidden = depth - ancestors.length;
    return section(
      'Ancestors',
      items.length ? element('ol', { class: 'stack' }, ...items) : hint('None'),
      hidden > 0 && hint(`and ${counted(hidden, 'more level')}`),
    );
  }
}

/** @param {Slice} slice */
function argsSection({ args }) {
  const members = args ? membersOf(args) : [];
  return section(
    'Arguments',
    members.length ? definitions(members.slice(0, MOST_ARGS)) : hint('None'),
    members.length > MOST_ARGS && hint(`and ${counted(members.length - MOST_ARGS, 'other')}`),
  );
}

function gestureGuide() {
  return section(
    'Click a slice to see its details',
    definitions([
      ['Zoom', 'Wheel, or W and S'],
      ['Pan', 'Drag, or A and D'],
      ['Scroll', 'Drag, Shift + wheel, or wheel over the track names'],
      ['Fit', 'Double-click a slice, F for the selection, 0 for the whole trace'],
      ['Step', 'Comma and full stop for the slice before and after, Esc for none'],
      ['Fold', 'Click the name of a process or thread'],
    ]),
  );
}

/**
 * @param {string} title
 * @param {import('../lib/dom.js').Child[]} children
 */
function section(title, ...children) {
  return element('section', {}, element('h4', {}, title), ...children);
}

/** @param {[string, string][]} pairs */
function definitions(pairs) {
  const children = pairs.flatMap(([term, value]) => [
    element('dt', {}, clipped(term, LONGEST_VALUE)),
    element('dd', {}, clipped(value, LONGEST_VALUE)),
  ]);
  return element('dl', {}, ...children);
}
