// An area whose content comes from the server. It shows the loading and failure states itself.
import { display, div, failure, fill, hint, notice } from '../lib/dom.js';
import { messageOf } from '../lib/format.js';
import { LatestRequest } from '../lib/timing.js';
import { ApiError } from '../server/client.js';
import { button } from './controls.js';

export const NO_STACKS =
  'This was recorded without stacks. That gives each function’s cost, callers and callees, ' +
  'as measured. The flame graph is an estimate, and only it can be filtered.';

export class Pane {
  /** @type {string | null} */
  #key = null;
  /** Resolves when the latest request has ended. */
  loaded = Promise.resolve();
  #requests;
  #onFailure;

  /**
   * @param {string} className
   * @param {AbortSignal} closed
   * @param {() => void} [onFailure]
   */
  constructor(className, closed, onFailure) {
    this.#onFailure = onFailure;
    this.element = div(`pane ${className}`);
    this.#requests = new LatestRequest(closed);
  }

  /**
   * Fetches and renders content. The old content stays until the new is ready, to avoid flicker.
   * @template Reply
   * @param {string} key identifies the request; nothing happens if it equals the previous key
   * @param {(signal: AbortSignal) => Promise<Reply>} request
   * @param {(reply: Reply) => HTMLElement} render
   */
  load(key, request, render) {
    if (key === this.#key) return;
    this.#key = key;
    this.loaded = this.#fetch(request, render);
  }

  clear() {
    this.#key = null;
    this.#requests.cancel();
    fill(this.element).ariaBusy = 'false';
  }

  /**
   * @template Reply
   * @param {(signal: AbortSignal) => Promise<Reply>} request
   * @param {(reply: Reply) => HTMLElement} render
   */
  async #fetch(request, render) {
    const signal = this.#requests.begin();
    this.element.ariaBusy = 'true';
    if (!this.element.firstChild) fill(this.element, div('loading', 'Loading…'));
    try {
      const reply = await request(signal);
      signal.throwIfAborted();
      display(this.element, render(reply));
    } catch (error) {
      if (signal.aborted) return;
      display(
        this.element,
        failureNotice(error, () => (this.loaded = this.#fetch(request, render))),
      );
      this.#onFailure?.();
    }
    if (!signal.aborted) this.element.ariaBusy = 'false';
  }
}

/**
 * @param {unknown} error
 * @param {() => void} retry
 */
function failureNotice(error, retry) {
  const code = error instanceof ApiError ? error.code : null;
  if (code === 'needs_stacks') return needsStacksNotice();
  const isPermanent = code === 'bad_request' || code === 'not_found';
  return notice(
    isPermanent ? 'This cannot be shown' : 'This did not load',
    failure(messageOf(error)),
    !isPermanent && button('Try again', retry),
  );
}

function needsStacksNotice() {
  return notice(
    'This needs full stacks',
    hint(NO_STACKS),
    hint('For stacks, record with perf, py-spy, stackprof’s raw: true, or TEST_STACK_PROF=raw.'),
  );
}
