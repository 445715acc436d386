import type { Change } from '../model/change.ts';
import type { Evaluation } from '../model/decision.ts';
import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import { managerNamesOfKey } from '../model/managers.ts';
import type { KubeObject } from '../model/object.ts';
import type { ObjectEdit } from '../model/object-edit.ts';
import type { DisplayValuesPicker, ObjectResult } from '../model/object-result.ts';
import type { VaryingNameParts } from '../sources/source.ts';

/** Every match and what should happen to it, before anything is written. */
export interface Plan<WriteTarget> {
  items: PlanItem<WriteTarget>[];
  /** For the summary, as in `20 objects (services in namespace shop) in context prod`. */
  searched: string;
  /** An error here means that the search was incomplete. */
  diagnostics: Diagnostic[];
  variesBy: VaryingNameParts;
}

export type PlanItem<WriteTarget> =
  | PendingItem<WriteTarget>
  /** There is nothing to write. It has an `edit` if the object has a stored plan's changes already. */
  | { is: 'final'; preview: ObjectResult; edit?: ObjectEdit }
  /** `--limit` leaves it for a later step. */
  | { is: 'deferred'; preview: ObjectResult; edit: ObjectEdit }
  /** A plan or a journal lists it, but it could not be read. A later step may still make the edit. */
  | { is: 'unreadable'; preview: ObjectResult; edit: ObjectEdit };

/** An object to write. Its preview is `unchanged` if only the ownership of its keys has to be written. */
export interface PendingItem<WriteTarget> {
  is: 'pending';
  preview: ObjectResult;
  edit: ObjectEdit;
  writeTarget: WriteTarget;
  stateBeforePatch: StateBeforePatch;
  /** Evaluates a newer version of the object, after a conflict. */
  reevaluate: (object: KubeObject, matchesFieldSelector: boolean) => Evaluation;
  pickDisplayValues: DisplayValuesPicker;
}

/** What a write has to remember about the version of the object that was evaluated. */
export interface StateBeforePatch {
  /** The field managers of each changed key, in the order of the changes. */
  managers: string[][];
  /** Only for a change below `spec`, where the server may change more than the patch says. */
  spec?: unknown;
}

export function captureStateBeforePatch(object: KubeObject, changes: Change[]): StateBeforePatch {
  return {
    managers: changes.map((change) => managerNamesOfKey(object, change)),
    spec: changes.some(({ field }) => field === 'spec') ? (object.spec ?? {}) : undefined,
  };
}

export function previewsInPlan({ items }: Plan<unknown>): ObjectResult[] {
  return items.map(({ preview }) => preview);
}

export function pendingItems<WriteTarget>(items: PlanItem<WriteTarget>[]): PendingItem<WriteTarget>[] {
  return items.filter((item) => item.is === 'pending');
}

export function withDiagnostics<WriteTarget>(plan: Plan<WriteTarget>, more: Diagnostic[]): Plan<WriteTarget> {
  return { ...plan, diagnostics: [...plan.diagnostics, ...more] };
}
