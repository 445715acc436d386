import { stringify } from 'lossless-json';
import { mapAsObject, mapsOfObject, withoutServerFields } from '../model/annotation-maps/object-maps.ts';
import { describeValuePath } from '../model/annotation-maps/path.ts';
import { placeholderForMap } from '../model/annotation-maps/placeholder.ts';
import { isAnnotationMapName } from '../model/annotation-maps/role.ts';
import { walkValues } from '../model/annotation-maps/walk.ts';
import { type Diagnostic, errorDiagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { getFieldByPath, type KubeObject } from '../model/object.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';
import type { Candidate, Evaluator } from '../rules/evaluator.ts';
import { anyRuleLooksFor } from './unsearched-keys.ts';

/** In a run with nested rules on a cluster, names the selected keys in maps that the rules do not evaluate. */
export function unevaluatedMapAdvisor(rules: CompiledRule[], evaluator: Evaluator): Advisor {
  const nestedRules = rules.filter(({ nested }) => nested);
  const withPatchesOrValues: Candidate[] = [];

  /** The key for which a rule would report or change the map, if the map were evaluated. */
  function findSelectedKey(candidate: Candidate, path: string, map: KubeObject): string | undefined {
    const evaluation = evaluator.evaluate({ ...candidate, ref: { ...candidate.ref, path }, object: map });
    if (!evaluation || evaluation.result === 'unchanged') return undefined;
    return Object.keys(evaluation.selectedAnnotations)[0] ?? evaluation.changes[0]?.key;
  }

  function checkMaps(candidate: Candidate): Diagnostic[] {
    const { ref, object } = candidate;
    return mapsOfObject(object).flatMap(({ field, path: segments, role }) => {
      if (role !== 'copy' && role !== 'condition') return [];
      const path = describeValuePath(segments);
      // A condition may hold a pattern in place of a value, so only its keys are compared.
      const key =
        role === 'copy'
          ? findSelectedKey(candidate, path, mapAsObject(object, field))
          : Object.keys(getFieldByPath(object, segments) as object).find((name) =>
              anyRuleLooksFor(nestedRules, name, candidate),
            );
      if (key === undefined) return [];
      return warning(
        role === 'copy' ? 'key-in-copied-template' : 'key-in-live-condition',
        { key },
        { objects: [{ ...ref, path }] },
      );
    });
  }

  return {
    checkObject(candidate) {
      if (!candidate.matchesFieldSelector) return undefined;
      if (mayHavePatchesOrValues(candidate.object)) withPatchesOrValues.push(candidate);
      return checkMaps(candidate);
    },
    async checkPlan() {
      if (withPatchesOrValues.length === 0) return [];
      // This loads the YAML parser, which most runs on a cluster do not need.
      const { annotationMapsIn } = await import('../manifests/nested/annotation-maps.ts');
      const { describeNestedPath } = await import('../manifests/nested/nested-path.ts');
      return withPatchesOrValues.flatMap((candidate) => {
        const { ref, object } = candidate;
        const value = withoutServerFields(object);
        return annotationMapsIn({ value, text: stringify(value) ?? '' }).flatMap((map) => {
          if (map.role === 'unrelated') return [];
          const path = describeNestedPath(map.nestedPath);
          const isEvaluated =
            map.nestedPath.length === 1 && !map.jsonPatchField && isAnnotationMapName(map.nestedPath[0]?.at(-1));
          const keysWithoutValue = map.role === 'condition' ? map.keys : map.deletedKeys;
          if (isEvaluated && map.role === 'condition') return [];
          const key =
            keysWithoutValue.find((name) => anyRuleLooksFor(nestedRules, name, candidate)) ??
            (isEvaluated ? undefined : findSelectedKey(candidate, path, placeholderForMap(map.entries, object)));
          if (key === undefined) return [];
          const affected = { objects: [{ ...ref, path }] };
          return map.role === 'condition'
            ? warning('key-in-live-condition', { key }, affected)
            : errorDiagnostic('key-in-live-patch', { key }, affected);
        });
      });
    },
  };
}

/** Whether the object has YAML in a string, a JSON patch, or a `null` that deletes an annotation. It may be wrong about yes. */
function mayHavePatchesOrValues(object: KubeObject): boolean {
  let isFound = false;
  walkValues(withoutServerFields(object), (value, path) => {
    // Without its first letter, the word matches both `annotations` and names such as `podAnnotations`.
    isFound ||= isAnnotationMapName(path.at(-2))
      ? value === null
      : typeof value === 'string' && value.includes('nnotations') && path.at(-1) !== 'fieldPath';
  });
  return isFound;
}
