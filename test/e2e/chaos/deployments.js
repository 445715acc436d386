import { isDeepStrictEqual } from 'node:util';
import { settledAnnotations, withChanges } from '../../support/deployments.js';
import { workload } from '../../support/objects.js';

const NAMES = ['api', 'web'];

/**
 * Creates healthy Deployments for the edit to match, and their controller adds the ReplicaSets. The rival leaves both
 * alone. So each must end with exactly the expected annotations, and any drift that is reported is false.
 */
export async function createDeployments(cluster, context, edit) {
  const deployment = (name, index) =>
    workload('Deployment', name, { annotations: { owner: `blue-${index}`, pager: 'on-call', wave: 'now' } });
  await cluster.create(...NAMES.map(deployment));
  const atStart = await settledAnnotations(cluster);

  /** `phase` is `edit` or `undo`. */
  async function violationsAfter(phase, steps) {
    const now = await settledAnnotations(cluster);
    const violations = Object.entries(atStart).flatMap(([object, original]) => {
      const expected = phase === 'edit' ? withChanges(original, edit.writes(original)) : original;
      if (isDeepStrictEqual(now[object], expected)) return [];
      return `${object} has ${JSON.stringify(now[object])}, and should have ${JSON.stringify(expected)}`;
    });
    for (const { kind, name, reason } of steps.filter((step) => step.phase === phase).flatMap(recordsOf)) {
      if (reason?.includes('has drifted')) violations.push(`${kind} ${name} was falsely said to have drifted`);
    }
    if (violations.length === 0) return [];
    return [[`${context}, after the ${phase}:`, ...new Set(violations), ...steps.flatMap(describeStep)].join('\n  ')];
  }

  function recordsOf({ records }) {
    return records.filter((record) => record.context === context && record.kind !== 'ConfigMap');
  }

  function describeStep(step) {
    const printed = recordsOf(step).map(
      ({ kind, name, result, reason, changes }) => `  ${kind} ${name} ${result} ${reason ?? JSON.stringify(changes)}`,
    );
    return [`step ${step.number} (${step.killedBy ?? `exit ${step.code}`}): ${step.args}`, ...printed];
  }

  return { violationsAfter };
}
