import { exitCodes } from '../errors.ts';
import { identityOf, typeName } from '../model/object.ts';
import type { Outcome } from '../model/verdict.ts';
import { openRecord } from '../records/open.ts';
import type { Header, SettledEntry } from '../records/schema.ts';
import { objectsThatWere } from '../records/was.ts';
import { describeHeader } from '../report/history.ts';
import type { Condition } from '../select/match.ts';
import { areSeveral } from '../sources/source.ts';
import { counted } from '../wording.ts';
import type { Run } from './carry-out.ts';

export interface Inspect {
  /** A file, or a run's id. */
  name: string;
  was: Condition[];
}

/** Shows a plan or a run from its files alone. */
export async function inspect({ name, was }: Inspect, { report }: Run): Promise<number> {
  const opened = await openRecord(name);
  const { header, entries: all } = opened.record;
  const byOldValues = was.length > 0 ? objectsThatWere(was, all) : undefined;
  const entries = all.filter((entry) => byOldValues?.identities.has(identityOf(entry)) ?? true);
  report.asDocument();
  for (const line of describeHeader(header)) report.note(line);
  report.findings({ warnings: [...opened.warnings, ...(header.warnings ?? [])] });
  report.findings(byOldValues ?? {});

  const spans = { namespaces: true, kinds: areSeveral(entries.map(typeName)) };
  const outcomes = entries.map((entry) => outcomeOf(entry, header));
  await report.outcomes(outcomes, { mode: 'preview', spans, asked: [], isPast: true });
  await report.digest(outcomes, false);
  const searched = `${counted(all.length, 'object')} in the ${header.type}`;
  report.summary(outcomes, { searched, spans }, 'query', header.undo ? [] : (header.rules ?? []));
  return byOldValues?.problems.length ? exitCodes.failed : exitCodes.done;
}

function outcomeOf(entry: SettledEntry, { type }: Header): Outcome {
  const { context, apiVersion, kind, namespace, name, uid, stored, steps = [], result = 'unknown' } = entry;
  const ref = { context, apiVersion, kind, namespace, name, uid };
  const outcome = {
    ref,
    annotations: {},
    steps,
    changes: stored ?? entry.changes,
    serverChanges: entry.serverChanges,
    restores: entry.restores,
  };
  if (type === 'plan') return { ...outcome, result: 'planned' };
  if (result === 'changed') return { ...outcome, result };
  if (result === 'unchanged') return { ...outcome, result, changes: [] };
  if (result === 'skipped') return { ...outcome, result, changes: [], reason: 'the run did not change it' };
  return {
    ...outcome,
    result: 'failed',
    reason: result === 'failed' ? 'the run could not change it' : 'the outcome is unknown',
  };
}
