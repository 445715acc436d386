import type { RuleResult } from '../model/decision.ts';
import { liveObjectId, type ObjectRef } from '../model/object.ts';
import { recordedClustersOf } from './format.ts';
import type { EntryWithResult, RunFileEntry, RunFileHeader } from './schema.ts';

export function refOfEntry({ context, apiVersion, kind, namespace, name, uid }: RunFileEntry): ObjectRef {
  return { context, apiVersion, kind, namespace, name, uid };
}

/** The file format calls rule results `steps`. An entry has them only if its header lists rules. */
export function ruleResultsOfEntry({ steps }: RunFileEntry): RuleResult[] | undefined {
  return steps?.map(({ rule, name, map, changes, reads, pins }) => ({ rule, name, map, changes, reads, pins }));
}

/** True unless the journal says that the run left the object alone. After a crash, an entry may have no result. */
export function entryMayHaveChanged({ result }: EntryWithResult): boolean {
  return result === undefined || result === 'changed' || result === 'unknown';
}

/** Whether the entry's object had all its planned values when the step ended. */
export function hasAllPlannedValues({ result, stored }: EntryWithResult): boolean {
  return result === 'unchanged' || (result === 'changed' && !stored);
}

/** Identifies an object by its server's URL, because two runs may use different contexts for one cluster. */
export function identityOnServer(header: RunFileHeader, entry: RunFileEntry): string {
  const cluster = recordedClustersOf(header).find(({ entryContext }) => entryContext === entry.context);
  return liveObjectId({ ...entry, context: cluster?.server });
}
