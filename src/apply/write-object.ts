import { ApiError, RequestInterruptedError, RequestNotAttemptedError } from '../cluster/api-error.ts';
import type { WaitForRateLimit } from '../cluster/client.ts';
import type { PatchRequestOptions, ResourceClient } from '../cluster/resource-client.ts';
import {
  type Change,
  currentValue,
  objectBeforeChanges,
  objectHasChangeValues,
  removalsOfAliases,
  toMergePatch,
} from '../model/change.ts';
import { skipped, skippedAsDeleted, unchanged, withoutMadeChanges } from '../model/decision.ts';
import type { RunCodes } from '../model/diagnostics/codes/run.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { isNestedField } from '../model/field.ts';
import { findKeyOfOtherManager, hasLostManagers } from '../model/managers.ts';
import type { KubeObject } from '../model/object.ts';
import { type ObjectEdit, objectEditFromEvaluation, type WriteResult } from '../model/object-edit.ts';
import type { DisplayValues } from '../model/object-result.ts';
import { changesCopiedFromOwner } from '../model/owner.ts';
import { captureStateBeforePatch, type PendingItem, type StateBeforePatch } from '../plan/plan.ts';
import type { ClusterWriteTarget } from '../sources/cluster/cluster-target.ts';
import { comparePatchWithResponse, isSetByOtherManager } from './check-stored.ts';
import type { DuplicateObjectTracker } from './duplicate-object-tracker.ts';
import { handBackKeys } from './hand-back.ts';

const MAX_CONFLICTS = 5;

export interface WriteOptions extends PatchRequestOptions {
  duplicateTracker: DuplicateObjectTracker;
  /** Aborts when the run may no longer write to this cluster. Unlike Ctrl-C, it also stops the patch that hands keys back. */
  clusterSignal?: AbortSignal;
  /** Is called when the edit differs from the planned one. If it throws, no further patch is sent. */
  onRevisedEdit?: (edit: ObjectEdit) => void | Promise<void>;
  /** Is called before the patch that hands keys back, because after it `managedFields` no longer show who wrote them. */
  onStoredPatch?: (result: WriteResult) => void;
}

export interface FinishedWrite {
  /** The edit as it was last evaluated. */
  edit: ObjectEdit;
  result: WriteResult;
  display: DisplayValues;
}

type ObjectWriteState =
  /** The edit is right for the version that was last read, and can be sent. */
  | { is: 'ready' }
  /** The patch got no clear answer, so the server may have stored it. */
  | { is: 'unanswered'; error: ApiError }
  /** The patch was refused, because the object has a newer version. */
  | { is: 'conflict'; error: ApiError }
  /** The server stored the patch. `object` is its reply, or a later read if the reply was lost. */
  | { is: 'stored'; object: KubeObject; isLaterRead?: boolean }
  /** No value is left to write. Keys may still have to be handed back to their appliers. */
  | { is: 'written'; object?: KubeObject }
  | { is: 'done' };

/**
 * Writes the edit of one object. After a conflict it reads the object and evaluates it again. `ownerChanges` are the
 * changes that the run has made to the owner that controls the object.
 */
export async function writeObject(
  item: PendingItem<ClusterWriteTarget>,
  ownerChanges: Change[],
  options: WriteOptions,
): Promise<FinishedWrite> {
  const write = new ObjectWrite(item, ownerChanges, options);
  let state: ObjectWriteState = { is: item.preview.result === 'planned' ? 'ready' : 'written' };
  while (state.is !== 'done') state = await write.advance(state);
  const { edit, result, display } = write;
  options.duplicateTracker.recordWrite(item.writeTarget.resourceClient, result);
  return { edit, result, display };
}

class ObjectWrite implements FinishedWrite {
  edit: ObjectEdit;
  result: WriteResult;
  display: DisplayValues;
  readonly #item: PendingItem<ClusterWriteTarget>;
  readonly #client: ResourceClient;
  readonly #ownerChanges: Change[];
  readonly #options: WriteOptions;
  #resourceVersion?: string;
  #stateBeforePatch: StateBeforePatch;
  #conflicts = 0;

  constructor(item: PendingItem<ClusterWriteTarget>, ownerChanges: Change[], options: WriteOptions) {
    const { ref, result, changes, display } = item.preview;
    this.edit = item.edit;
    this.result = { ref, result, changes };
    this.display = display;
    this.#item = item;
    this.#client = item.writeTarget.resourceClient;
    this.#ownerChanges = ownerChanges;
    this.#options = options;
    this.#resourceVersion = item.writeTarget.resourceVersion;
    this.#stateBeforePatch = item.stateBeforePatch;
  }

  advance(state: Exclude<ObjectWriteState, { is: 'done' }>): Promise<ObjectWriteState> {
    switch (state.is) {
      case 'ready':
        return this.#sendPatch();
      case 'unanswered':
        return this.#findOutIfStored(state.error);
      case 'conflict':
        return this.#reevaluate(state.error);
      case 'stored':
        return this.#checkStored(state.object, state.isLaterRead);
      case 'written':
        return this.#handBackKeys(state.object);
    }
  }

  async #sendPatch(): Promise<ObjectWriteState> {
    const { ref, changes, patchDetails } = this.edit;
    const { dryRun, signal, clusterSignal, fieldManager } = this.#options;
    // After a conflict, the first attempt has already waited for the rate limit, before it read the object.
    const waitForRateLimit: WaitForRateLimit = (isRetry, isCancelled) =>
      isRetry || this.#conflicts === 0 ? this.#options.waitForRateLimit?.(isRetry, isCancelled) : undefined;
    const rejectsUnknownFields = changes.some(({ field }) => field === 'spec' || isNestedField(field));
    const options = { fieldManager, dryRun, signal, waitForRateLimit, rejectsUnknownFields };
    const patch = toMergePatch(ref.kind, changes, [
      ...removalsOfAliases(changes),
      ...(patchDetails.extraPatchFields ?? []),
    ]);

    const reply = await catchApiError(this.#client.patch(ref, this.#resourceVersion, patch, options));
    if (!(reply instanceof ApiError)) return { is: 'stored', object: reply };
    if (reply instanceof RequestInterruptedError) {
      return clusterSignal?.aborted ? this.#fail(clusterSignal.reason) : this.#end(skipped(signal?.reason));
    }
    if (reply instanceof RequestNotAttemptedError) return this.#fail(reason('not-attempted', { cause: reply.message }));
    return reply.mayHaveBeenApplied && !dryRun ? { is: 'unanswered', error: reply } : this.#afterRefusal(reply);
  }

  /**
   * The object's values show whether the patch was stored. They are checked before the rules run again, because a rule
   * that swaps two values would otherwise swap them back.
   */
  async #findOutIfStored(error: ApiError): Promise<ObjectWriteState> {
    const { ref, changes } = this.edit;
    const noAnswer = { why: 'no answer', cause: error.message } as const;
    const current = await catchApiError(this.#client.read(ref));
    if (current instanceof ApiError) return this.#failAsUnknown(noAnswer);
    if (!current || current.object.metadata.uid !== ref.uid) return this.#failAsUnknown({ why: 'deleted since' });
    // The values may come from a patch through another context. Two patched copies also look like one object.
    if (await this.#options.duplicateTracker.findEarlierEdit(this.#client, ref)) {
      return this.#failAsUnknown({ why: 'edited in another context' });
    }

    const { object } = current;
    const isStored =
      objectHasChangeValues('to', object, changes) &&
      !findKeyOfOtherManager([this.#options.fieldManager], object, changes);
    if (isStored) return { is: 'stored', object, isLaterRead: true };

    // Someone may have overwritten the patch, even with the old value or with the planned value.
    const copied = changesCopiedFromOwner(object, changes, this.#ownerChanges).filter(({ to }) => to !== null);
    const isUntouched = (change: Change, index: number) =>
      copied.includes(change) ||
      (currentValue(object, change) === change.from &&
        !hasLostManagers(this.#stateBeforePatch.managers[index] ?? [], object, change));
    if (!changes.every(isUntouched)) return this.#failAsUnknown({ why: 'changed since' });

    // A gateway may still deliver the patch, and the server would accept it while the version is the same.
    const mayStillArrive = error.mayStillBeApplied && object.metadata.resourceVersion === this.#resourceVersion;
    return mayStillArrive ? this.#failAsUnknown(noAnswer) : this.#afterRefusal(error);
  }

  async #reevaluate(error: ApiError): Promise<ObjectWriteState> {
    const previous = this.edit;
    const { ref } = previous;
    const earlierEdit = await this.#options.duplicateTracker.findEarlierEdit(this.#client, ref);
    if (earlierEdit) {
      const { context, isCertain, cause } = earlierEdit;
      return isCertain
        ? this.#end(skipped(reason('edited-in-other-context', { context })))
        : this.#fail(reason('perhaps-edited-in-other-context', { context, cause }));
    }

    // Waiting before the read lets the patch follow the read at once, so another conflict is less likely.
    await this.#options.waitForRateLimit?.(true, () => false);
    const current = await catchApiError(this.#client.read(ref));
    if (current instanceof ApiError) return this.#failWith(current);
    if (!current || current.object.metadata.uid !== ref.uid) return this.#end(skippedAsDeleted(current !== undefined));
    const { object, matchesFieldSelector } = current;
    const { resourceVersion } = object.metadata;
    // The object has not changed, so the refusal was not a conflict, and the server's message has the real cause.
    if (error.reason !== 'Conflict' && resourceVersion === this.#resourceVersion) return this.#failWith(error);

    // Values that the controller copied from the owner come from this run. The rules must not edit them a second time.
    const planned = [...previous.changes, ...(previous.patchDetails.alreadyMade ?? [])];
    const withoutCopies = objectBeforeChanges(object, changesCopiedFromOwner(object, planned, this.#ownerChanges));
    const evaluation = withoutMadeChanges(this.#item.reevaluate(withoutCopies, matchesFieldSelector), object);
    const { result, changes, selectedAnnotations } = evaluation;
    this.edit = objectEditFromEvaluation(ref, evaluation, object);
    this.result = { ref, result, changes, reason: evaluation.reason };
    this.display = { selectedAnnotations, row: this.display.row, ...this.#item.pickDisplayValues(object, evaluation) };
    this.#resourceVersion = resourceVersion;
    this.#stateBeforePatch = captureStateBeforePatch(object, changes);

    if (result !== 'planned') return { is: 'written', object };
    if (++this.#conflicts === MAX_CONFLICTS)
      return this.#fail(reason('too-many-conflicts', { conflicts: MAX_CONFLICTS }));
    if (serializeJournalledFields(this.edit) !== serializeJournalledFields(previous))
      await this.#options.onRevisedEdit?.(this.edit);
    return { is: 'ready' };
  }

  async #checkStored(object: KubeObject, isLaterRead = false): Promise<ObjectWriteState> {
    const { dryRun, fieldManager } = this.#options;
    const {
      changes,
      serverChanges: allServerChanges,
      alteredKey,
    } = comparePatchWithResponse(this.edit, this.#stateBeforePatch, object);
    // An object that was read some time after the patch may also hold someone else's change.
    const serverChanges = allServerChanges.filter(
      (change) => !(isLaterRead && isSetByOtherManager(change, object, fieldManager)),
    );
    this.result = {
      ...this.result,
      result: dryRun ? 'planned' : 'changed',
      serverChanges: serverChanges.length > 0 ? serverChanges : undefined,
    };
    if (this.display.object) this.display = { ...this.display, object };

    if (alteredKey) {
      const isStored = changes.length > 0 && !dryRun;
      return this.#end({
        result: 'failed',
        reason: reason('not-stored-as-sent', { key: alteredKey }),
        changes,
        isStored,
      });
    }
    if (changes.length === 0) return this.#end(unchanged);
    if (!objectHasChangeValues('to', object, this.edit.changes)) {
      this.edit = { ...this.edit, changes };
      this.result = { ...this.result, changes };
      // The patch is stored, so a journal that cannot be written must not make this a failure. The journal has warned.
      await Promise.resolve(this.#options.onRevisedEdit?.(this.edit)).catch(() => {});
    }
    return { is: 'written', object };
  }

  async #handBackKeys(object: KubeObject | undefined): Promise<ObjectWriteState> {
    const { ref, patchDetails } = this.edit;
    if (!patchDetails.handsBack || this.#options.dryRun) return { is: 'done' };
    const isStored = this.result.result === 'changed';
    if (isStored) this.#options.onStoredPatch?.(this.result);
    const error = await handBackKeys(this.#client, ref, object, patchDetails.handsBack, {
      ...this.#options,
      signal: this.#options.clusterSignal,
    });
    if (!error) return { is: 'done' };
    return this.#end({ result: 'failed', reason: reason('hand-back-failed', { cause: error.message }), isStored });
  }

  #afterRefusal(error: ApiError): ObjectWriteState {
    return error.isPreconditionFailure ? { is: 'conflict', error } : this.#failWith(error);
  }

  #failWith(error: ApiError): ObjectWriteState {
    return this.#fail(reason('request-failed', { cause: error.message }));
  }

  #failAsUnknown(details: RunCodes['outcome-unknown']): ObjectWriteState {
    return this.#fail(reason('outcome-unknown', details));
  }

  #fail(why: Reason): ObjectWriteState {
    return this.#end({ result: 'failed', reason: why });
  }

  #end(ending: Partial<WriteResult>): ObjectWriteState {
    this.result = { ...this.result, ...ending };
    return { is: 'done' };
  }
}

function serializeJournalledFields({ changes, takes, ruleResults, patchDetails }: ObjectEdit): string {
  return JSON.stringify([changes, takes, ruleResults, patchDetails.handsBack, patchDetails.mapsInLists]);
}

/** Returns an ApiError as a value, in place of throwing it. */
function catchApiError<Value>(request: Promise<Value>): Promise<Value | ApiError> {
  return request.catch((error) => {
    if (error instanceof ApiError) return error;
    throw error;
  });
}
