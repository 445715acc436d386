import { warning } from '../model/diagnostics/diagnostic.ts';
import { readAnnotationsOrLabels } from '../model/field.ts';
import { apiGroupOf, type KubeObject } from '../model/object.ts';
import type { Advisor } from '../plan/advisor.ts';
import { type CompiledRule, type RuleScope, scopesOfRules } from '../rules/compiled-rule.ts';
import type { CommandScope } from '../sources/source.ts';

/** Kubernetes puts these labels on its own roles, role bindings, APIServices and IPAddresses. */
const SYSTEM_LABELS = [
  'kubernetes.io/bootstrapping',
  'kube-aggregator.kubernetes.io/automanaged',
  'ipaddress.kubernetes.io/managed-by',
];
const FLOW_CONTROL_ANNOTATION = 'apf.kubernetes.io/autoupdate-spec';

/** System objects that have no such label or annotation. Each pattern is matched against `namespace/name`. */
const SYSTEM_NAMES_BY_KIND = new Map([
  ['ConfigMap', /\/kube-root-ca\.crt$|^kube-system\/(extension-apiserver-authentication$|kube-apiserver-)/],
  ['Endpoints', /^default\/kubernetes$/],
  ['EndpointSlice', /^default\/kubernetes$/],
  ['Lease', /^kube-(system|node-lease)\//],
  ['Namespace', /^\/kube-(system|public|node-lease)$/],
  ['PriorityClass', /^\/system-/],
  ['Service', /^default\/kubernetes$/],
  ['ServiceCIDR', /^\/kubernetes$/],
]);

/** Warns when an edit of all kinds in all namespaces includes objects that Kubernetes itself maintains. */
export function systemObjectAdvisor(
  rules: CompiledRule[],
  { allKinds, allNamespaces, targets }: CommandScope,
): Advisor {
  const coversManyNamespaces = (scope: RuleScope) => allNamespaces || scope.namespaceSelector !== undefined;
  if (targets.length > 0 || !scopesOfRules(rules).some(coversManyNamespaces)) return {};
  const coversAllKinds = (scope: RuleScope) => scope.types.length === 0 && (allKinds || scope.allKinds);
  const allKindsScopesByRule = rules.map((rule) =>
    scopesOfRules([rule]).filter(coversAllKinds).filter(coversManyNamespaces),
  );

  return {
    checkObject({ ref, object, isInRuleScope }, evaluation) {
      if (evaluation?.result !== 'planned') return undefined;
      const isEditedByAllKindsRule = evaluation.ruleResults.some(
        ({ rule, changes }) => changes.length > 0 && allKindsScopesByRule[rule]?.some(isInRuleScope),
      );
      if (!isEditedByAllKindsRule || !isSystemObject(object)) return undefined;
      return [warning('system-object', {}, { objects: [ref] })];
    },
  };
}

function isSystemObject(object: KubeObject): boolean {
  const { namespace = '', name } = object.metadata;
  const group = apiGroupOf(object.apiVersion);
  if (group !== '' && !group.endsWith('.k8s.io')) return false;
  if (SYSTEM_NAMES_BY_KIND.get(object.kind)?.test(`${namespace}/${name}`)) return true;
  // In a user's namespace, an object with a system label is only a copy of a system object.
  if (namespace !== '' && !namespace.startsWith('kube-')) return false;
  const labels = readAnnotationsOrLabels(object, 'labels');
  const annotations = readAnnotationsOrLabels(object, 'annotations');
  return SYSTEM_LABELS.some((key) => key in labels) || annotations[FLOW_CONTROL_ANNOTATION] === 'true';
}
