import { ClusterAdvisor } from '../advice/cluster-advisor.ts';
import { clusterWriter, type Patching } from '../apply/cluster-writer.ts';
import { Cluster, describePlace } from '../cluster/cluster.ts';
import type { ConnectionOptions } from '../cluster/connection.ts';
import { RunError, UsageError } from '../errors.ts';
import { makePlan } from '../plan/make-plan.ts';
import { placesOf } from '../records/format.ts';
import { checkKeeping, type Keeping, RecordKeeper } from '../records/keeper.ts';
import { openRecord } from '../records/open.ts';
import { replayOf } from '../records/replay.ts';
import type { Header } from '../records/schema.ts';
import { viewFor } from '../report/format.ts';
import { judgeByRecord } from '../rules/replay.ts';
import type { LiveHome } from '../sources/live.ts';
import { recordSource } from '../sources/record.ts';
import { counted } from '../wording.ts';
import { carryOut, type Job, type Run } from './carry-out.ts';

export interface Replay {
  file: string;
  undo: boolean;
  chunkSize?: number;
  connection: ConnectionOptions;
  patching: Patching;
  keeping: Keeping;
}

/** Applies a plan, finishes the run of a journal, or undoes it. */
export function replay(command: Replay, run: Run): Promise<number> {
  return carryOut(prepare(command, run), run);
}

async function prepare(command: Replay, { conduct, report, signal }: Run): Promise<Job<LiveHome>> {
  const { undo, chunkSize, patching, keeping } = command;
  const { fieldManager, concurrency, keepsObjects } = patching;
  const writes = conduct.mode === 'write';
  const connect = (context?: string) => new Cluster(command.connection, report.events, signal, context);
  await checkKeeping(keeping, writes);
  const { file, record, warnings } = await openRecord(
    command.file,
    { undo, writes },
    () => connect().connection.server,
  );
  const { header } = record;
  const clusters = clustersOf(header, connect);
  const places = placesOf(header).map(describePlace).join(', ');
  report.findings({ warnings });
  if (undo) report.note(`Undoing the run of ${header.created} in ${places}, from ${file}`);

  const servers = clusters.map(({ connection }) => connection.server);
  const { entries, asked, selectors, origin, isFinishing } = await replayOf(record, { undo, fieldManager, servers });
  const source = recordSource(clusters, {
    entries,
    selectors,
    searched: `${counted(entries.length, 'object')} ${undo ? 'to restore from' : 'in'} the ${header.type}`,
    elsewhere: ({ connection }) =>
      new RunError(
        `none of the objects of ${file} exists on ${connection.server}: they were deleted, or it is another cluster's`,
        `It was made in ${places}.`,
      ),
    view: await viewFor(
      report.format,
      entries.some(({ steps }) => steps.some(({ reads }) => reads?.length)),
    ),
    concurrency,
    chunkSize,
  });
  const plan = await makePlan({
    source,
    judge: judgeByRecord(entries, fieldManager),
    advisors: [new ClusterAdvisor(fieldManager)],
    draft: (items) => items,
    keepsObjects,
    onProgress: report.searching((seen) => `Read ${seen} of ${entries.length}`),
  });

  const keeper = new RecordKeeper(
    keeping,
    { ...origin, clusters, fieldManager },
    report.events.warn,
    isFinishing ? file : undefined,
  );
  return {
    plan,
    asked,
    // A file holds only the objects that change, so a count by rule would pass over findings.
    rules: [],
    writer: clusterWriter(clusters, patching, keeper, { signal, onStart: report.writing.bind(report) }),
  };
}

/** A file that names its contexts is for those. Any other is for the command line's cluster, whatever its address. */
function clustersOf({ contexts }: Header, connect: (context?: string) => Cluster): Cluster[] {
  if (!contexts) return [connect()];
  return contexts.map(({ context, server }) => {
    const cluster = connect(context);
    if (cluster.connection.server === server) return cluster;
    throw new UsageError(
      `the context "${context}" now names ${cluster.connection.server}, and the file is for ${server}`,
    );
  });
}
