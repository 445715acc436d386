import { ApiError, GaveUp, Interrupted } from '../cluster/api-error.ts';
import type { Turn } from '../cluster/client.ts';
import type { Objects, PatchOptions } from '../cluster/objects.ts';
import { currentValue, isAt, mergePatch, notReached, type Outcome, type Rule } from '../model/change.ts';
import { claimsOn, writtenByOthers } from '../model/managers.ts';
import type { KubeObject } from '../model/object.ts';
import { handBack } from './hand-back.ts';

const MAX_CONFLICTS = 5;

/** A matched object, with what is needed to write it and to decide about it again. */
export interface Candidate extends Outcome {
  objects: Objects;
  rule: Rule;
  resourceVersion?: string;
}

/** Whether the object was read. */
export function isCandidate(match: Outcome): match is Candidate {
  return 'objects' in match;
}

export interface WriteOptions extends PatchOptions {
  /** Whether outcomes keep the whole object. */
  keepObject: boolean;
  /** Called before a patch whose changes differ from those first planned. */
  onRevised: (outcome: Outcome) => void;
}

type State =
  /** The changes are decided for the version that was last read. */
  | { is: 'ready' }
  /** The patch got no clear answer, and may have landed. */
  | { is: 'inDoubt'; failure: ApiError }
  /** The patch was refused, as the object is no longer at that version. */
  | { is: 'stale'; failure: ApiError }
  /** The server has the patch, and this is the object after it. */
  | { is: 'stored'; object: KubeObject }
  | { is: 'done'; outcome: Outcome };

/** Writes one object's changes. On a conflict it reads the object again, and lets its rule decide afresh. */
export async function write(planned: Candidate, options: WriteOptions): Promise<Outcome> {
  const attempt = new Attempt(planned, options);
  let state: State = { is: 'ready' };
  while (state.is !== 'done') state = await attempt.advance(state);
  return state.outcome;
}

export function gone(outcome: Pick<Outcome, 'ref' | 'annotations'>, replaced: boolean): Outcome {
  return {
    ...outcome,
    result: 'skipped',
    changes: [],
    reason: replaced ? 'it was deleted and created again' : 'it was deleted',
  };
}

class Attempt {
  readonly #options: WriteOptions;
  #candidate: Candidate;
  #conflicts = 0;

  constructor(candidate: Candidate, options: WriteOptions) {
    this.#candidate = candidate;
    this.#options = options;
  }

  advance(state: Exclude<State, { is: 'done' }>): Promise<State> {
    switch (state.is) {
      case 'ready':
        return this.#send();
      case 'inDoubt':
        return this.#settleDoubt(state.failure);
      case 'stale':
        return this.#decideAgain(state.failure);
      case 'stored':
        return this.#conclude(state.object);
    }
  }

  async #send(): Promise<State> {
    const { objects, ref, resourceVersion, changes } = this.#candidate;
    const { turn, dryRun } = this.#options;
    // After a conflict, the first try has had its turn before the read.
    const laterTurn: Turn = (isRetry, isMoot) =>
      isRetry || this.#conflicts === 0 ? turn?.(isRetry, isMoot) : undefined;
    const options = { ...this.#options, turn: laterTurn };
    const reply = await orFailure(objects.patch(ref, resourceVersion, mergePatch(ref.kind, changes), options));

    if (!(reply instanceof ApiError)) return { is: 'stored', object: reply };
    if (reply instanceof Interrupted) return done(notReached(this.#candidate));
    if (reply instanceof GaveUp) return this.#failed(`not attempted: ${reply.message}`);
    return reply.mayHaveLanded && !dryRun ? { is: 'inDoubt', failure: reply } : this.#refused(reply);
  }

  /** The values tell whether it landed. They are asked before the rule is, or a swap would be swapped back. */
  async #settleDoubt(failure: ApiError): Promise<State> {
    const { objects, ref, changes, resourceVersion } = this.#candidate;
    const current = await orFailure(objects.read(ref));
    if (current instanceof ApiError) return this.#unknown(failure.message);
    if (!current || current.object.metadata.uid !== ref.uid) {
      return this.#unknown('the reply was lost, and the object has been deleted since');
    }

    const { object } = current;
    if (isAt('to', object, changes)) {
      if (!writtenByOthers([this.#options.fieldManager], object, changes)) return { is: 'stored', object };
      return done({ ...this.#showing(object), result: 'unchanged', changes: [] });
    }
    if (!isAt('from', object, changes))
      return this.#unknown('the reply was lost, and the object has been changed since');
    // While its precondition holds, a patch that was never answered may still be on its way.
    const isOnItsWay = failure.mayStillLand && object.metadata.resourceVersion === resourceVersion;
    return isOnItsWay ? this.#unknown(failure.message) : this.#refused(failure);
  }

  async #decideAgain(failure: ApiError): Promise<State> {
    const earlier = this.#candidate;
    // The wait comes first, so that the patch follows its read at once.
    await this.#options.turn?.(true, () => false);
    const current = await orFailure(earlier.objects.read(earlier.ref));
    if (current instanceof ApiError) return this.#failed(current.message);
    if (!current || current.object.metadata.uid !== earlier.ref.uid) return done(gone(earlier, current !== undefined));

    const { object, inScope } = current;
    const { resourceVersion } = object.metadata;
    // It was no race after all, so the server's own words are the truth.
    if (failure.reason !== 'Conflict' && resourceVersion === earlier.resourceVersion)
      return this.#failed(failure.message);

    const verdict = earlier.rule(object, inScope);
    const takes = claimsOn(object, verdict.changes);
    this.#candidate = { ...this.#showing(object), reason: undefined, ...verdict, takes, resourceVersion };
    if (verdict.result !== 'planned') return done(this.#candidate);
    if (++this.#conflicts === MAX_CONFLICTS) {
      return this.#failed(`it kept changing: ${MAX_CONFLICTS} patches in a row met a conflict`);
    }
    if (JSON.stringify([verdict.changes, takes]) !== JSON.stringify([earlier.changes, earlier.takes])) {
      this.#options.onRevised(this.#candidate);
    }
    return { is: 'ready' };
  }

  /** The reply shows what was really stored, which a mutating webhook may have altered. */
  async #conclude(object: KubeObject): Promise<State> {
    const { dryRun } = this.#options;
    const outcome = this.#showing(object);
    const altered = outcome.changes.find((change) => currentValue(object, change) !== change.to);
    if (altered) {
      const changes = outcome.changes
        .map((change) => ({ ...change, to: currentValue(object, change) }))
        .filter(({ from, to }) => from !== to);
      const reason = `the server took the patch but did not keep ${altered.key} as sent; a mutating webhook or policy may control it`;
      const effect = changes.length > 0 && !dryRun ? 'partial' : undefined;
      return done({ ...outcome, result: 'failed', reason, changes, effect });
    }
    if (dryRun) return done(outcome);
    const effect = { ...outcome, effect: 'partial' } as const;
    return done((await keptKeys(effect, object, this.#options)) ?? { ...outcome, result: 'changed' });
  }

  #refused(failure: ApiError): State {
    return failure.isStale ? { is: 'stale', failure } : this.#failed(failure.message);
  }

  #showing(object: KubeObject): Candidate {
    return { ...this.#candidate, object: this.#options.keepObject ? object : undefined };
  }

  #failed(reason: string): State {
    return done({ ...this.#candidate, result: 'failed', reason });
  }

  #unknown(cause: string): State {
    return done({
      ...this.#candidate,
      result: 'failed',
      reason: `the outcome is unknown: ${cause}`,
      effect: 'unknown',
    });
  }
}

/** Hands back the keys of an object that has its values. Returns the failure, if that fails. */
export async function keptKeys(
  candidate: Candidate,
  written: KubeObject | undefined,
  options: PatchOptions,
): Promise<Outcome | undefined> {
  const { objects, ref, handsBack = [] } = candidate;
  const cause = handsBack.length > 0 && (await handBack(objects, ref, written, handsBack, options));
  if (!cause) return undefined;
  const reason = `it has the right values, but its keys were not handed back to their applier: ${cause}`;
  return { ...candidate, result: 'failed', reason };
}

function done(outcome: Outcome): State {
  return { is: 'done', outcome };
}

function orFailure<Value>(request: Promise<Value>): Promise<Value | ApiError> {
  return request.catch((error) => {
    if (error instanceof ApiError) return error;
    throw error;
  });
}
