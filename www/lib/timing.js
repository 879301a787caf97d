// Debouncing, and cancelling requests that a newer one has superseded.

/** Runs an action once `milliseconds` have passed since the last restart(). */
export class Debouncer {
  #timer = 0;
  #action;
  #milliseconds;

  /**
   * @param {() => void} action
   * @param {number} milliseconds
   */
  constructor(action, milliseconds) {
    this.#action = action;
    this.#milliseconds = milliseconds;
  }

  get isWaiting() {
    return this.#timer !== 0;
  }

  restart() {
    this.cancel();
    this.#timer = setTimeout(() => this.flush(), this.#milliseconds);
  }

  /** Runs the action now, if it is waiting. */
  flush() {
    if (!this.isWaiting) return;
    this.cancel();
    this.#action();
  }

  cancel() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }
}

/** Hands out abort signals for a series of requests. Each begin() aborts the previous request. */
export class LatestRequest {
  #controller = new AbortController();

  /** @param {AbortSignal} closed aborts the current request */
  constructor(closed) {
    closed.addEventListener('abort', () => this.cancel());
  }

  begin() {
    this.cancel();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }

  cancel() {
    this.#controller.abort();
  }
}
