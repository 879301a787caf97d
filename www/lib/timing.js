// Putting off work that later events would make useless.

/** Runs an action once things have been quiet for a while. */
export class Delayed {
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

/** A series of requests, of which each cancels the one before. */
export class Latest {
  #controller = new AbortController();

  /** @param {AbortSignal} closed which cancels the last */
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
