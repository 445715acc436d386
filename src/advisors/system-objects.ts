import type { Evaluation } from '../model/decision.ts';
import { readField } from '../model/field.ts';
import { apiGroupOf, type KubeObject } from '../model/object.ts';
import { Tally } from '../model/tally.ts';
import type { Advisor } from '../plan/make-plan.ts';
import { type CompiledRule, type RuleScope, scopesOfRules } from '../rules/compiled.ts';
import type { Candidate } from '../rules/evaluator.ts';
import type { CommandScope } from '../sources/source.ts';
import type { Notice } from '../util/errors.ts';

/** Kubernetes marks its roles and bindings, API services and Service addresses with these. */
const LABELS = [
  'kubernetes.io/bootstrapping',
  'kube-aggregator.kubernetes.io/automanaged',
  'ipaddress.kubernetes.io/managed-by',
];
const FLOW_CONTROL = 'apf.kubernetes.io/autoupdate-spec';

/** The others, by `namespace/name`. */
const UNMARKED = new Map([
  ['ConfigMap', /\/kube-root-ca\.crt$|^kube-system\/(extension-apiserver-authentication$|kube-apiserver-)/],
  ['Endpoints', /^default\/kubernetes$/],
  ['EndpointSlice', /^default\/kubernetes$/],
  ['Lease', /^kube-(system|node-lease)\//],
  ['Namespace', /^\/kube-(system|public|node-lease)$/],
  ['PriorityClass', /^\/system-/],
  ['Service', /^default\/kubernetes$/],
  ['ServiceCIDR', /^\/kubernetes$/],
]);

const keptByKubernetes = {
  message: 'kept by Kubernetes itself, which may rewrite or recreate them',
  hints: [
    'To leave them out, name the types that you mean. Or, to leave out all that is cluster-scoped or in kube-* too, add:',
    `--where '@.metadata.namespace =~ /^(?!kube-)/ && @.metadata.name != "kubernetes" && @.metadata.name != "kube-root-ca.crt"'`,
  ],
};

/** Notices where an edit of all kinds in all namespaces takes in the objects that Kubernetes keeps for itself. */
export class SystemObjects implements Advisor<unknown> {
  readonly #tally = new Tally();
  /** For each rule, where it takes whatever kinds there are. */
  readonly #sweeps: RuleScope[][];

  constructor(rules: CompiledRule[], { allKinds, allNamespaces, targets }: CommandScope) {
    const isSweep = (ruleScope: RuleScope) =>
      allNamespaces && targets.length + ruleScope.types.length === 0 && (allKinds || ruleScope.allKinds);
    this.#sweeps = rules.map((rule) => scopesOfRules([rule]).filter(isSweep));
  }

  see({ ref, object, isInRuleScope }: Candidate, evaluation: Evaluation | undefined): void {
    if (evaluation?.result !== 'planned') return;
    const isSwept = evaluation.steps.some(
      ({ rule, changes }) => changes.length > 0 && this.#sweeps[rule]?.some(isInRuleScope),
    );
    if (isSwept && isKeptByKubernetes(object)) this.#tally.add(ref, keptByKubernetes);
  }

  warnings(): Notice[] {
    return this.#tally.notices();
  }
}

function isKeptByKubernetes(object: KubeObject): boolean {
  const { namespace = '', name } = object.metadata;
  if (!/^$|\.k8s\.io$/.test(apiGroupOf(object.apiVersion))) return false;
  if (UNMARKED.get(object.kind)?.test(`${namespace}/${name}`)) return true;
  // In a user's namespace, a marked object is a copy.
  if (namespace !== '' && !namespace.startsWith('kube-')) return false;
  const labels = readField(object, 'labels');
  return LABELS.some((key) => key in labels) || readField(object, 'annotations')[FLOW_CONTROL] === 'true';
}
