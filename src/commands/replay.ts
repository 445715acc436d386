import { ClusterAdvisor } from '../advice/cluster-advisor.ts';
import { clusterWriter, type Patching } from '../apply/cluster-writer.ts';
import { describeContexts, describePlaces } from '../cluster/cluster.ts';
import { Fleet } from '../cluster/fleet.ts';
import { type Notice, UsageError } from '../errors.ts';
import type { Change } from '../model/change.ts';
import { identityOf } from '../model/object.ts';
import { Tally } from '../model/tally.ts';
import { type Outcome, plannedIn } from '../model/verdict.ts';
import { makePlan } from '../plan/make-plan.ts';
import { outcomesOf, type Plan, type Remains } from '../plan/plan.ts';
import { mayHaveChanged, placesOf, runOf, shortId } from '../records/format.ts';
import { checkKeeping, type Earlier, type Keeping, RecordKeeper } from '../records/keeper.ts';
import { holdRun, type Opened, openLastRun, openRecord } from '../records/open.ts';
import { replayOf } from '../records/replay.ts';
import type { RunRecord } from '../records/schema.ts';
import { isShelved } from '../records/shelf.ts';
import { otherSteps, runOfPlan } from '../records/steps.ts';
import { fitsBefore, objectsThatWere } from '../records/was.ts';
import { viewFor } from '../report/format.ts';
import { showing } from '../rules/judge.ts';
import { judgeByRecord, type Recorded } from '../rules/replay.ts';
import type { Condition } from '../select/match.ts';
import type { LiveHome } from '../sources/live.ts';
import { type Narrowing, narrowed } from '../sources/narrowing.ts';
import { recordSource } from '../sources/record.ts';
import { counted, sampled } from '../wording.ts';
import { carryOut, type Job, type Run } from './carry-out.ts';
import { withKeptManagers } from './keep-managers.ts';
import { inWaves } from './waves.ts';
import { clustersOfCommand, clustersOfFile, type Whereabouts } from './whereabouts.ts';

export interface Replay extends Whereabouts {
  /** A file, a run's id or, for an undo, `last`. */
  name: string;
  undo: boolean;
  narrowing: Narrowing;
  was: Condition[];
  chunkSize?: number;
  patching: Patching;
  keeping: Keeping;
}

/** Applies a plan, finishes the run of a journal, or undoes it. */
export function replay(command: Replay, run: Run): Promise<number> {
  return carryOut(prepare(command, run), run);
}

async function prepare(command: Replay, { conduct, report, signal }: Run): Promise<Job<LiveHome>> {
  const { undo, narrowing, was, chunkSize, patching, keeping } = command;
  const { fieldManager, concurrency, keepsObjects } = patching;
  const writes = conduct.mode === 'write';
  const fleet = new Fleet(command.connection, report.events, signal);
  await checkKeeping(keeping, writes);
  const opened = await open(command, fleet, report.format.followUpFlags);
  const { file, record } = opened;
  const ids = opened.steps.map((step) => step.header.id);
  const { header } = record;
  const clusters = clustersOfFile(opened, command, fleet);
  const planRun = header.type === 'plan' ? await runOfPlan(header) : undefined;
  const runId = header.type === 'plan' ? planRun?.id : runOf(header);
  const run = writes ? runId : undefined;
  if (run) await holdRun(opened, run);
  const byOldValues = was.length > 0 ? objectsThatWere(was, record.entries) : undefined;
  const places = describePlaces(placesOf(header));
  report.findings(opened);
  if (undo) {
    const more = ids.length > 1 ? ` and ${counted(ids.length - 1, 'later step')}` : '';
    report.note(`Undoing the run of ${header.created} in ${places}, from ${file}${more}`);
    if (ids.length === 1) report.findings({ warnings: await otherSteps(header) });
  }

  const servers = clusters.map(({ connection }) => connection.server);
  const replayed = await replayOf(opened, { undo, fieldManager, servers, changedEarlier: planRun?.changed });
  const { entries: all, asked, selectors, origin } = replayed;
  const fitting = all.filter(({ ref }) => byOldValues?.identities.has(identityOf(ref)) ?? true);
  const { entries, problems } = await narrowed(fitting, clusters, narrowing);
  const contexts = describeContexts(clusters);
  const source = recordSource(clusters, {
    entries,
    selectors,
    searched: `${counted(all.length, 'object')} ${undo ? 'to restore from' : 'in'} the ${header.type}${contexts && `,${contexts}`}`,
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
  const keepManagers = patching.keepManagers || (!undo && header.keepManagers);
  const changesByUid = new Map<string | undefined, Change[]>(all.map(({ ref, changes }) => [ref.uid, changes]));
  const judge = judgeByRecord(entries, {
    fieldManager,
    narrowing: narrowing.selection,
    isSameNarrowing: opened.steps.some((step) => isSameJson(step.header.narrowing, narrowing.selection?.spec)),
    changesOf: (uid) => changesByUid.get(uid) ?? [],
  });
  const judged = await makePlan({
    source,
    judge: showing(
      keepManagers ? await withKeptManagers(judge, clusters, { isUndo: origin.undo, fieldManager }) : judge,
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
  const keeper = new RecordKeeper(
    keeping,
    { ...origin, ...lineage, clusters, fieldManager, keepManagers, narrowing: narrowing.selection?.spec },
    report.events.warn,
    earlier,
  );
  // An undo is the way out of a bad rollout, so nothing holds up its first batch.
  const done = undo ? [] : outcomesOf(plan).filter(({ result }) => result === 'unchanged');
  return {
    plan: await inWaves(
      {
        ...plan,
        warnings: findings.flatMap((one) => one?.warnings ?? []),
        problems: findings.flatMap((one) => one?.problems ?? []),
      },
      clusters,
      patching,
      conduct.mode,
    ),
    asked,
    // A file holds only the objects that change, so a count by rule would pass over findings.
    rules: [],
    writer: clusterWriter(clusters, patching, keeper, {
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
function changedAgain(entries: Recorded[], outcomes: Outcome[]): Notice[] {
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
function nothingSelected({ undo, narrowing }: Replay, { entries }: RunRecord): Partial<Remains> {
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
function withoutUnread(plan: Plan<LiveHome>): Plan<LiveHome> {
  const { length } = plan.items.filter(({ is }) => is === 'unread');
  if (length === 0) return plan;
  const gap = {
    message: `cannot tell whether the selection takes in ${counted(length, 'object')} that could not be read`,
    hints: ['Run the same command again when all can be read.'],
  };
  const items = plan.items.map((item) => (item.is === 'unread' ? { ...item, is: 'settled' as const } : item));
  return { ...plan, items, problems: [...plan.problems, gap] };
}

async function open(command: Replay, fleet: Fleet, followUpFlags: string[]): Promise<Opened> {
  const { name, undo } = command;
  const isLast = undo && name === 'last';
  const servers = () => clustersOfCommand(command, fleet).clusters.map(({ connection }) => connection.server);
  const opened = isLast ? await openLastRun(servers()) : await openRecord(name);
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
      `the last run covered ${sampled(
        contexts.map(({ context }) => context),
        5,
      )}, and not only this context`,
      `To undo it all: ${['kubectl annotate-where --undo', shortId(run ?? id), ...flags].join(' ')}`,
      'For a part of it, add --contexts.',
    );
  }
  return opened;
}

async function earlierSteps(run: string, { file, record }: Opened): Promise<Earlier> {
  if (await isShelved(run)) return { run: shortId(run) };
  return record.header.type === 'journal' ? { finishes: file } : {};
}
