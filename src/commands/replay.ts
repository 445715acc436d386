import { ClusterAdvisor } from '../advice/cluster-advisor.ts';
import { clusterWriter, type Patching } from '../apply/cluster-writer.ts';
import { describeContexts, describePlaces } from '../cluster/cluster.ts';
import { Fleet } from '../cluster/fleet.ts';
import { UsageError } from '../errors.ts';
import { makePlan } from '../plan/make-plan.ts';
import { outcomesOf, type Plan } from '../plan/plan.ts';
import { placesOf, shortId } from '../records/format.ts';
import { checkKeeping, type Earlier, type Keeping, RecordKeeper } from '../records/keeper.ts';
import { holdRun, type Opened, openLastRun, openRecord } from '../records/open.ts';
import { replayOf } from '../records/replay.ts';
import { isShelved } from '../records/shelf.ts';
import { otherSteps } from '../records/steps.ts';
import { viewFor } from '../report/format.ts';
import { showing } from '../rules/judge.ts';
import { keepingManagers } from '../rules/keep-managers.ts';
import { judgeByRecord } from '../rules/replay.ts';
import type { Condition } from '../select/match.ts';
import type { LiveHome } from '../sources/live.ts';
import { type Narrowing, narrowed } from '../sources/narrowing.ts';
import { recordSource } from '../sources/record.ts';
import { counted, sampled } from '../wording.ts';
import { carryOut, type Job, type Run } from './carry-out.ts';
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
  const { undo, narrowing, chunkSize, patching, keeping } = command;
  const { fieldManager, concurrency, keepsObjects } = patching;
  const writes = conduct.mode === 'write';
  const fleet = new Fleet(command.connection, report.events, signal);
  await checkKeeping(keeping, writes);
  const opened = await open(command, fleet, report.format.followUpFlags);
  const { file, record, ids } = opened;
  const { header } = record;
  const clusters = clustersOfFile(opened, command, fleet);
  const run = writes ? await holdRun(opened) : undefined;
  const places = describePlaces(placesOf(header));
  report.findings(opened);
  if (undo) {
    const more = ids.length > 1 ? ` and ${counted(ids.length - 1, 'later step')}` : '';
    report.note(`Undoing the run of ${header.created} in ${places}, from ${file}${more}`);
    if (ids.length === 1) report.findings({ warnings: await otherSteps(header) });
  }

  const servers = clusters.map(({ connection }) => connection.server);
  const { entries: all, asked, selectors, origin } = await replayOf(record, { undo, fieldManager, servers });
  const { entries, problems } = await narrowed(all, clusters, narrowing);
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
  const judge = judgeByRecord(entries, fieldManager, narrowing.selection);
  const judged = await makePlan({
    source,
    judge: showing(keepManagers ? keepingManagers(judge, { isUndo: origin.undo }) : judge, report.format.shown),
    advisors: [new ClusterAdvisor(fieldManager)],
    draft: (items) => items,
    keepsObjects,
    onProgress: report.searching((seen) => `Read ${seen} of ${entries.length}`),
  });
  const plan = narrowing.selection ? withoutUnread(judged) : judged;

  const lineage = undo ? { undoes: ids } : { run };
  const earlier = run && !undo ? await earlierSteps(run, opened) : {};
  const keeper = new RecordKeeper(
    keeping,
    { ...origin, ...lineage, clusters, fieldManager, keepManagers },
    report.events.warn,
    earlier,
  );
  // An undo is the way out of a bad rollout, so nothing holds up its first batch.
  const done = undo ? [] : outcomesOf(plan).filter(({ result }) => result === 'unchanged');
  return {
    plan: await inWaves({ ...plan, problems: [...plan.problems, ...problems] }, clusters, patching, conduct.mode),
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
