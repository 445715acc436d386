const MOST_PATIENCE = 16;

/**
 * Keeps as many requests in flight as the server's flow control admits. It is wide open until a 429, narrows to
 * those that were let in, and then tries a wider limit, more rarely each time that the server refuses it.
 */
export class Throttle {
  readonly #waiting: (() => void)[] = [];
  #limit = Number.POSITIVE_INFINITY;
  #inFlight = 0;
  #admittedInARow = 0;
  /** How many rounds of requests must be admitted before the next widening. */
  #patience = 1;
  /** The size of the last widening, while the server has not refused it. */
  #step = 0;

  /** Waits for a seat, which `leave` must give up. A retry goes first. */
  enter(isRetry: boolean): Promise<void> {
    return new Promise((resolve) => {
      this.#waiting[isRetry ? 'unshift' : 'push'](resolve);
      this.#admit();
    });
  }

  leave(wasThrottled: boolean): void {
    this.#inFlight--;
    if (wasThrottled) this.#narrow();
    else if (++this.#admittedInARow >= this.#limit * (this.#step > 0 ? 1 : this.#patience)) this.#widen();
    this.#admit();
  }

  #narrow(): void {
    if (this.#step > 0) this.#patience = Math.min(this.#patience * 2, MOST_PATIENCE);
    this.#limit = Math.max(1, Math.min(this.#limit, this.#inFlight));
    this.#admittedInARow = this.#step = 0;
  }

  #widen(): void {
    if (this.#step > 0) this.#patience = 1;
    this.#step = this.#step * 2 || 1;
    this.#limit += this.#step;
    this.#admittedInARow = 0;
  }

  #admit(): void {
    while (this.#inFlight < this.#limit && this.#waiting.length > 0) {
      this.#inFlight++;
      this.#waiting.shift()?.();
    }
  }
}
