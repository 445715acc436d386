import { needsWholeObject, templateOf } from '../edit/template.ts';
import { UsageError } from '../errors.ts';
import { type Change, reversed } from '../model/change.ts';
import { isAnnotations, isInMetadata } from '../model/field.ts';
import { identityOf } from '../model/object.ts';
import type { Recorded } from '../rules/replay.ts';
import { restoredLists } from '../select/lists.ts';
import { compileSelection, type Selection, type SelectionSpec } from '../select/selection.ts';
import { mayHaveChanged, type Origin } from './format.ts';
import type { RunRecord, SettledEntry } from './schema.ts';
import { doneWith, managersSince } from './steps.ts';

/** What a plan or a journal asks of a run. */
export interface Replay {
  entries: Recorded[];
  asked: string[];
  /** What the server can select. */
  selectors: Pick<SelectionSpec, 'labelSelector' | 'fieldSelector'>;
  origin: Omit<Origin, 'clusters'>;
}

export async function replayOf(
  record: RunRecord,
  { undo, fieldManager, servers }: { undo: boolean; fieldManager: string; servers: string[] },
): Promise<Replay> {
  const { header } = record;
  const { selection, rules, lists } = header;
  const isFinishing = !undo && header.type === 'journal';
  // An undo, and the finishing of one, goes by the values alone.
  const reselects = !undo && !header.undo;
  const selections = selectionsOf(record, reselects);
  const recorded = (entry: SettledEntry) => recordedOf(entry, selections, reselects);

  let entries: Recorded[];
  if (undo) {
    const managers = [fieldManager, ...(await managersSince(header, servers))];
    entries = record.entries.filter(mayHaveChanged).map((entry) => {
      const landed = entry.result === 'changed';
      // Without a recorded manager, a guess is worth making only where the journal cannot say. Keys that were handed
      // back no longer show who wrote them.
      const isTraceable = (header.fieldManager !== undefined || !landed) && !entry.handsBack;
      return { ...recorded(reversal(entry)), author: isTraceable ? { managers, landed } : undefined };
    });
  } else {
    const done = isFinishing ? await doneWith(record, servers) : undefined;
    entries = record.entries.map((entry) => ({ ...recorded(entry), isDone: done?.has(identityOf(entry)) }));
  }

  const plan = header.type === 'plan' ? header.id : header.plan;
  const lineage = undo ? {} : { message: header.message, undoes: header.undoes, plan };
  return {
    entries,
    asked: [...new Set(selections.flatMap((one) => one?.asked ?? []))],
    selectors: reselects ? { labelSelector: selection.labelSelector, fieldSelector: selection.fieldSelector } : {},
    origin: { selection, rules, lists, undo: !reselects, ...lineage },
  };
}

function reversal(entry: SettledEntry): SettledEntry {
  const steps = entry.steps?.map((step) => ({ ...step, changes: [], reads: undefined }));
  return {
    ...entry,
    changes: reversed(entry.stored ?? entry.changes),
    steps,
    requires: undefined,
    handsBack: entry.takes,
  };
}

function recordedOf(entry: SettledEntry, selections: (Selection | undefined)[], reselects: boolean): Recorded {
  const { context, apiVersion, kind, namespace, name, uid, changes, requires, handsBack } = entry;
  const steps = entry.steps ?? [{ rule: 0, changes }];
  const own = steps.map(({ rule }) => selections[rule]);
  const readsWhole = entry.steps?.some(({ reads = [] }) => reads.map(templateOf).some(needsWholeObject));
  return {
    ref: { context, apiVersion, kind, namespace, name, uid },
    changes,
    requires,
    handsBack,
    steps,
    selections: own,
    reselects,
    needsWhole:
      readsWhole ||
      changes.some(({ field }) => !isInMetadata(field)) ||
      (reselects && own.some((one) => one?.needsWholeObjects)),
  };
}

/** Each rule's selection. Where it only chooses the annotations to show, one that no longer parses is no obstacle. */
function selectionsOf({ header, entries }: RunRecord, isNeeded: boolean): (Selection | undefined)[] {
  const specs = header.rules?.map(({ selection }) => selection) ?? [header.selection];
  const changes = () => entries.flatMap((entry) => [entry, ...(entry.steps ?? [])].flatMap((one) => one.changes));
  const lists = restoredLists(header.lists);
  return specs.map((spec) => {
    try {
      return compileSelection(spec.mapped.length > 0 ? withRowsOf(changes(), spec) : spec, lists);
    } catch (error) {
      if (isNeeded || !(error instanceof UsageError)) throw error;
      return undefined;
    }
  });
}

/** An entry's old value was in its map too, though it may have been found after the header was written. */
function withRowsOf(changes: Change[], spec: SelectionSpec): SelectionSpec {
  const mapped = spec.mapped.map(({ key, values }) => {
    const held = changes.filter((change) => change.key === key && isAnnotations(change.field));
    return { key, values: [...values, ...held.flatMap(({ from }) => from ?? [])] };
  });
  return { ...spec, mapped };
}
