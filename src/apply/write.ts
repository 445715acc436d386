import { ApiError, GaveUp, Interrupted } from '../cluster/api-error.ts';
import type { Turn } from '../cluster/client.ts';
import type { Found, Objects, PatchOptions } from '../cluster/objects.ts';
import { type Change, currentValue, isAt, managersOf, notReached, type Outcome, type Rule } from '../model/change.ts';
import type { KubeObject } from '../model/object.ts';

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

/** Writes one object's changes. On a conflict it reads the object again, and lets its rule decide afresh. */
export async function write(planned: Candidate, options: WriteOptions): Promise<Outcome> {
  let candidate = planned;
  for (let conflicts = 1; ; conflicts++) {
    const { objects, ref, resourceVersion, changes } = candidate;
    const turn: Turn | undefined =
      options.turn && ((isRetry, isMoot) => options.turn?.(isRetry || conflicts > 1, isMoot));
    let failure: ApiError;
    try {
      return stored(candidate, await objects.patch(ref, resourceVersion, changes, { ...options, turn }), options);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      failure = error;
    }

    if (failure instanceof Interrupted) return notReached(candidate);
    if (failure instanceof GaveUp) return failed(candidate, `not attempted: ${failure.message}`);
    const inDoubt = failure.mayHaveLanded && !options.dryRun;
    if (!inDoubt && !isStale(failure)) return failed(candidate, failure.message);

    let current: (Found & { inScope: boolean }) | undefined;
    try {
      current = await objects.read(ref);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return inDoubt ? unknown(candidate, failure.message) : failed(candidate, error.message);
    }
    if (!current || current.object.metadata.uid !== ref.uid) return gone(candidate, current !== undefined);

    const { object, inScope } = current;
    const settled = inDoubt ? settleDoubt(candidate, object, failure, options) : undefined;
    if (settled) return settled;
    // Neither a race nor a lost reply, so the server's own words are the truth.
    if (!isStale(failure) || (failure.reason !== 'Conflict' && object.metadata.resourceVersion === resourceVersion)) {
      return failed(candidate, failure.message);
    }

    candidate = {
      ...candidate,
      reason: undefined,
      ...candidate.rule(object, inScope),
      resourceVersion: object.metadata.resourceVersion,
      object: options.keepObject ? object : undefined,
    };
    if (candidate.result !== 'planned') return candidate;
    if (conflicts === MAX_CONFLICTS) {
      return failed(candidate, `it kept changing: ${MAX_CONFLICTS} patches in a row met a conflict`);
    }
    if (JSON.stringify(candidate.changes) !== JSON.stringify(changes)) options.onRevised(candidate);
  }
}

export function gone(outcome: Pick<Outcome, 'ref' | 'annotations'>, replaced: boolean): Outcome {
  return {
    ...outcome,
    result: 'skipped',
    changes: [],
    reason: replaced ? 'it was deleted and created again' : 'it was deleted',
  };
}

/** A wrong uid alone is reported as an invalid change of that field. */
function isStale({ reason, message }: ApiError): boolean {
  return reason === 'Conflict' || reason === 'NotFound' || (reason === 'Invalid' && message.includes('metadata.uid'));
}

/** The reply shows what was really stored, which a mutating webhook may have altered. */
function stored(candidate: Candidate, object: KubeObject, { dryRun, keepObject }: WriteOptions): Outcome {
  const outcome = { ...candidate, object: keepObject ? object : undefined };
  const altered = candidate.changes.find((change) => currentValue(object, change) !== change.to);
  if (!altered) return { ...outcome, result: dryRun ? 'planned' : 'changed' };

  const changes = candidate.changes
    .map((change) => ({ ...change, to: currentValue(object, change) }))
    .filter(({ from, to }) => from !== to);
  const reason = `the server took the patch but did not keep ${altered.key} as sent; a mutating webhook or policy may control it`;
  return { ...failed(outcome, reason), changes, effect: changes.length > 0 && !dryRun ? 'partial' : undefined };
}

/**
 * After a lost reply the values tell whether the patch landed. They must be asked before the rule is, or a swap
 * would be computed from its own result. Returns nothing where the patch did not land and no longer can.
 */
function settleDoubt(
  candidate: Candidate,
  object: KubeObject,
  failure: ApiError,
  options: WriteOptions,
): Outcome | undefined {
  const { changes, resourceVersion } = candidate;
  if (isAt('to', object, changes)) {
    const outcome = stored(candidate, object, options);
    return isOthersWork(object, changes, options.fieldManager)
      ? { ...outcome, result: 'unchanged', changes: [] }
      : outcome;
  }
  if (!isAt('from', object, changes)) {
    return unknown(candidate, 'the reply was lost, and the object has been changed since');
  }
  // While its precondition holds, a patch that was never answered may still be on its way.
  return failure.mayStillLand && object.metadata.resourceVersion === resourceVersion
    ? unknown(candidate, failure.message)
    : undefined;
}

/** Whether the server credits a written key to other field managers only. */
function isOthersWork(object: KubeObject, changes: Change[], fieldManager: string): boolean {
  return changes.some((change) => {
    const owners = managersOf(object, change);
    return change.to !== null && owners.length > 0 && owners.every(({ manager }) => manager !== fieldManager);
  });
}

function failed(outcome: Outcome, reason: string): Outcome {
  return { ...outcome, result: 'failed', reason };
}

function unknown(outcome: Outcome, cause: string): Outcome {
  return { ...failed(outcome, `the outcome is unknown: ${cause}`), effect: 'unknown' };
}
