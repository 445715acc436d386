import { type ApiError, NotAttemptedError } from './api-error.ts';

const PATIENCE_MS = 50_000;

/** Requests that fail for the same reasons. A broken webhook or API may fail a whole type, or it in some namespaces. */
export interface Lane {
  /** A verb and a type. */
  action: string;
  namespace?: string;
}

interface Streak {
  since: number;
  failures: number;
  cause: string;
}

/** Stops a run from spending its retries on each of thousands of objects when none can succeed. */
export class CircuitBreaker {
  readonly #probe: () => Promise<boolean>;
  readonly #byAction = new Map<string, Streak>();
  readonly #byLane = new Map<string, Streak>();
  #probing?: Promise<boolean>;
  #outage?: string;

  /** `probe` says whether the server still answers at all. */
  constructor(probe: () => Promise<boolean>) {
    this.#probe = probe;
  }

  /** The error to fail with in place of sending a request, if any. */
  refusal(lane: Lane): NotAttemptedError | undefined {
    if (this.#outage) return new NotAttemptedError(`gave up, as the cluster stopped answering: ${this.#outage}`);
    const streak = this.#byLane.get(nameOf(lane));
    return isHopeless(streak)
      ? new NotAttemptedError(`gave up, as every such request kept failing: ${streak.cause}`)
      : undefined;
  }

  /** Once a type has kept failing, a namespace that is yet to be tried gets its chance, but no retries. */
  allowsRetries({ action }: Lane): boolean {
    return !isHopeless(this.#byAction.get(action));
  }

  answered(lane: Lane): void {
    this.#byAction.delete(lane.action);
    this.#byLane.delete(nameOf(lane));
  }

  /** Notes a request that began at `since` and used up its retries. */
  async exhausted(lane: Lane, since: number, error: ApiError): Promise<void> {
    const ofAction = extend(this.#byAction, lane.action, since, error);
    extend(this.#byLane, nameOf(lane), ofAction.since, error);

    // A server that says "too many requests" is there.
    if (this.#outage || error.status === 429) return;
    this.#probing ??= this.#probe().finally(() => {
      this.#probing = undefined;
    });
    if (!(await this.#probing)) this.#outage = error.message;
  }
}

function nameOf({ action, namespace = '' }: Lane): string {
  return `${action} ${namespace}`;
}

function extend(streaks: Map<string, Streak>, name: string, since: number, error: ApiError): Streak {
  const streak = streaks.get(name) ?? { since, failures: 0, cause: error.message };
  streak.failures++;
  streaks.set(name, streak);
  return streak;
}

function isHopeless(streak: Streak | undefined): streak is Streak {
  return streak !== undefined && streak.failures >= 2 && Date.now() - streak.since >= PATIENCE_MS;
}
