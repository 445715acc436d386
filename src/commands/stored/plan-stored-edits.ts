import { advisorsForClusterWrites } from '../../advisors/for-clusters.ts';
import { type Cluster, describeSearchedContexts } from '../../cluster/cluster.ts';
import { entryMayHaveChanged } from '../../history/entries.ts';
import { clusterAddressesOf } from '../../history/format.ts';
import type { LoadedEdits } from '../../history/load-stored-edits.ts';
import { type OldValueSelection, oldValuesMatch } from '../../history/old-values.ts';
import type { OpenedRun } from '../../history/open.ts';
import type { RunFileHeader } from '../../history/schema.ts';
import { markWarningsOfEarlierSteps } from '../../history/shown-warnings.ts';
import { type Diagnostic, errorDiagnostic, warning } from '../../model/diagnostics/diagnostic.ts';
import { liveObjectId } from '../../model/object.ts';
import { onlyPlanned } from '../../model/object-result.ts';
import { makePlan } from '../../plan/make-plan.ts';
import { type Plan, type PlanItem, previewsInPlan, withDiagnostics } from '../../plan/plan.ts';
import { displayPickerFor, responseFormatFor } from '../../report/output-options.ts';
import type { Evaluator } from '../../rules/evaluator.ts';
import type { StoredEdit } from '../../rules/stored/stored-edit.ts';
import { evaluatorForStoredEdits } from '../../rules/stored-edits.ts';
import type { ClusterWriteTarget } from '../../sources/cluster/cluster-target.ts';
import { narrowStoredEdits } from '../../sources/stored/narrowing.ts';
import { storedEditsSource } from '../../sources/stored/stored-edits-source.ts';
import { countWithNoun } from '../../text/wording.ts';
import { withKeptManagers } from '../keep-managers.ts';
import type { RunContext } from '../run-context.ts';
import type { ApplyPlanOrUndoCommand } from './command.ts';

interface StoredPlanInput {
  command: ApplyPlanOrUndoCommand;
  opened: OpenedRun;
  loaded: LoadedEdits;
  clusters: Cluster[];
  /** `clusters` as a map. The key is the context name that the entries of the plan or journal have. */
  clusterByEntryContext: Map<string | undefined, Cluster>;
  /** The objects that `--was` selects, if it was given. */
  oldValueSelection?: OldValueSelection;
  keepManagers?: boolean;
  /** The steps that this one continues. Empty for a dry run, and for the first step of a run or of an undo. */
  earlierSteps: RunFileHeader[];
}

/** Reads the objects of a plan or a journal, and decides what its edits do to them as they are now. */
export async function planStoredEdits(
  input: StoredPlanInput,
  { output, report }: RunContext,
): Promise<Plan<ClusterWriteTarget>> {
  const { command, opened, loaded, clusters, clusterByEntryContext, oldValueSelection } = input;
  const { narrowing, chunkSize, patchOptions } = command;
  const allEdits: StoredEdit[] = [];
  const selectedByWas: StoredEdit[] = [];
  for (const stored of loaded.edits) {
    const cluster = clusterByEntryContext.get(stored.ref.context);
    if (!cluster) continue;
    // From here on, an object has the name that its context has on this machine.
    const edit = { ...stored, ref: { ...stored.ref, context: cluster.context } };
    allEdits.push(edit);
    if (oldValueSelection?.identities.has(liveObjectId(stored.ref)) ?? true) selectedByWas.push(edit);
  }
  const { edits, diagnostics: narrowingErrors } = await narrowStoredEdits(selectedByWas, clusters, narrowing);

  const readsValues = edits.some(
    ({ changes, ruleResults }) =>
      changes.some(({ field }) => field === 'spec') || ruleResults.some(({ reads, map }) => reads?.length || map),
  );
  const view = responseFormatFor(output, readsValues);
  const source = storedEditsSource(clusters, {
    edits,
    allEdits,
    selectors: loaded.selectors,
    searched: describeSearch(input),
    file: opened.file,
    madeIn: clusterAddressesOf(opened.content.header),
    responseFormat: narrowing.selection?.needsWholeObjects ? { ...view, needsWholeObjects: true } : view,
    concurrency: patchOptions.concurrency,
    chunkSize,
  });
  const plan = await makePlan({
    source,
    evaluator: await evaluatorFor(input, allEdits),
    advisors: advisorsForClusterWrites(patchOptions, { isUndo: loaded.runInfo.undo }),
    pickDisplayValues: displayPickerFor(output),
    onProgress: report.showSearchProgress((seen) => `Read ${seen} of ${edits.length} objects`),
  });

  const checkedPlan = narrowing.selection ? withoutRetryOfUnreadable(plan) : plan;
  const diagnostics = [
    ...loaded.diagnostics,
    ...markWarningsOfEarlierSteps(checkedPlan.diagnostics, input.earlierSteps),
    ...narrowingErrors,
    ...(oldValueSelection?.diagnostics ?? []),
    ...repeatedChangeWarnings(edits, plan),
    ...(plan.items.length === 0 && edits.length > 0 ? [nothingSelectedDiagnostic(input)] : []),
  ];
  return { ...checkedPlan, diagnostics };
}

async function evaluatorFor(
  { command, opened, loaded, clusters, keepManagers }: StoredPlanInput,
  edits: StoredEdit[],
): Promise<Evaluator> {
  const { fieldManager } = command.patchOptions;
  const narrowing = command.narrowing.selection;
  const narrowingJson = JSON.stringify(narrowing?.spec);
  const repeatsEarlierNarrowing = opened.steps.some(({ header }) => JSON.stringify(header.narrowing) === narrowingJson);
  const evaluator = evaluatorForStoredEdits(edits, { fieldManager, narrowing, repeatsEarlierNarrowing });
  if (!keepManagers) return evaluator;
  return withKeptManagers(evaluator, clusters, { isUndo: loaded.runInfo.undo, fieldManager });
}

/** For example `3 objects to restore from the journal, in context prod`. */
function describeSearch({ command, opened, loaded, clusters }: StoredPlanInput): string {
  const objects = countWithNoun(loaded.edits.length, 'object');
  const contexts = describeSearchedContexts(clusters);
  const fileType = opened.content.header.type;
  return `${objects} ${command.isUndo ? 'to restore from' : 'in'} the ${fileType}${contexts && `,${contexts}`}`;
}

/**
 * Keeps unreadable objects out of the new journal. Finishing that journal does not check the command line's selection
 * again, so it would edit objects that nobody has seen to match.
 */
function withoutRetryOfUnreadable(plan: Plan<ClusterWriteTarget>): Plan<ClusterWriteTarget> {
  const objectCount = plan.items.filter(({ is }) => is === 'unreadable').length;
  if (objectCount === 0) return plan;
  const items = plan.items.map(
    (item): PlanItem<ClusterWriteTarget> => (item.is === 'unreadable' ? { is: 'final', preview: item.preview } : item),
  );
  return withDiagnostics({ ...plan, items }, [errorDiagnostic('selection-not-checked', { objectCount })]);
}

/** Applying a plan again makes all its changes, even those that someone has reversed on purpose. */
function repeatedChangeWarnings(edits: StoredEdit[], plan: Plan<ClusterWriteTarget>): Diagnostic[] {
  const changedEarlier = new Set(edits.filter((edit) => edit.wasChangedEarlier).map(({ ref }) => ref));
  return onlyPlanned(previewsInPlan(plan))
    .filter(({ ref }) => changedEarlier.has(ref))
    .map(({ ref }) => warning('change-made-again', {}, { objects: [ref] }));
}

/** If the `--match` of an undo is true only for the values from before the run, the user meant `--was`. */
function nothingSelectedDiagnostic({ command, opened }: StoredPlanInput): Diagnostic {
  const conditions = command.narrowing.selection?.conditions.filter(({ negated }) => !negated) ?? [];
  const matchesOldValues =
    command.isUndo &&
    conditions.length > 0 &&
    opened.content.entries.some((entry) => entryMayHaveChanged(entry) && oldValuesMatch(conditions, entry));
  return (matchesOldValues ? errorDiagnostic : warning)('no-stored-object-selected', { matchesOldValues });
}
