const MAX_ROUNDS_BEFORE_INCREASE = 16;

/**
 * Limits the number of requests in flight to what the server's API Priority and Fairness accepts.
 * There is no limit until the server answers 429 Too Many Requests. The limit then drops to the number of requests
 * that are still in flight. Later the throttle tries a higher limit, and waits longer each time that this causes a 429.
 */
export class Throttle {
  readonly #waiting: (() => void)[] = [];
  #limit = Number.POSITIVE_INFINITY;
  #inFlight = 0;
  #acceptedInARow = 0;
  /** How many rounds of requests must finish without a 429 before the limit rises. One round is `#limit` requests. */
  #roundsBeforeIncrease = 1;
  /** How much the limit rose the last time. It is 0 if the server has answered 429 since then. */
  #lastIncrease = 0;

  /** Waits until another request may be sent. Retries go first. The caller must call `release` afterwards. */
  acquire(isRetry: boolean): Promise<void> {
    return new Promise((resolve) => {
      this.#waiting[isRetry ? 'unshift' : 'push'](resolve);
      this.#startWaitingRequests();
    });
  }

  /** `wasThrottled` is true if the server answered the request with 429 Too Many Requests. */
  release(wasThrottled: boolean): void {
    this.#inFlight--;
    const roundsNeeded = this.#lastIncrease > 0 ? 1 : this.#roundsBeforeIncrease;
    if (wasThrottled) this.#lowerLimit();
    else if (++this.#acceptedInARow >= this.#limit * roundsNeeded) this.#raiseLimit();
    this.#startWaitingRequests();
  }

  #lowerLimit(): void {
    if (this.#lastIncrease > 0) {
      this.#roundsBeforeIncrease = Math.min(this.#roundsBeforeIncrease * 2, MAX_ROUNDS_BEFORE_INCREASE);
    }
    this.#limit = Math.max(1, Math.min(this.#limit, this.#inFlight));
    this.#acceptedInARow = 0;
    this.#lastIncrease = 0;
  }

  #raiseLimit(): void {
    if (this.#lastIncrease > 0) this.#roundsBeforeIncrease = 1;
    this.#lastIncrease = this.#lastIncrease * 2 || 1;
    this.#limit += this.#lastIncrease;
    this.#acceptedInARow = 0;
  }

  #startWaitingRequests(): void {
    while (this.#inFlight < this.#limit && this.#waiting.length > 0) {
      this.#inFlight++;
      this.#waiting.shift()?.();
    }
  }
}
