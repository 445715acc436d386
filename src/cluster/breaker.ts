import { type ApiError, GaveUp } from './api-error.ts';

const LANE_PATIENCE_MS = 50_000;

/**
 * Stops a run from spending its retries on each of thousands of objects when none can succeed. A lane is one verb
 * on one type, so that a broken webhook or aggregated API stops only its own.
 */
export class Breaker {
  readonly #probe: () => Promise<boolean>;
  readonly #failingLanes = new Map<string, { since: number; failures: number; cause: string }>();
  #probing?: Promise<boolean>;
  #outage?: string;

  /** `probe` says whether the server still answers at all. */
  constructor(probe: () => Promise<boolean>) {
    this.#probe = probe;
  }

  /** The error to fail with in place of sending a request, if any. */
  refusal(lane: string): GaveUp | undefined {
    if (this.#outage) return new GaveUp(`gave up, as the cluster stopped answering: ${this.#outage}`);
    const failing = this.#failingLanes.get(lane);
    if (!failing || failing.failures < 2 || Date.now() - failing.since < LANE_PATIENCE_MS) return undefined;
    return new GaveUp(`gave up, as every such request kept failing: ${failing.cause}`);
  }

  answered(lane: string): void {
    this.#failingLanes.delete(lane);
  }

  /** Notes a request that began at `since` and used up its retries. */
  async exhausted(lane: string, since: number, error: ApiError): Promise<void> {
    const failing = this.#failingLanes.get(lane) ?? { since, failures: 0, cause: error.message };
    failing.failures++;
    this.#failingLanes.set(lane, failing);

    // A server that says "too many requests" is there.
    if (this.#outage || error.status === 429) return;
    this.#probing ??= this.#probe().finally(() => {
      this.#probing = undefined;
    });
    if (!(await this.#probing)) this.#outage = error.message;
  }
}
