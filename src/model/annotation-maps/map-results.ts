import { groupBy } from '../../util/group-by.ts';
import { type Change, objectAfterChanges } from '../change.ts';
import type { Decision, Evaluation, RuleResult } from '../decision.ts';
import { reason } from '../diagnostics/diagnostic.ts';
import { annotationsFieldFor, type Field, isAnnotations } from '../field.ts';
import type { ObjectResult } from '../object-result.ts';
import { describeMapPath } from './object-maps.ts';

/**
 * An object is planned and written as a whole, but the output has one record for each map that a nested rule selected,
 * as it has for files. Any other result is returned as it is.
 */
export function resultsByMap(whole: ObjectResult): ObjectResult[] {
  if (!whole.ruleResults.some(({ map }) => map)) return [whole];
  const { ref, display, changes, indirectSpecChanges } = whole;
  const object = display.object && objectAfterChanges(display.object, changes);
  return [...evaluationsByMap(whole, ref.kind)].map(([field, { selectedAnnotations, ...decision }], index) => ({
    ...decision,
    ref: { ...ref, ...decision.ruleResults[0]?.location, path: describeMapPath(ref.kind, field) },
    indirectSpecChanges: index === 0 ? indirectSpecChanges : undefined,
    display: {
      selectedAnnotations: { ...(field === 'annotations' && display.selectedAnnotations), ...selectedAnnotations },
      shown: display.shownByMap?.get(field) ?? display.shown,
      row: display.row,
      object,
    },
  }));
}

/** Divides what happens to an object among its maps. Each part is worded as if its map were the object's annotations. */
export function evaluationsByMap(whole: Omit<Evaluation, 'selectedAnnotations'>, kind: string): Map<Field, Evaluation> {
  const ruleResultsByMap = groupBy(whole.ruleResults, mapOfRuleResult);
  const changesByMap = groupBy(whole.changes, ({ field }) => annotationsFieldFor(field));
  const failedMap = whole.result === 'failed' ? whole.ruleResults.find((ruleResult) => ruleResult.reason) : undefined;
  const hasFinding = whole.ruleResults.some(({ isFinding }) => isFinding);

  function decide(ruleResults: RuleResult[], hasChanges: boolean): Pick<Decision, 'result' | 'reason'> {
    if (failedMap) {
      const ownReason = ruleResults.find((ruleResult) => ruleResult.reason)?.reason;
      const path = describeMapPath(kind, mapOfRuleResult(failedMap));
      if (ownReason || hasChanges)
        return { result: 'failed', reason: ownReason ?? reason('other-map-failed', { path }) };
    } else if (hasChanges || (whole.changes.length === 0 && !(whole.result === 'matched' && hasFinding))) {
      return { result: whole.result, reason: whole.reason };
    }
    return { result: ruleResults.some(({ isFinding }) => isFinding) ? 'matched' : 'unchanged' };
  }

  const fields = new Set([...ruleResultsByMap.keys(), ...changesByMap.keys()]);
  return new Map(
    [...fields].map((field) => {
      const ruleResults = ruleResultsByMap.get(field) ?? [];
      const changes = asOwnAnnotations(changesByMap.get(field) ?? []);
      const evaluation = {
        ...decide(ruleResults, changes.length > 0),
        changes,
        ruleResults: ruleResults.map(({ map: _, ...rest }) => ({ ...rest, changes: asOwnAnnotations(rest.changes) })),
        selectedAnnotations: Object.assign({}, ...ruleResults.map((ruleResult) => ruleResult.selectedAnnotations)),
      };
      return [field, evaluation];
    }),
  );
}

/** A rule that is not nested belongs to the map that it changed, which may be the pod template's. */
function mapOfRuleResult({ map, changes }: RuleResult): Field {
  return map ?? annotationsFieldFor(changes[0]?.field ?? 'annotations');
}

function asOwnAnnotations(changes: Change[]): Change[] {
  return changes.map((change) => (isAnnotations(change.field) ? { ...change, field: 'annotations' } : change));
}
