import { ApiError, InterruptedError, NotAttemptedError } from '../cluster/api-error.ts';
import type { WaitForRateLimit } from '../cluster/client.ts';
import type { PatchRequestOptions } from '../cluster/resource-client.ts';
import { type Change, currentValue, hasValues, mergePatch, withoutChanges } from '../model/change.ts';
import { gone, type Outcome, skipped, unchanged, withoutMadeChanges } from '../model/decision.ts';
import { hasLostManagers, keysOwnedByAppliers, writtenByOthers } from '../model/managers.ts';
import type { KubeObject } from '../model/object.ts';
import { copiedFromOwner } from '../model/owner.ts';
import {
  describePath,
  isRestored,
  patchablePath,
  type ServerChange,
  serverChangesBetween,
} from '../model/server-changes.ts';
import { specKey } from '../model/spec.ts';
import { type Baseline, baselineOf, type PendingItem } from '../plan/plan.ts';
import type { ClusterTarget } from '../sources/cluster/cluster-target.ts';
import { handBack } from './hand-back.ts';
import type { SameUidTracker } from './same-uid-tracker.ts';

const MAX_CONFLICTS = 5;

export interface WriteOptions extends PatchRequestOptions {
  /** Whether outcomes keep the whole object. */
  keepsObjects: boolean;
  twins: SameUidTracker;
  /** Called before a patch whose changes differ from those first planned. */
  onRevised?: (outcome: Outcome) => void;
  /** Called between a patch and the second patch that hands its keys back, which hides who wrote them. */
  onChanged?: (outcome: Outcome) => void;
}

type State =
  /** The changes are decided for the version that was last read. */
  | { is: 'ready' }
  /** The patch got no clear answer, and may have landed. */
  | { is: 'inDoubt'; failure: ApiError }
  /** The patch was refused, as the object is no longer at that version. */
  | { is: 'stale'; failure: ApiError }
  /** The server has the patch, and this is the object after it. */
  | { is: 'stored'; object: KubeObject; wasReadLater?: boolean }
  /** The object has its values, and any keys that are owed to an applier can go back. */
  | { is: 'written'; object?: KubeObject }
  | { is: 'done' };

/**
 * Writes one object's changes. On a conflict it reads the object again, and has it judged afresh. `ownerChanges` are
 * those that the run has made to the owner that controls it.
 */
export async function writeObject(
  item: PendingItem<ClusterTarget>,
  ownerChanges: Change[],
  options: WriteOptions,
): Promise<Outcome> {
  const write = new Write(item, ownerChanges, options);
  let state: State = { is: item.outcome.result === 'planned' ? 'ready' : 'written' };
  while (state.is !== 'done') state = await write.advance(state);
  options.twins.note(item.writeTarget.objects, write.outcome);
  return write.outcome;
}

class Write {
  outcome: Outcome;
  readonly #item: PendingItem<ClusterTarget>;
  readonly #options: WriteOptions;
  readonly #ownerChanges: Change[];
  #resourceVersion?: string;
  #baseline: Baseline;
  #conflicts = 0;

  constructor(item: PendingItem<ClusterTarget>, ownerChanges: Change[], options: WriteOptions) {
    this.outcome = item.outcome;
    this.#item = item;
    this.#ownerChanges = ownerChanges;
    this.#baseline = item.baseline;
    this.#options = options;
    this.#resourceVersion = item.writeTarget.resourceVersion;
  }

  advance(state: Exclude<State, { is: 'done' }>): Promise<State> | State {
    switch (state.is) {
      case 'ready':
        return this.#send();
      case 'inDoubt':
        return this.#settleDoubt(state.failure);
      case 'stale':
        return this.#reevaluate(state.failure);
      case 'stored':
        return this.#verify(state.object, state.wasReadLater);
      case 'written':
        return this.#handBack(state.object);
    }
  }

  async #send(): Promise<State> {
    const { ref, changes, extraWrites } = this.outcome;
    const { turn, dryRun, signal, fieldManager } = this.#options;
    // After a conflict, the first try has had its turn before the read.
    const laterTurn: WaitForRateLimit = (isRetry, isMoot) =>
      isRetry || this.#conflicts === 0 ? turn?.(isRetry, isMoot) : undefined;
    const strict = changes.some(({ field }) => field === 'spec');
    const options = { fieldManager, dryRun, signal, turn: laterTurn, strict };
    const patch = mergePatch(ref.kind, changes, extraWrites);
    const reply = await orFailure(this.#item.writeTarget.objects.patch(ref, this.#resourceVersion, patch, options));

    if (!(reply instanceof ApiError)) return { is: 'stored', object: reply };
    if (reply instanceof InterruptedError) return this.#end(skipped(signal?.reason));
    if (reply instanceof NotAttemptedError) return this.#fail(`not attempted: ${reply.message}`);
    return reply.mayHaveLanded && !dryRun ? { is: 'inDoubt', failure: reply } : this.#refused(reply);
  }

  /** The values tell whether it landed. They are asked before the rules are, or a swap would be swapped back. */
  async #settleDoubt(failure: ApiError): Promise<State> {
    const { ref, changes } = this.outcome;
    const current = await this.#read();
    if (current instanceof ApiError) return this.#unknown(failure.message);
    if (!current || current.object.metadata.uid !== ref.uid) {
      return this.#unknown('the reply was lost, and the object has been deleted since');
    }

    // The values may be a twin's work, and two copies that took the same patch can look like one object.
    const twin = await this.#options.twins.kinshipOf(this.#item.writeTarget.objects, ref);
    if (twin) return this.#unknown('the reply was lost, and the object may be one that another context has edited');

    const { object } = current;
    const copied = copiedFromOwner(object, changes, this.#ownerChanges).filter(({ to }) => to !== null);
    const isOurs = hasValues('to', object, changes) && !writtenByOthers([this.#options.fieldManager], object, changes);
    if (isOurs) return { is: 'stored', object, wasReadLater: true };
    // Someone may have overwritten the patch, even with the old or the planned value.
    const isUntouched = (change: Change, index: number) =>
      copied.includes(change) ||
      (currentValue(object, change) === change.from &&
        !hasLostManagers(this.#baseline.managers[index] ?? [], object, change));
    if (!changes.every(isUntouched)) return this.#unknown('the reply was lost, and the object has been changed since');
    // While its precondition holds, a patch that was never answered may still be on its way.
    const isOnItsWay = failure.mayStillLand && object.metadata.resourceVersion === this.#resourceVersion;
    return isOnItsWay ? this.#unknown(failure.message) : this.#refused(failure);
  }

  async #reevaluate(failure: ApiError): Promise<State> {
    const { ref, row, controlledBy, ...earlier } = this.outcome;
    const twin = await this.#options.twins.kinshipOf(this.#item.writeTarget.objects, ref);
    if (twin && 'doubt' in twin) return this.#fail(twin.doubt);
    if (twin) return this.#end(skipped(`it is the same object as in context ${twin.sameAs}`));

    // The wait comes first, so that the patch follows its read at once.
    await this.#options.turn?.(true, () => false);
    const current = await this.#read();
    if (current instanceof ApiError) return this.#fail(current.message);
    if (!current || current.object.metadata.uid !== ref.uid) return this.#end(gone(current !== undefined));

    const { object, matchesFieldSelector } = current;
    const { resourceVersion } = object.metadata;
    // It was no race after all, so the server's own words are the truth.
    if (failure.reason !== 'Conflict' && resourceVersion === this.#resourceVersion) return this.#fail(failure.message);

    // What the controller has copied from the owner is this run's own effect, and must not be judged a second time.
    const copied = copiedFromOwner(object, [...earlier.changes, ...(earlier.alreadyMade ?? [])], this.#ownerChanges);
    const evaluation = withoutMadeChanges(
      this.#item.reevaluate(withoutChanges(object, copied), matchesFieldSelector),
      object,
    );
    const takes = keysOwnedByAppliers(object, evaluation.changes);
    this.outcome = { ...evaluation, ref, row, controlledBy, takes, object: this.#kept(object) };
    this.#resourceVersion = resourceVersion;
    this.#baseline = baselineOf(object, evaluation.changes);
    if (evaluation.result !== 'planned') return { is: 'written', object };
    if (++this.#conflicts === MAX_CONFLICTS) {
      return this.#fail(`it kept changing: ${MAX_CONFLICTS} patches in a row met a conflict`);
    }
    if (recordOf(this.outcome) !== recordOf(earlier)) this.#options.onRevised?.(this.outcome);
    return { is: 'ready' };
  }

  /** The reply shows what was really stored, which the server or a mutating webhook may have altered. */
  #verify(object: KubeObject, wasReadLater = false): State {
    const { dryRun, fieldManager } = this.#options;
    const { changes: sent, restores = [] } = this.outcome;
    const changes = sent
      .map((change) => ({ ...change, to: currentValue(object, change) }))
      .filter(({ from, to }) => from !== to);
    const { spec } = this.#baseline;
    const found = spec === undefined ? [] : serverChangesBetween({ ...object, spec }, changes, object);
    const serverChanges = found.filter((change) => !(wasReadLater && isSetByOthers(change, object, fieldManager)));
    this.outcome = {
      ...this.outcome,
      result: dryRun ? 'planned' : 'changed',
      serverChanges: serverChanges.length > 0 ? serverChanges : undefined,
      object: this.#kept(object),
    };

    const notRestored = restores.find((restore) => !isRestored(restore, object));
    const notKept =
      sent.find((change) => !isKept(change, object))?.key ?? (notRestored && describePath(notRestored.path));
    if (notKept) {
      const reason = `the server took the patch but did not keep ${notKept} as sent; a mutating webhook, a policy or the server's own defaults may control it`;
      const effect = changes.length > 0 && !dryRun ? 'partial' : undefined;
      return this.#end({ result: 'failed', reason, changes, effect });
    }
    if (changes.length === 0) return this.#end(unchanged);
    if (!hasValues('to', object, sent)) {
      this.outcome = { ...this.outcome, changes };
      this.#options.onRevised?.(this.outcome);
    }
    return { is: 'written', object };
  }

  async #handBack(object: KubeObject | undefined): Promise<State> {
    const { ref, handsBack, result } = this.outcome;
    const isOwed = handsBack && !this.#options.dryRun;
    if (isOwed && result === 'changed') this.#options.onChanged?.(this.outcome);
    const cause = isOwed && (await handBack(this.#item.writeTarget.objects, ref, object, handsBack, this.#options));
    if (!cause) return { is: 'done' };
    const reason = `it has the right values, but its keys were not handed back to their applier: ${cause}`;
    return this.#end({ result: 'failed', reason, effect: result === 'changed' ? 'partial' : undefined });
  }

  #read() {
    return orFailure(this.#item.writeTarget.objects.read(this.outcome.ref));
  }

  #kept(object: KubeObject): KubeObject | undefined {
    return this.#options.keepsObjects ? object : undefined;
  }

  #refused(failure: ApiError): State {
    return failure.isStale ? { is: 'stale', failure } : this.#fail(failure.message);
  }

  #fail(reason: string): State {
    return this.#end({ result: 'failed', reason });
  }

  #unknown(cause: string): State {
    return this.#end({ result: 'failed', reason: `the outcome is unknown: ${cause}`, effect: 'unknown' });
  }

  #end(ending: Partial<Outcome>): State {
    this.outcome = { ...this.outcome, ...ending };
    return { is: 'done' };
  }
}

/** In a built-in kind, the server stores an empty string below `spec` as an absent field. */
function isKept(change: Change, object: KubeObject): boolean {
  const stored = currentValue(object, change);
  return stored === change.to || (change.field === 'spec' && change.to === '' && stored === null);
}

/** An object that was read some time after the patch may also hold someone else's change. */
function isSetByOthers(change: ServerChange, object: KubeObject, fieldManager: string): boolean {
  const slot = { field: 'spec', key: specKey(patchablePath(change).slice(1)) } as const;
  return change.to !== null && writtenByOthers([fieldManager], object, [slot]) !== undefined;
}

function recordOf({ changes, takes, steps, handsBack }: Omit<Outcome, 'ref'>): string {
  return JSON.stringify([changes, takes, steps, handsBack]);
}

function orFailure<Value>(request: Promise<Value>): Promise<Value | ApiError> {
  return request.catch((error) => {
    if (error instanceof ApiError) return error;
    throw error;
  });
}
