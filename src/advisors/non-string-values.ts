import type { Manifest } from '../manifests/read/manifest.ts';
import { fieldKeyId } from '../model/change.ts';
import { warning } from '../model/diagnostics/diagnostic.ts';
import { type FieldKey, isAnnotations } from '../model/field.ts';
import type { Advisor } from '../plan/advisor.ts';

/** Warns of a matched manifest whose annotations or labels are not strings, unless the edit replaces those values. */
export function nonStringValueAdvisor<WriteTarget>(
  nonStringEntriesOf: (target: WriteTarget) => Manifest['nonStringEntries'] | undefined,
): Advisor<WriteTarget> {
  return {
    checkObject({ ref, writeTarget }, evaluation) {
      const unquoted = nonStringEntriesOf(writeTarget) ?? [];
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
}
