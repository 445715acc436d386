import { toObjectRef } from '../../src/model/object.ts';

export const ownerChange = { field: 'annotations', key: 'owner', from: 'old', to: 'new' };

/** Runs an advisor over objects that all get the same planned changes, and returns its diagnostics. */
export async function runAdvisor(advisor, objects, { changes = [ownerChange], patchDetails } = {}) {
  const evaluation = { result: 'planned', changes, patchDetails, ruleResults: [{ rule: 0, changes }] };
  const candidates = objects.map((object) => ({
    ref: toObjectRef(object),
    object,
    matchesFieldSelector: true,
    isInRuleScope: () => true,
  }));
  const forObjects = candidates.flatMap((candidate) => advisor.checkObject?.(candidate, evaluation) ?? []);
  const forPlan = await advisor.checkPlan?.(candidates.map(({ ref }) => ({ ref, ...evaluation })));
  return [...forObjects, ...(forPlan ?? [])];
}

export function configMapWith(metadata) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', ...metadata } };
}
