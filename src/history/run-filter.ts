import { guessResource } from '../manifests/read/guess-resource.ts';
import { typeName } from '../model/object.ts';
import type { Resource, ResourceArgument } from '../model/resource.ts';
import { resolveResourceArgument } from '../select/resources.ts';
import { entryMayHaveChanged } from './entries.ts';
import { type JournalRef, mayHaveEntries } from './journal-store.ts';
import type { EntryWithResult } from './schema.ts';
import { partsOf } from './team-store.ts';

/** Selects the runs that changed an object of the given types, names and namespace, or may have. */
export interface RunFilter {
  /** False if the journal's entries do not have to be read. */
  mayMatch: (journal: JournalRef) => boolean;
  matches: (entry: EntryWithResult) => boolean;
}

type ObjectType = Pick<Resource, 'apiVersion' | 'kind'>;

/** A TYPE is resolved by `discovered` if that knows the stored kind. Otherwise the names of the kind are guessed. */
export function runFilterFor(
  targets: ResourceArgument[],
  namespace: string | undefined,
  discovered: Resource[],
): RunFilter {
  const targetsByType = new Map<string, ResourceArgument[]>();
  function targetsOfType({ apiVersion, kind }: ObjectType): ResourceArgument[] {
    const key = `${apiVersion} ${kind}`;
    const known = targetsByType.get(key);
    if (known) return known;
    const guessed = guessResource({ apiVersion, kind, name: '' });
    const resources = [...discovered.filter((resource) => typeName(resource) === typeName(guessed)), guessed];
    const fitting = targets.filter(({ type }) => resolveResourceArgument({ type }, resources).length > 0);
    targetsByType.set(key, fitting);
    return fitting;
  }

  const isType = targets.length > 0 ? (type: ObjectType) => targetsOfType(type).length > 0 : undefined;
  return {
    mayMatch: (journal) => partsOf(journal).some((part) => mayHaveEntries(part, { isType, namespace })),
    matches: (entry) =>
      entryMayHaveChanged(entry) &&
      (namespace === undefined || entry.namespace === namespace) &&
      (!isType || targetsOfType(entry).some(({ name = entry.name }) => name === entry.name)),
  };
}
