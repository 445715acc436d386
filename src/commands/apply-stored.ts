import { ClusterAdvisor } from '../advisors/cluster-advisor.ts';
import { clusterWriter, type PatchOptions } from '../apply/cluster-writer.ts';
import { describeClusters, describeContexts } from '../cluster/cluster.ts';
import { ClusterFactory } from '../cluster/cluster-factory.ts';
import { clusterAddressesOf, mayHaveChanged, runIdOf, shortId } from '../history/format.ts';
import { lockRunOrFail, type OpenedRun, openLastRun, openRun } from '../history/open.ts';
import { checkOutputFiles, type EarlierSteps, type JournalOptions, RunRecorder } from '../history/run-recorder.ts';
import type { RunFile } from '../history/schema.ts';
import { isShelved } from '../history/shelf.ts';
import { otherSteps, runOfPlan } from '../history/steps.ts';
import { storedWorkOf } from '../history/stored-work.ts';
import { fitsBefore, objectsThatWere } from '../history/was.ts';
import type { Change } from '../model/change.ts';
import { type Outcome, plannedIn } from '../model/decision.ts';
import { identityOf } from '../model/object.ts';
import { Tally } from '../model/tally.ts';
import { makePlan } from '../plan/make-plan.ts';
import { outcomesOf, type Plan, type Remains } from '../plan/plan.ts';
import { viewFor } from '../report/output-options.ts';
import { showing } from '../rules/evaluator.ts';
import { evaluatorForStoredEdits, type StoredEdit } from '../rules/stored-edits.ts';
import type { KeyCondition } from '../select/match.ts';
import type { ClusterTarget } from '../sources/cluster/cluster-target.ts';
import { type Narrowing, narrowed } from '../sources/stored/narrowing.ts';
import { storedEditsSource } from '../sources/stored/stored-edits-source.ts';
import { countWithNoun, listFirstFew } from '../text/wording.ts';
import { type Notice, UsageError } from '../util/errors.ts';
import { type ClusterFlags, clustersOfCommand, clustersOfFile } from './choose-clusters.ts';
import { withKeptManagers } from './keep-managers.ts';
import { applyLimitAndBatch } from './limit-and-batch.ts';
import { type Job, type RunContext, runJob } from './run-job.ts';

export interface ApplyStored extends ClusterFlags {
  /** A file, a run's id or, for an undo, `last`. */
  name: string;
  undo: boolean;
  narrowing: Narrowing;
  was: KeyCondition[];
  chunkSize?: number;
  patchOptions: PatchOptions;
  journalOptions: JournalOptions;
}

/** Applies a plan, finishes the run of a journal, or undoes it. */
export function applyStored(command: ApplyStored, run: RunContext): Promise<number> {
  return runJob(prepare(command, run), run);
}

async function prepare(command: ApplyStored, { runOptions, report, signal }: RunContext): Promise<Job<ClusterTarget>> {
  const { undo, narrowing, was, chunkSize, patchOptions, journalOptions } = command;
  const { fieldManager, concurrency, keepsObjects } = patchOptions;
  const writes = runOptions.mode === 'write';
  const fleet = new ClusterFactory(command.connection, report.events, signal);
  await checkOutputFiles(journalOptions, writes);
  const opened = await open(command, fleet, report.format.followUpFlags);
  const { file, record } = opened;
  const ids = opened.steps.map((step) => step.header.id);
  const { header } = record;
  const clusters = clustersOfFile(opened, command, fleet);
  const planRun = header.type === 'plan' ? await runOfPlan(header) : undefined;
  const runId = header.type === 'plan' ? planRun?.id : runIdOf(header);
  const run = writes ? runId : undefined;
  if (run) await lockRunOrFail(opened, run);
  const byOldValues = was.length > 0 ? objectsThatWere(was, record.entries) : undefined;
  const places = describeClusters(clusterAddressesOf(header));
  report.findings(opened);
  if (undo) {
    const more = ids.length > 1 ? ` and ${countWithNoun(ids.length - 1, 'later step')}` : '';
    report.note(`Undoing the run of ${header.created} in ${places}, from ${file}${more}`);
    if (ids.length === 1) report.findings({ warnings: await otherSteps(header) });
  }

  const servers = clusters.map(({ connection }) => connection.server);
  const replayed = await storedWorkOf(opened, { undo, fieldManager, servers, changedEarlier: planRun?.changed });
  const { entries: all, asked, selectors, origin } = replayed;
  const fitting = all.filter(({ ref }) => byOldValues?.identities.has(identityOf(ref)) ?? true);
  const { entries, problems } = await narrowed(fitting, clusters, narrowing);
  const contexts = describeContexts(clusters);
  const source = storedEditsSource(clusters, {
    entries,
    selectors,
    searched: `${countWithNoun(all.length, 'object')} ${undo ? 'to restore from' : 'in'} the ${header.type}${contexts && `,${contexts}`}`,
    elsewhere: ({ connection }) => ({
      message: `none of the objects of ${file} exists on ${connection.server}: they were deleted, or it is another cluster's`,
      hints: [`It was made in ${places}.`],
    }),
    view: await viewFor(
      report.format,
      entries.some(({ steps }) => steps.some(({ reads }) => reads?.length)),
    ),
    concurrency,
    chunkSize,
  });
  const keepManagers = patchOptions.keepManagers || (!undo && header.keepManagers);
  const changesByUid = new Map<string | undefined, Change[]>(all.map(({ ref, changes }) => [ref.uid, changes]));
  const evaluator = evaluatorForStoredEdits(entries, {
    fieldManager,
    narrowing: narrowing.selection,
    isSameNarrowing: opened.steps.some((step) => isSameJson(step.header.narrowing, narrowing.selection?.spec)),
    changesOf: (uid) => changesByUid.get(uid) ?? [],
  });
  const judged = await makePlan({
    source,
    evaluator: showing(
      keepManagers ? await withKeptManagers(evaluator, clusters, { isUndo: origin.undo, fieldManager }) : evaluator,
      report.format.shown,
    ),
    advisors: [new ClusterAdvisor(fieldManager)],
    draft: (items) => items,
    keepsObjects,
    onProgress: report.searching((seen) => `Read ${seen} of ${entries.length}`),
  });
  const plan = narrowing.selection ? withoutUnread(judged) : judged;
  const findings = [
    replayed,
    plan,
    { problems },
    byOldValues,
    { warnings: changedAgain(entries, outcomesOf(plan)) },
    plan.items.length === 0 && entries.length > 0 ? nothingSelected(command, record) : undefined,
  ] as (Partial<Remains> | undefined)[];

  const lineage = undo ? { undoes: ids } : { run };
  const earlier = run && !undo ? await earlierSteps(run, opened) : {};
  const keeper = new RunRecorder(
    journalOptions,
    { ...origin, ...lineage, clusters, fieldManager, keepManagers, narrowing: narrowing.selection?.spec },
    report.events.warn,
    earlier,
  );
  // An undo is the way out of a bad rollout, so nothing holds up its first batch.
  const done = undo ? [] : outcomesOf(plan).filter(({ result }) => result === 'unchanged');
  return {
    plan: await applyLimitAndBatch(
      {
        ...plan,
        warnings: findings.flatMap((one) => one?.warnings ?? []),
        problems: findings.flatMap((one) => one?.problems ?? []),
      },
      clusters,
      patchOptions,
      runOptions.mode,
    ),
    asked,
    // A file holds only the objects that change, so a count by rule would pass over findings.
    rules: [],
    writer: clusterWriter(clusters, patchOptions, keeper, {
      signal,
      onStart: report.writing.bind(report),
      onWait: report.waiting.bind(report),
      earlier: { name: command.name, outcomes: done },
    }),
  };
}

function isSameJson(a: object | undefined, b: object | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Applying a plan again makes its changes, even where someone took them back on purpose. */
function changedAgain(entries: StoredEdit[], outcomes: Outcome[]): Notice[] {
  const changedEarlier = new Set(entries.flatMap(({ ref, wasChanged }) => (wasChanged ? ref : [])));
  const tally = new Tally();
  for (const { ref } of plannedIn(outcomes).filter((outcome) => changedEarlier.has(outcome.ref))) {
    tally.add(ref, {
      message: 'an earlier step made this change, and it was undone or set back by hand; this step makes it again',
      hints: ["To leave such objects alone, finish the run by its id: --apply-plan ID. --history lists the run's id."],
    });
  }
  return tally.notices();
}

/** An undo whose `--match` fits only the values from before the run was surely meant as `--was`. */
function nothingSelected({ undo, narrowing }: ApplyStored, { entries }: RunFile): Partial<Remains> {
  const message = 'the selection fits none of the objects of the file, as they are now';
  const conditions = narrowing.selection?.conditions.filter(({ negated }) => !negated) ?? [];
  const fitsOldValues =
    undo && conditions.length > 0 && entries.some((entry) => mayHaveChanged(entry) && fitsBefore(conditions, entry));
  if (!fitsOldValues) return { warnings: [{ message }] };
  return {
    problems: [
      { message, hints: ['--match reads the values that objects have now. For those before the run, use --was.'] },
    ],
  };
}

/** A journal does not keep a narrowing, so finishing it would take in objects that were never seen to fit. */
function withoutUnread(plan: Plan<ClusterTarget>): Plan<ClusterTarget> {
  const { length } = plan.items.filter(({ is }) => is === 'unread');
  if (length === 0) return plan;
  const gap = {
    message: `cannot tell whether the selection takes in ${countWithNoun(length, 'object')} that could not be read`,
    hints: ['Run the same command again when all can be read.'],
  };
  const items = plan.items.map((item) => (item.is === 'unread' ? { ...item, is: 'settled' as const } : item));
  return { ...plan, items, problems: [...plan.problems, gap] };
}

async function open(command: ApplyStored, fleet: ClusterFactory, followUpFlags: string[]): Promise<OpenedRun> {
  const { name, undo } = command;
  const isLast = undo && name === 'last';
  const servers = () => clustersOfCommand(command, fleet).clusters.map(({ connection }) => connection.server);
  const opened = isLast ? await openLastRun(servers()) : await openRun(name);
  const { type, contexts = [], id, run } = opened.record.header;
  if (undo && type === 'plan') {
    throw new UsageError(
      `${opened.file} is a plan, which does not say what was changed`,
      'Give the journal of the run that applied it, or --undo last.',
    );
  }
  if (isLast && contexts.length > 1 && !command.contexts) {
    const flags = followUpFlags.filter(
      (flag) => !command.flagsOfOneContext.includes(flag.slice(2).split('=')[0] ?? ''),
    );
    throw new UsageError(
      `the last run covered ${listFirstFew(
        contexts.map(({ context }) => context),
        5,
      )}, and not only this context`,
      `To undo it all: ${['kubectl annotate-where --undo', shortId(run ?? id), ...flags].join(' ')}`,
      'For a part of it, add --contexts.',
    );
  }
  return opened;
}

async function earlierSteps(run: string, { file, record }: OpenedRun): Promise<EarlierSteps> {
  if (await isShelved(run)) return { run: shortId(run) };
  return record.header.type === 'journal' ? { finishes: file } : {};
}
