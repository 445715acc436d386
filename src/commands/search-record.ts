import pLimit from 'p-limit';
import { type Candidate, gone } from '../apply/write.ts';
import { printsObjects } from '../cli/options.ts';
import { ApiError } from '../cluster/api-error.ts';
import { discover } from '../cluster/discovery.ts';
import { Objects } from '../cluster/objects.ts';
import { type Recorded, replayRule } from '../edit/replay.ts';
import { RunError, UsageError } from '../errors.ts';
import { type Outcome, reversed } from '../model/change.ts';
import { claimsOn } from '../model/managers.ts';
import { groupOf, identityOf, typeName } from '../model/object.ts';
import { mayHaveChanged, runOf, selectionOf } from '../records/format.ts';
import { doubtsAboutLastRun, findLastRun } from '../records/last-run.ts';
import { readRecord } from '../records/read.ts';
import { lockRun } from '../records/run-lock.ts';
import type { Entry, Header, RunRecord, SettledEntry } from '../records/schema.ts';
import { doneWith, managersSince } from '../records/steps.ts';
import { compileSelection } from '../select/selection.ts';
import { resourceOf } from '../select/types.ts';
import { counted } from '../wording.ts';
import type { ClusterContext, ClusterSurvey } from './cluster-job.ts';

/** Looks up the objects of a plan or a journal, to apply its changes or to reverse them. */
export async function searchRecord(context: ClusterContext): Promise<ClusterSurvey> {
  const { options, terminal, connect, advisor } = context;
  const undo = options.replay?.undo ?? false;
  const { file, record } = await openRecord(context);
  const { header } = record;
  const isFinishing = !undo && header.type === 'journal';
  const done = isFinishing ? await doneWith(record, connect().connection.server) : undefined;
  const managers = undo ? [options.fieldManager, ...(await managersSince(header, connect().connection.server))] : [];
  const entries = undo
    ? record.entries.filter(mayHaveChanged).map((entry) => reversal(entry, header, managers))
    : record.entries.map((entry) => ({ ...entry, isDone: done?.has(identityOf(entry)) }));

  // An undo, and the finishing of one, goes by the values alone.
  const reselect = !undo && !header.undo;
  const selection = compileSelection(selectionOf(record));
  const { labelSelector, fieldSelector } = reselect
    ? header.selection
    : { labelSelector: undefined, fieldSelector: undefined };
  const needsWhole = reselect ? selection.needsWholeObjects : header.selection.podTemplate;
  const view = { ...context.view, whole: context.view.whole || needsWhole, labelSelector, fieldSelector };

  let looked = 0;
  let missing = 0;
  terminal.startProgress(() => `Read ${looked} of ${entries.length}`);
  const client = connect();
  const { resources, broken } = await discover(client);

  async function lookUp(entry: Entry & Recorded): Promise<Outcome | Candidate> {
    const { apiVersion, kind, namespace, name, uid, changes, requires, handsBack } = entry;
    const ref = { apiVersion, kind, namespace, name, uid };
    const failed = (reason: string): Outcome =>
      entry.isDone
        ? { ref, result: 'unchanged', annotations: {}, changes: [] }
        : { ref, result: 'failed', annotations: {}, changes, requires, handsBack, reason };
    const resource = resourceOf(ref, resources);
    const outage = broken.find((api) => groupOf(api.apiVersion) === groupOf(apiVersion));
    if (!resource && outage) return failed(`cannot reach ${outage.apiVersion}: ${outage.reason}`);

    try {
      const objects = resource && new Objects(client, resource, view);
      const found = await objects?.read(ref);
      if (!objects || found?.object.metadata.uid !== uid) {
        missing++;
        return gone({ ref, annotations: {} }, found !== undefined);
      }
      const { object, row, inScope } = found;
      const rule = replayRule(entry, selection, reselect, options.fieldManager);
      const verdict = rule(object, inScope);
      if (verdict.result === 'planned') advisor.inspect(object, changes);
      const { resourceVersion } = object.metadata;
      return {
        ...verdict,
        ref,
        takes: claimsOn(object, verdict.changes),
        object: printsObjects(options) ? object : undefined,
        row,
        objects,
        rule,
        resourceVersion,
      };
    } catch (error) {
      if (error instanceof ApiError) return failed(error.message);
      throw error;
    } finally {
      looked++;
    }
  }

  const matches = await pLimit(options.concurrency).map(entries, lookUp);
  const { server } = client.connection;
  if (missing > 0 && missing === entries.length) {
    throw new RunError(
      `none of the objects of ${file} exists on ${server}: they were deleted, or it is another cluster's`,
      `It was made on ${header.server}${header.context ? `, in context "${header.context}"` : ''}.`,
    );
  }

  const several = (values: unknown[]) => new Set(values).size > 1;
  return {
    matches,
    problems: [],
    searched: `${counted(entries.length, 'object')} ${undo ? 'to restore from' : 'in'} the ${header.type}`,
    layout: {
      namespaces: several(entries.map(({ namespace }) => namespace)),
      kinds: several(entries.map(typeName)),
      asked: selection.asked,
    },
    origin: { selection: header.selection, undo: !reselect, run: isFinishing ? runOf(header) : undefined },
    finishes: isFinishing ? file : undefined,
  };
}

function reversal(entry: SettledEntry, header: Header, managers: string[]): Entry & Recorded {
  const landed = entry.result === 'changed';
  // Without a recorded manager, a guess is worth making only where the journal cannot say.
  const isTraceable = header.fieldManager !== undefined || !landed;
  return {
    ...entry,
    changes: reversed(entry.stored ?? entry.changes),
    requires: undefined,
    handsBack: entry.takes,
    // Keys that were handed back no longer show who wrote them.
    author: isTraceable && !entry.handsBack ? { managers, landed } : undefined,
  };
}

async function openRecord({
  options,
  terminal,
  connect,
}: ClusterContext): Promise<{ file: string; record: RunRecord }> {
  const { file = '', undo } = options.replay ?? {};
  const run =
    undo && file === 'last' ? await findLastRun(connect().connection.server) : { file, record: await readRecord(file) };
  const { header, entries } = run.record;
  if (undo && header.type === 'plan') {
    throw new UsageError(
      `${file} is a plan, which does not say what was changed`,
      'Give the journal of the run that applied it, or --undo last.',
    );
  }
  if (options.mode === 'write' && header.type === 'journal' && !(await lockRun(runOf(header)))) {
    throw new UsageError(
      `the run of ${run.file} is still going, or is being finished or undone`,
      'Wait for it to end, or interrupt it, and then try again.',
    );
  }
  if (undo && file === 'last') for (const doubt of doubtsAboutLastRun()) terminal.warn(doubt);
  const place = header.context ? `in context "${header.context}" (${header.server})` : `on ${header.server}`;
  if (undo) terminal.note(`Undoing the run of ${header.created} ${place}, from ${run.file}`);
  if (entries.length < header.objects) {
    terminal.warn({ message: `${run.file} was cut off after ${entries.length} of its ${header.objects} objects` });
  }
  return run;
}
