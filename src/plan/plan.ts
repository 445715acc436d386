import type { Change } from '../model/change.ts';
import type { Evaluation, Outcome } from '../model/decision.ts';
import { managerNames } from '../model/managers.ts';
import type { KubeObject } from '../model/object.ts';
import type { Notice } from '../util/errors.ts';

/** Every match and what is to become of it, before anything is written. */
export interface Plan<WriteTarget> {
  items: PlanItem<WriteTarget>[];
  /** As in `20 objects (services in namespace shop) in context prod`. */
  searched: string;
  /** What could not be searched. */
  problems: Notice[];
  warnings: Notice[];
  /** What tells the objects apart. */
  variesBy: { contexts?: boolean; namespaces: boolean; kinds: boolean };
}

/** What a run ends by saying that it did not reach. A problem makes the exit code 1. */
export interface Remains {
  warnings: Notice[];
  problems: Notice[];
}

export type PlanItem<WriteTarget> =
  | PendingItem<WriteTarget>
  /** There is nothing to write. */
  | { is: 'settled'; outcome: Outcome }
  /** It is left for a later step, which is to make the `planned` changes. */
  | { is: 'deferred'; outcome: Outcome; planned: Outcome }
  /** Its changes are known, but it could not be read. A later step may yet make them. */
  | { is: 'unread'; outcome: Outcome };

/** An object that is to be written. Its outcome is the preview. */
export interface PendingItem<WriteTarget> {
  is: 'pending';
  outcome: Outcome;
  writeTarget: WriteTarget;
  baseline: Baseline;
  /** The verdict on the object as it has since become. */
  reevaluate: (object: KubeObject, matchesFieldSelector: boolean) => Evaluation;
}

/** What a write has to remember of the version that its changes were decided for. */
export interface Baseline {
  /** The field managers of each changed key, in the order of the changes. */
  managers: string[][];
  /** Only for a change below `spec`, where the server may change more than the patch says. */
  spec?: unknown;
}

export function baselineOf(object: KubeObject, changes: Change[]): Baseline {
  return {
    managers: changes.map((change) => managerNames(object, change)),
    spec: changes.some(({ field }) => field === 'spec') ? (object.spec ?? {}) : undefined,
  };
}

export function outcomesOf({ items }: Plan<unknown>): Outcome[] {
  return items.map(({ outcome }) => outcome);
}

export function pendingItems<WriteTarget>(items: PlanItem<WriteTarget>[]): PendingItem<WriteTarget>[] {
  return items.filter((item) => item.is === 'pending');
}
