import { immutableFieldAt } from '../model/annotation-maps/immutable.ts';
import { findListWithNull } from '../model/annotation-maps/list-patch.ts';
import { describeMapPath, mapAsObject, mapsOfObject } from '../model/annotation-maps/object-maps.ts';
import { type Change, fieldKeyPath, objectAfterChanges } from '../model/change.ts';
import { type Evaluation, failed } from '../model/decision.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { type Field, type FieldKey, fieldPath } from '../model/field.ts';
import { getFieldByPath, type KubeObject } from '../model/object.ts';
import { jsonTypeOf } from '../model/typed-value.ts';
import { selectedAnnotations } from '../select/selection.ts';
import { type EvaluationOptions, whyLiveObjectCannotBePatched } from './apply-rule.ts';
import { combineDecisions } from './combine-decisions.ts';
import { type CompiledRule, scopesOfRules } from './compiled-rule.ts';
import type { Candidate, Evaluator } from './evaluator.ts';

/**
 * Evaluates a whole object when some rules are nested. `evaluator` is given each annotation map by itself, and the result
 * is one decision for the object, in which each change names its map. Each rule sees what the earlier rules did.
 */
export function evaluatorForNestedMaps(
  rules: CompiledRule[],
  evaluator: Evaluator,
  { isLive }: Pick<EvaluationOptions, 'isLive'>,
): Evaluator {
  const scopesByRule = new Map(rules.map((rule) => [rule, new Set(scopesOfRules([rule]))]));

  /** Applies one rule. The evaluator has all the rules, so the others are put out of scope. */
  function applyRule(rule: CompiledRule, candidate: Candidate): Evaluation | undefined {
    if (!rule.table && !rule.selection.matches(candidate.object)) return undefined;
    const isInRuleScope: Candidate['isInRuleScope'] = (scope) =>
      scopesByRule.get(rule)?.has(scope) === true && candidate.isInRuleScope(scope);
    return evaluator.evaluate({ ...candidate, isInRuleScope });
  }

  function applyNestedRule(rule: CompiledRule, candidate: Candidate, original: KubeObject): Evaluation[] {
    return mapCandidates(candidate).flatMap(({ field, mapCandidate }) => {
      const found = applyRule(rule, mapCandidate);
      if (!found) return [];
      const changes = inMap(field, found.changes);
      const problem =
        found.result === 'planned' &&
        (findNonStringValue(candidate.object, changes) ??
          (isLive ? whyLiveMapCannotBePatched(candidate.object, field, changes) : undefined));
      const requires = found.patchDetails?.requires;
      const decision = problem
        ? failed({ ...problem, rule: rule.name }, changes)
        : { ...found, changes, patchDetails: requires && { requires: inMap(field, requires) } };
      const ruleResults = found.ruleResults.map((ruleResult) => ({
        ...ruleResult,
        map: field,
        changes,
        pins: ruleResult.pins && inMap(field, ruleResult.pins),
        selectedAnnotations: selectedAnnotations(rule.selection, mapAsObject(original, field)),
        reason: decision.result === 'failed' ? decision.reason : undefined,
      }));
      return { ...found, ...decision, ruleResults };
    });
  }

  function evaluate(candidate: Candidate): Evaluation | undefined {
    if (!candidate.matchesFieldSelector) return undefined;
    const evaluations: Evaluation[] = [];
    let current = candidate;
    let failure: Evaluation | undefined;
    for (const rule of rules) {
      const found = rule.nested
        ? applyNestedRule(rule, current, candidate.object)
        : [applyRule(rule, current) ?? []].flat();
      evaluations.push(...found);
      failure = found.find(({ result }) => result === 'failed');
      if (failure) break;
      const changes = found.flatMap((evaluation) => evaluation.changes);
      if (changes.length > 0) current = { ...current, object: objectAfterChanges(current.object, changes) };
    }
    if (evaluations.length === 0) return undefined;

    // One failure fails the object, and `combineDecisions` looks for it at the end.
    const decisions = failure ? [...evaluations.filter((other) => other !== failure), failure] : evaluations;
    return {
      ...combineDecisions(decisions, { isLive }),
      ruleResults: evaluations.flatMap(({ ruleResults }) => ruleResults),
      selectedAnnotations: evaluator.selectedAnnotations(candidate),
    };
  }

  return { evaluate, selectedAnnotations: evaluator.selectedAnnotations };
}

/** One candidate for each map of the object that a nested rule may select. */
export function mapCandidates(candidate: Candidate): { field: Field; mapCandidate: Candidate }[] {
  const { ref, object } = candidate;
  return mapsOfObject(object)
    .filter(({ role }) => role === 'annotations')
    .map(({ field }) => ({
      field,
      mapCandidate: {
        ...candidate,
        ref: { ...ref, path: describeMapPath(object.kind, field) },
        object: mapAsObject(object, field),
      },
    }));
}

/** The rule saw the map as the object's annotations. This makes its keys name the map itself. */
function inMap<Key extends FieldKey>(field: Field, fieldKeys: Key[]): Key[] {
  return fieldKeys.map((fieldKey) => (fieldKey.field === 'annotations' ? { ...fieldKey, field } : fieldKey));
}

/** Helm values may hold a number or `null` as an annotation. A change records only strings, so undo could not restore it. */
function findNonStringValue(object: KubeObject, changes: Change[]): Reason | undefined {
  for (const change of changes) {
    const value = getFieldByPath(object, fieldKeyPath(object.kind, change));
    if (value === undefined || typeof value === 'string') continue;
    return reason('nested-value-not-string', { key: change.key, type: jsonTypeOf(value) });
  }
  return undefined;
}

function whyLiveMapCannotBePatched(object: KubeObject, field: Field, changes: Change[]): Reason | undefined {
  // The annotations of a Job's pod template can be changed while the Job is suspended.
  if (field === 'template.annotations') return whyLiveObjectCannotBePatched(object, changes);
  const immutableField = immutableFieldAt(object.apiVersion, object.kind, fieldPath(object.kind, field));
  if (immutableField) return reason('nested-map-immutable', { kind: object.kind, immutableField });
  return findListWithNull(object, changes);
}
