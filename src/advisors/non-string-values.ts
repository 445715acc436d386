import { manifestOfOwnMap } from '../manifests/nested/enclosing-object.ts';
import { fieldKeyId } from '../model/change.ts';
import { warning } from '../model/diagnostics/diagnostic.ts';
import { type FieldKey, isAnnotations } from '../model/field.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-target.ts';

/** Warns of a matched manifest whose annotations or labels are not strings, unless the edit replaces those values. */
export const nonStringValueAdvisor: Advisor<ManifestTarget> = {
  checkObject({ ref, writeTarget }, evaluation) {
    const unquoted = manifestOfOwnMap(writeTarget)?.nonStringEntries ?? [];
    if (!evaluation || unquoted.length === 0) return undefined;

    const changes = evaluation.result === 'planned' ? evaluation.changes : [];
    const changedKeys = new Set(changes.map(fieldKeyId));
    const copiedKeys = new Set(changes.map(({ source }) => source));
    const nonString = unquoted.find((entry) => entry.value !== null && !changedKeys.has(fieldKeyId(entry)));
    const copiedNull = unquoted.find(
      ({ field, key, value }) => isAnnotations(field) && value === null && copiedKeys.has(key),
    );
    const warningAbout = (code: 'value-not-a-string' | 'null-copied-as-empty', entry: FieldKey | undefined) =>
      entry ? [warning(code, { field: entry.field, key: entry.key }, { objects: [ref] })] : [];
    return [...warningAbout('value-not-a-string', nonString), ...warningAbout('null-copied-as-empty', copiedNull)];
  },
};
