import type { Surroundings } from './surroundings.ts';

/** A Kyverno anchor, such as `(key)`, `=(key)` or `+(key)`. It makes a key depend on what the object has. */
const ANCHOR = /^[+=X^<]?\(.*\)$/;

/** These need no API group, so they also match a policy in Helm values or in a patch. */
const CONDITION_PATHS = [
  // A name such as `matchAnnotations` or `requiredPodAnnotations`.
  /\/(match|matching|selector|required|expected|allowed|forbidden|denied|ignored?|excluded?)([A-Z]\w*)?Annotations$/,
  // A selector, such as that of a ClusterResourceQuota or a Kptfile.
  /\/(selectors?|\w+Selectors?|match|matches|exclude|ignore|filters?)(\/\[\])?\/annotations$/,
  // Kyverno's `match` and `exclude`, in policies, clean-up policies and exceptions.
  /\/(match|exclude)\/((any|all)\/\[\]\/)?resources\/annotations$/,
  // The patterns that Kyverno validates against, and every map below a key in Kyverno's parentheses, such as `=(metadata)`.
  /\/validate\/(foreach\/\[\]\/)*(pattern|anyPattern|assert)\//,
  /\/[+=X^<]?\([^/]*\)(\/|$)/,
  // What a test of helm-unittest or Chainsaw expects.
  /\/(tests\/\[\]\/asserts|(assert|error)\/resource)\//,
];

/** For each API group of a policy engine or a test tool, the fields of its objects in which every map is a condition. */
const CONDITION_FIELDS_BY_GROUP = new Map([
  // What `generate` and `mutate` write to objects is real annotations.
  ['kyverno.io', /^\/spec\/(?!rules\/\[\]\/(generate|mutate)\/(foreach\/\[\]\/)*(data|patchStrategicMerge|overlay)\/)/],
  ['chainsaw.kyverno.io', /\/check\//],
  ['json.kyverno.io', /^\/spec\//],
  ['constraints.gatekeeper.sh', /^\/spec\//],
  ['policies.kubewarden.io', /^\/spec\/(settings|policies)\//],
  ['capsule.clastix.io', /\/enforce\//],
]);

/**
 * Whether objects are compared with a map. A run names such a map and does not edit it. That is the safe mistake,
 * so a map that is only partly a condition counts as one.
 */
export function isCondition({ path, map, ancestors, objects }: Surroundings): boolean {
  return (
    CONDITION_PATHS.some((known) => known.test(path)) ||
    Object.keys(map).some((key) => ANCHOR.test(key)) ||
    objects.some((object) => CONDITION_FIELDS_BY_GROUP.get(object.group ?? '')?.test(object.path)) ||
    isOnlyCheckedForCompliance(ancestors)
  );
}

/** A policy of Open Cluster Management writes an object only if the object must exist and the policy is enforced. */
function isOnlyCheckedForCompliance(ancestors: Surroundings['ancestors']): boolean {
  const template = ancestors.find((ancestor) => 'complianceType' in ancestor && 'objectDefinition' in ancestor);
  if (!template) return false;
  const isEnforced = ancestors.some(({ remediationAction }) => isWord(remediationAction, 'enforce'));
  return !isEnforced || isWord(template.complianceType, 'mustnothave');
}

function isWord(value: unknown, lowerCaseWord: string): boolean {
  return typeof value === 'string' && value.toLowerCase() === lowerCaseWord;
}
