import { warning } from '../model/diagnostics/diagnostic.ts';
import { enclosingObject, getFieldByPath } from '../model/object.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';
import { closestSpelling } from '../text/wording.ts';

const METADATA_FIELDS = [
  'name',
  'generateName',
  'namespace',
  'selfLink',
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'labels',
  'annotations',
  'ownerReferences',
  'finalizers',
  'managedFields',
];

/** Warns when a `--where` path starts with a field that no object has. Such a filter selects all objects or none. */
export function misspelledPathAdvisor(rules: CompiledRule[]): Advisor {
  const paths = rules.flatMap(({ selection }) => selection.leadingPathKeys).flatMap(pathsToLookFor);
  if (paths.length === 0) return {};
  const missing = new Map(paths.map((path) => [path.join('.'), path]));
  let hasSeenObject = false;

  return {
    checkObject({ object, matchesFieldSelector }) {
      if (missing.size === 0 || !matchesFieldSelector) return undefined;
      hasSeenObject = true;
      const filteredObject = enclosingObject(object) ?? object;
      for (const [text, path] of missing) if (getFieldByPath(filteredObject, path) !== undefined) missing.delete(text);
      return undefined;
    },
    checkPlan() {
      if (!hasSeenObject) return [];
      return [...missing].map(([text, path]) => {
        const similarMetadataField = closestSpelling(path.at(-1) ?? '', METADATA_FIELDS);
        return warning('where-path-not-found', { path: text, similarMetadataField });
      });
    },
  };
}

/** Takes the first two keys of a path. A standard field of `metadata` is spelled correctly, even if no object has it. */
function pathsToLookFor([first, second]: string[]): string[][] {
  if (first === undefined) return [];
  if (first !== 'metadata') return [[first]];
  return second === undefined || METADATA_FIELDS.includes(second) ? [] : [[first, second]];
}
