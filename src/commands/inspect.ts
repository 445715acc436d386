import { openRun } from '../history/open.ts';
import type { EntryWithResult, RunFileHeader } from '../history/schema.ts';
import { objectsThatWere } from '../history/was.ts';
import type { Outcome } from '../model/decision.ts';
import { identityOf, typeName } from '../model/object.ts';
import { describeHeader } from '../report/printers/history.ts';
import type { KeyCondition } from '../select/match.ts';
import { hasDifferentValues } from '../sources/source.ts';
import { countWithNoun } from '../text/wording.ts';
import { exitCodes } from '../util/errors.ts';
import type { RunContext } from './run-job.ts';

export interface Inspect {
  /** A file, or a run's id. */
  name: string;
  was: KeyCondition[];
}

/** Shows a plan or a run from its files alone. */
export async function inspect({ name, was }: Inspect, { report }: RunContext): Promise<number> {
  const opened = await openRun(name);
  const { header, entries: all } = opened.record;
  const byOldValues = was.length > 0 ? objectsThatWere(was, all) : undefined;
  const entries = all.filter((entry) => byOldValues?.identities.has(identityOf(entry)) ?? true);
  report.asDocument();
  for (const line of describeHeader(header)) report.note(line);
  report.findings({ warnings: [...opened.warnings, ...(header.warnings ?? [])] });
  report.findings(byOldValues ?? {});

  const variesBy = { namespaces: true, kinds: hasDifferentValues(entries.map(typeName)) };
  const outcomes = entries.map((entry) => outcomeOf(entry, header));
  await report.outcomes(outcomes, { mode: 'preview', variesBy, asked: [], isPast: true });
  await report.digest(outcomes, false);
  const searched = `${countWithNoun(all.length, 'object')} in the ${header.type}`;
  report.summary(outcomes, { searched, variesBy }, 'query', header.undo ? [] : (header.rules ?? []));
  return byOldValues?.problems.length ? exitCodes.failed : exitCodes.done;
}

function outcomeOf(entry: EntryWithResult, { type }: RunFileHeader): Outcome {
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
