import { needsWholeObject, templateOf } from '../edit/template.ts';
import type { Change } from '../model/change.ts';
import { isAnnotations, isInMetadata } from '../model/field.ts';
import { identityOf } from '../model/object.ts';
import { Tally } from '../model/tally.ts';
import type { StoredEdit } from '../rules/stored-edits.ts';
import { restoredLists } from '../select/lists.ts';
import { compileSelection, type Selection, type SelectionSpec } from '../select/selection.ts';
import { type Notice, UsageError } from '../util/errors.ts';
import { mayHaveChanged, type RunInfo } from './format.ts';
import type { OpenedRun } from './open.ts';
import { reversalsOf } from './reversal.ts';
import type { EntryWithResult, RunFile } from './schema.ts';
import { doneWith, journalsAfter } from './steps.ts';

/** What a plan or a journal asks of a run. */
export interface StoredWork {
  entries: StoredEdit[];
  warnings: Notice[];
  asked: string[];
  /** What the server can select. */
  selectors: Pick<SelectionSpec, 'labelSelector' | 'fieldSelector'>;
  origin: Omit<RunInfo, 'clusters'>;
}

interface ReplayOptions {
  undo: boolean;
  fieldManager: string;
  servers: string[];
  /** For a plan: the objects that earlier steps of its run have changed. */
  changedEarlier?: Set<string>;
}

export async function storedWorkOf({ record, steps }: OpenedRun, options: ReplayOptions): Promise<StoredWork> {
  const { undo, fieldManager, servers, changedEarlier } = options;
  const { header } = record;
  const { selection, rules, lists } = header;
  const isFinishing = !undo && header.type === 'journal';
  // An undo, and the finishing of one, goes by the values alone.
  const reselects = !undo && !header.undo;
  const selections = selectionsOf(record, reselects);
  const recorded = (entry: EntryWithResult) => recordedOf(entry, selections, reselects);

  let entries: StoredEdit[];
  const warnings: Notice[] = [];
  if (undo) {
    const later = await journalsAfter(steps);
    entries = reversalsOf(steps, later.journals, fieldManager).map((entry) => ({
      ...recorded(entry),
      authorship: entry.authorship,
    }));
    warnings.push(...later.warnings, ...unrecordedServerChanges(record));
  } else {
    const done = isFinishing ? await doneWith(record, servers) : undefined;
    entries = record.entries.map((entry) => ({
      ...recorded(entry),
      isDone: done?.has(identityOf(entry)),
      wasChanged: changedEarlier?.has(identityOf(entry)),
    }));
  }

  const plan = header.type === 'plan' ? header.id : header.plan;
  const lineage = undo ? {} : { message: header.message, undoes: header.undoes, plan };
  return {
    entries,
    warnings,
    asked: [...new Set(selections.flatMap((one) => one?.asked ?? []))],
    selectors: reselects ? { labelSelector: selection.labelSelector, fieldSelector: selection.fieldSelector } : {},
    origin: { selection, rules, lists, undo: !reselects, ...lineage },
  };
}

/** Only the reply to a patch shows what else the server changed. */
function unrecordedServerChanges({ entries }: RunFile): Notice[] {
  const tally = new Tally();
  for (const entry of entries) {
    if (entry.result === 'changed' || !mayHaveChanged(entry) || !entry.changes.some(({ field }) => field === 'spec'))
      continue;
    tally.add(entry, {
      message:
        'the journal has no result for the patch, so other fields that the server changed with it cannot be restored',
      hints: ['After the undo, compare the spec with your manifests.'],
    });
  }
  return tally.notices();
}

function recordedOf(entry: EntryWithResult, selections: (Selection | undefined)[], reselects: boolean): StoredEdit {
  const { context, apiVersion, kind, namespace, name, uid, requires, handsBack, restores } = entry;
  const changes = [...entry.changes, ...(entry.alreadyMade ?? [])];
  const steps = entry.steps ?? [{ rule: 0, changes }];
  const own = steps.map(({ rule }) => selections[rule]);
  const readsWhole = entry.steps?.some(({ reads = [] }) => reads.map(templateOf).some(needsWholeObject));
  return {
    ref: { context, apiVersion, kind, namespace, name, uid },
    changes,
    requires,
    handsBack,
    restores,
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
function selectionsOf({ header, entries }: RunFile, isNeeded: boolean): (Selection | undefined)[] {
  const specs = header.rules?.map(({ selection }) => selection) ?? [header.selection];
  const changes = () =>
    entries.flatMap((entry) =>
      [entry, ...(entry.steps ?? [])].flatMap((one) => one.changes).concat(entry.alreadyMade ?? []),
    );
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
