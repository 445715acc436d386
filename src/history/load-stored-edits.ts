import { templateForStoredPath, templateNeedsWholeObject } from '../edit/template.ts';
import type { Change } from '../model/change.ts';
import type { RuleResult } from '../model/decision.ts';
import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { isAnnotations, isInMetadata } from '../model/field.ts';
import { liveObjectId } from '../model/object.ts';
import { textOfValue } from '../model/typed-value.ts';
import type { StoredEdit } from '../rules/stored/stored-edit.ts';
import { fromStoredLists } from '../select/lists.ts';
import { compileSelection, type Selection, type SelectionText } from '../select/selection.ts';
import { UsageError } from '../util/errors.ts';
import { entryMayHaveChanged, refOfEntry, ruleResultsOfEntry } from './entries.ts';
import type { RunHeaderFields } from './format.ts';
import type { JournalStore } from './journal-store.ts';
import type { OpenedRun } from './open.ts';
import type { EntryWithResult, RunFile } from './schema.ts';
import { objectsFinishedByRun, readLaterJournals } from './steps.ts';
import { undoEntriesFor } from './undo-entries.ts';

/** What is needed to apply a plan, to finish a run, or to undo a run. */
export interface LoadedEdits {
  edits: StoredEdit[];
  diagnostics: Diagnostic[];
  /** The annotation keys and prefixes that the stored conditions name. */
  selectedKeys: string[];
  /** The part of the stored selection that the server evaluates. */
  selectors: Pick<SelectionText, 'labelSelector' | 'fieldSelector'>;
  /** The header fields that the new journal copies from the plan or journal that was loaded. */
  runInfo: Omit<RunHeaderFields, 'clusters'>;
}

interface LoadOptions {
  isUndo: boolean;
  fieldManager: string;
  servers: string[];
  /** For a plan: the identities of the objects that earlier steps of its run have changed. */
  changedEarlier?: Set<string>;
}

export async function loadStoredEdits(
  store: JournalStore,
  { content, steps }: Pick<OpenedRun, 'content' | 'steps'>,
  { isUndo, fieldManager, servers, changedEarlier }: LoadOptions,
): Promise<LoadedEdits> {
  const { header } = content;
  const { selection, rules, lists } = header;
  // An undo compares only the values and ignores the selection. So does a step that finishes an undo.
  const mustStillMatch = !isUndo && !header.undo;
  const selections = compileStoredSelections(content, mustStillMatch);
  const editOf = (entry: EntryWithResult) => storedEditFromEntry(entry, selections, mustStillMatch);
  const selectedKeys = [...new Set(selections.flatMap((ruleSelection) => ruleSelection?.selectedKeys ?? []))];
  const runInfo = { selection, rules, lists, undo: !mustStillMatch };

  if (isUndo) {
    const later = await readLaterJournals(store, steps);
    const undoEntries = undoEntriesFor(steps, later.journals, fieldManager);
    return {
      edits: undoEntries.map((entry) => ({ ...editOf(entry), writeEvidence: entry.writeEvidence })),
      diagnostics: [...later.diagnostics, ...unrecordedServerChangeWarnings(content)],
      selectedKeys,
      selectors: {},
      runInfo,
    };
  }

  const finished = header.type === 'journal' ? await objectsFinishedByRun(store, content, servers) : undefined;
  const planId = header.type === 'plan' ? header.id : header.plan;
  return {
    edits: content.entries.map((entry) => ({
      ...editOf(entry),
      isFinished: finished?.has(liveObjectId(entry)),
      wasChangedEarlier: changedEarlier?.has(liveObjectId(entry)),
    })),
    diagnostics: [],
    selectedKeys,
    selectors: mustStillMatch ? { labelSelector: selection.labelSelector, fieldSelector: selection.fieldSelector } : {},
    runInfo: { ...runInfo, message: header.message, undoes: header.undoes, plan: planId },
  };
}

/** Warns of entries with no result. Only the server's reply to a patch shows which other fields it changed. */
function unrecordedServerChangeWarnings({ entries }: RunFile): Diagnostic[] {
  return entries
    .filter((entry) => entry.result !== 'changed' && entryMayHaveChanged(entry))
    .filter(({ changes }) => changes.some(({ field }) => field === 'spec'))
    .map((entry) => warning('server-changes-not-recorded', {}, { objects: [refOfEntry(entry)] }));
}

function storedEditFromEntry(
  entry: EntryWithResult,
  selectionsOfAllRules: (Selection | undefined)[],
  mustStillMatch: boolean,
): StoredEdit {
  const { requires, handsBack, restores, mapsInLists } = entry;
  const changes = [...entry.changes, ...(entry.alreadyMade ?? [])];
  const ruleResults: RuleResult[] = ruleResultsOfEntry(entry) ?? [{ rule: 0, changes }];
  const selections = ruleResults.map(({ rule }) => selectionsOfAllRules[rule]);
  return {
    ref: refOfEntry(entry),
    changes,
    patchDetails: { requires, handsBack, restores, mapsInLists },
    ruleResults,
    selections,
    mustStillMatch,
    needsWholeObject:
      ruleResults.some(({ reads = [] }) => reads.map(templateForStoredPath).some(templateNeedsWholeObject)) ||
      changes.some(({ field }) => !isInMetadata(field)) ||
      ruleResults.some(({ map = 'annotations' }) => map !== 'annotations') ||
      (mustStillMatch && selections.some((selection) => selection?.needsWholeObjects)),
  };
}

/**
 * Compiles the selection of each rule. An undo uses the selections only to choose which annotations to show. So unless
 * they are required, a selection that this release cannot parse is left out and is not an error.
 */
function compileStoredSelections({ header, entries }: RunFile, areRequired: boolean): (Selection | undefined)[] {
  const specs = header.rules?.map(({ selection }) => selection) ?? [header.selection];
  const lists = fromStoredLists(header.lists);
  return specs.map((spec) => {
    try {
      const hasMaps = spec.mapped.length > 0;
      return compileSelection(hasMaps ? withOldValuesAsMapRows(spec, entries.flatMap(allChangesInEntry)) : spec, lists);
    } catch (error) {
      if (areRequired || !(error instanceof UsageError)) throw error;
      return undefined;
    }
  });
}

/** The entry's changes, each rule's own changes, and those that the object had already. A key may appear twice. */
function allChangesInEntry({ changes, steps = [], alreadyMade = [] }: EntryWithResult): Change[] {
  return [...changes, ...steps.flatMap((ruleResult) => ruleResult.changes), ...alreadyMade];
}

/**
 * The header stores only the `--map` rows that were in use when it was written. An edit that was computed again after
 * a conflict may have used another row, so the old value of each change counts as a row too.
 */
function withOldValuesAsMapRows(spec: SelectionText, changes: Change[]): SelectionText {
  const mapped = spec.mapped.map(({ key, values }) => {
    const changesOfKey = changes.filter((change) => change.key === key && isAnnotations(change.field));
    return { key, values: [...values, ...changesOfKey.flatMap(({ from }) => textOfValue(from) ?? [])] };
  });
  return { ...spec, mapped };
}
