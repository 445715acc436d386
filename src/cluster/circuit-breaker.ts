import { type ApiError, RequestNotAttemptedError } from './api-error.ts';

/** The circuit breaker gives up on a group of requests when they have all failed for this long. */
const GIVE_UP_AFTER_MS = 50_000;

/**
 * Requests that are likely to fail together. A broken webhook or aggregated API may fail every request for one
 * resource type, or only those in some namespaces.
 */
export interface CircuitBreakerGroup {
  /** The HTTP method and the resource type, as in `PATCH services`. */
  methodAndType: string;
  namespace?: string;
}

/** Failed requests with no answered request between them. */
interface ConsecutiveFailures {
  startedAt: number;
  count: number;
  firstErrorMessage: string;
}

/** Stops sending requests that keep failing, so that a run does not retry each of thousands of objects in vain. */
export class CircuitBreaker {
  readonly #isServerAlive: () => Promise<boolean>;
  readonly #failuresByType = new Map<string, ConsecutiveFailures>();
  readonly #failuresByGroup = new Map<string, ConsecutiveFailures>();
  #runningLivenessCheck?: Promise<boolean>;
  /** The message that says that the whole server has stopped answering. Absent until then. */
  #outageMessage?: string;

  constructor(isServerAlive: () => Promise<boolean>) {
    this.#isServerAlive = isServerAlive;
  }

  /** Returns an error if requests of this group should no longer be sent. */
  errorIfBlocked(group: CircuitBreakerGroup): RequestNotAttemptedError | undefined {
    if (this.#outageMessage) {
      return new RequestNotAttemptedError(`gave up, because the cluster stopped answering: ${this.#outageMessage}`);
    }
    const failures = this.#failuresByGroup.get(groupKey(group));
    return shouldGiveUp(failures)
      ? new RequestNotAttemptedError(`gave up, because similar requests kept failing: ${failures.firstErrorMessage}`)
      : undefined;
  }

  /** When requests for a resource type keep failing, requests in another namespace are still sent, but not retried. */
  allowsRetries({ methodAndType }: CircuitBreakerGroup): boolean {
    return !shouldGiveUp(this.#failuresByType.get(methodAndType));
  }

  /** Records a final answer from the server: a success, or an error that a retry would not change. */
  recordAnswer(group: CircuitBreakerGroup): void {
    this.#failuresByType.delete(group.methodAndType);
    this.#failuresByGroup.delete(groupKey(group));
  }

  /** Records a request that failed after all its retries, and checks whether the whole server is down. */
  async recordFailure(group: CircuitBreakerGroup, startedAt: number, error: ApiError): Promise<void> {
    const failuresOfType = addFailure(this.#failuresByType, group.methodAndType, startedAt, error);
    addFailure(this.#failuresByGroup, groupKey(group), failuresOfType.startedAt, error);

    // A server that answers 429 Too Many Requests is alive, so it needs no check.
    if (this.#outageMessage || error.status === 429) return;
    this.#runningLivenessCheck ??= this.#isServerAlive().finally(() => {
      this.#runningLivenessCheck = undefined;
    });
    if (!(await this.#runningLivenessCheck)) this.#outageMessage = error.message;
  }
}

function groupKey({ methodAndType, namespace = '' }: CircuitBreakerGroup): string {
  return `${methodAndType} ${namespace}`;
}

function addFailure(
  failuresByKey: Map<string, ConsecutiveFailures>,
  key: string,
  startedAt: number,
  error: ApiError,
): ConsecutiveFailures {
  const failures = failuresByKey.get(key) ?? { startedAt, count: 0, firstErrorMessage: error.message };
  failures.count++;
  failuresByKey.set(key, failures);
  return failures;
}

function shouldGiveUp(failures: ConsecutiveFailures | undefined): failures is ConsecutiveFailures {
  return failures !== undefined && failures.count >= 2 && Date.now() - failures.startedAt >= GIVE_UP_AFTER_MS;
}
