import { clusterWriter } from '../apply/cluster-writer.ts';
import { type Cluster, describeClusters } from '../cluster/cluster.ts';
import { ClusterFactory } from '../cluster/cluster-factory.ts';
import { storeHasJournal } from '../history/find-journals.ts';
import { recordedClustersOf, runIdOf, shortId } from '../history/format.ts';
import type { EarlierStepsUndoTarget } from '../history/journal-arguments.ts';
import type { JournalStore } from '../history/journal-store.ts';
import { loadStoredEdits } from '../history/load-stored-edits.ts';
import { selectByOldValues } from '../history/old-values.ts';
import { lockRunOrFail, type OpenedRun } from '../history/open.ts';
import { checkOutputFiles, RunRecorder } from '../history/run-recorder.ts';
import { hashesOfShownWarnings } from '../history/shown-warnings.ts';
import { findRunOfPlan, otherStepsWarning } from '../history/steps.ts';
import { TeamStore } from '../history/team-store.ts';
import type { EditedObject } from '../model/health/health.ts';
import { type Plan, withDiagnostics } from '../plan/plan.ts';
import type { Report } from '../report/report.ts';
import type { ClusterWriteTarget } from '../sources/cluster/cluster-target.ts';
import { applyLimitAndBatch } from './limit-and-batch.ts';
import type { PreparedPlan, RunContext } from './run-context.ts';
import { runPreparedPlan } from './run-prepared-plan.ts';
import { clustersOfStoredRun } from './stored/clusters-of-run.ts';
import type { ApplyPlanOrUndoCommand } from './stored/command.ts';
import { openNamedRun } from './stored/open-named-run.ts';
import { locateOtherSteps, otherClustersOfRun, warningsForLeftOutClusters } from './stored/other-clusters.ts';
import { planStoredEdits } from './stored/plan-stored-edits.ts';

/** Applies a plan, finishes the run of a journal, or undoes a run. */
export function applyPlanOrUndo(command: ApplyPlanOrUndoCommand, context: RunContext): Promise<number> {
  return runPreparedPlan(preparePlan(command, context), context);
}

async function preparePlan(
  command: ApplyPlanOrUndoCommand,
  context: RunContext,
): Promise<PreparedPlan<ClusterWriteTarget>> {
  const { runOptions, output, report, signal } = context;
  const { isUndo, narrowing, was, patchOptions, journalOptions } = command;
  const { fieldManager } = patchOptions;
  const isWriting = runOptions.mode === 'write';
  const store = new TeamStore(journalOptions.historyNamespace);
  const clusterFactory = new ClusterFactory(command.connection, report.clientEvents, signal);

  await checkOutputFiles(journalOptions, isWriting);
  const { opened, partDiagnostics } = await openNamedRun(store, command, clusterFactory, output.followUpFlags);
  const { header, entries } = opened.content;
  const matched = await clustersOfStoredRun(opened, command, clusterFactory);
  const clusterByEntryContext = matched.clusters;
  const clusters = [...clusterByEntryContext.values()];
  if (isWriting && journalOptions.journal && !journalOptions.historyNamespace)
    for (const cluster of clusters) cluster.askForUser();
  // A context without stored edits is not contacted, so the user does not have to log in to it.
  const entryContexts = new Set(entries.map((entry) => entry.context));
  await store.useForRun(
    [...clusterByEntryContext].flatMap(([name, cluster]) => (entryContexts.has(name) ? cluster : [])),
  );

  // A plan has no run until it is applied for the first time. A dry run neither locks a run nor continues it.
  const runOfPlan = header.type === 'plan' ? await findRunOfPlan(store, header) : undefined;
  const openedRunId = header.type === 'plan' ? runOfPlan?.id : runIdOf(header);
  const lockedRunId = isWriting ? openedRunId : undefined;
  if (lockedRunId) await lockRunOrFail(store, lockedRunId, opened.file);

  const oldValueSelection = was.length > 0 ? selectByOldValues(was, entries) : undefined;
  report.diagnostics(opened.diagnostics);
  if (isUndo) await announceUndo(store, opened, clusterByEntryContext, report);

  const servers = clusters.map(({ connection }) => connection.server);
  const changedEarlier = runOfPlan?.changedObjects;
  const loaded = await loadStoredEdits(store, opened, { isUndo, fieldManager, servers, changedEarlier });
  const keepManagers = patchOptions.keepManagers || (!isUndo && header.keepManagers);
  const continuesRun = lockedRunId !== undefined && !isUndo;
  const earlierJournals = continuesRun ? (runOfPlan ?? opened).steps : [];
  const earlierSteps = earlierJournals.map((step) => step.header);
  const plan = withDiagnostics(
    await planStoredEdits(
      { command, opened, loaded, clusters, clusterByEntryContext, oldValueSelection, keepManagers, earlierSteps },
      context,
    ),
    [...matched.diagnostics, ...store.unreachableErrors(), ...partDiagnostics],
  );
  const originalContexts = new Map([...clusterByEntryContext].map(([name, cluster]) => [cluster.context, name]));
  const otherContexts = store.namespace && !isUndo ? otherClustersOfRun(opened, plan, originalContexts) : undefined;

  // An undo is a new run. Anything else is a further step of the opened run.
  const linkToRun = isUndo ? { undoes: opened.steps.map((step) => step.header.id) } : { run: lockedRunId };
  const recorder = new RunRecorder(
    journalOptions,
    {
      ...loaded.runInfo,
      ...linkToRun,
      clusters,
      originalContexts,
      otherContexts,
      fieldManager,
      keepManagers,
      narrowing: narrowing.selection?.spec,
      shownWarnings: hashesOfShownWarnings(plan.diagnostics),
    },
    report.clientEvents.warn,
    {
      earlierSteps: continuesRun ? await howToUndoEarlierSteps(store, lockedRunId, opened) : undefined,
      isPartOfPlan: header.type === 'plan' && plan.items.length < entries.length,
      chosenContexts: command.contexts && clusters.flatMap(({ connection }) => connection.context ?? []),
      otherSteps: store.namespace
        ? locateOtherSteps(otherContexts ?? [], earlierJournals, clusterByEntryContext, clusterFactory)
        : undefined,
    },
  );
  return {
    plan: await applyLimitAndBatch(plan, clusters, patchOptions, runOptions.mode),
    selectedKeys: loaded.selectedKeys,
    // A file lists only the objects that change. A count for each rule would miss those that a rule only reports.
    rules: [],
    writer: clusterWriter(clusters, patchOptions, recorder, {
      signal,
      observer: report.writeObserver,
      // An undo is how a user stops a bad rollout, so its first batch does not wait for any object to be healthy.
      earlier: { name: command.fileOrRunId, edits: isUndo ? [] : objectsAlreadyEdited(plan) },
    }),
  };
}

async function announceUndo(
  store: TeamStore,
  opened: OpenedRun,
  clusterByEntryContext: Map<string | undefined, Cluster>,
  report: Report,
): Promise<void> {
  const { steps } = opened;
  const { header } = opened.content;
  const clusters = describeClusters(
    recordedClustersOf(header).filter(({ entryContext }) => clusterByEntryContext.has(entryContext)),
  );
  const allSteps = steps.length > 1 ? `, with its ${steps.length} steps` : '';
  const run = `${header.run ? 'a step of ' : ''}the run ${shortId(runIdOf(header))}`;
  report.note(`Undoing ${run} of ${header.created} in ${clusters}${allSteps}.`);
  const oneStepWarnings = steps.length === 1 ? await otherStepsWarning(store, header) : [];
  // That warning already says that the other steps are not undone, in whichever cluster they are.
  report.diagnostics(
    oneStepWarnings.length > 0 ? oneStepWarnings : warningsForLeftOutClusters(store, opened, clusterByEntryContext),
  );
}

async function howToUndoEarlierSteps(
  store: JournalStore,
  runId: string,
  { file, content: record }: OpenedRun,
): Promise<EarlierStepsUndoTarget | undefined> {
  if (await storeHasJournal(store, runId)) return { undoBy: 'run id' };
  return record.header.type === 'journal' ? { undoBy: 'file', file } : undefined;
}

/** The objects that have their changes already. `--batch` checks their health before it writes any other object. */
function objectsAlreadyEdited({ items }: Plan<ClusterWriteTarget>): EditedObject[] {
  return items
    .filter(({ preview }) => preview.result === 'unchanged')
    .map(({ preview, edit }) => ({ ref: preview.ref, changes: edit?.patchDetails.alreadyMade ?? [] }));
}
