import { type Diagnostic, diagnostic, warning } from '../../model/diagnostics/diagnostic.ts';
import type { RuleScope } from '../../rules/compiled-rule.ts';
import type { NamespaceLabelsForRule } from '../../rules/evaluator.ts';
import type { NamespaceCache } from './namespace-cache.ts';

export interface SelectedNamespaces {
  /** The namespaces that match the selector of each rule. Absent if some labels could not be read. */
  namesByScope?: Map<RuleScope, string[]>;
  diagnostics: Diagnostic[];
}

/**
 * Finds the namespaces of one cluster that match each rule's namespace selector. `limits` has the namespaces that each
 * rule could look in, or `undefined` for all. If every rule has a limit, no permission to list namespaces is needed.
 */
export async function selectNamespaces(
  limits: Map<RuleScope, string[] | undefined>,
  cache: NamespaceCache,
  labelsForRule: NamespaceLabelsForRule,
): Promise<SelectedNamespaces> {
  const selectors = new Set([...limits.keys()].flatMap(({ namespaceSelector }) => namespaceSelector?.text ?? []));
  const unmatchedSelectors = new Set(selectors);
  const needsList = [...limits.values()].includes(undefined);
  const listed = needsList ? await cache.listNames(selectors.size === 1 ? [...selectors][0] : undefined) : [];
  if ('problem' in listed) return { diagnostics: [diagnostic('error', listed.problem)] };

  const namespaces = await cache.readForSelector([...listed, ...[...limits.values()].flatMap((names) => names ?? [])]);
  const namesByScope = new Map<RuleScope, string[]>();
  for (const [scope, names = listed] of limits) {
    const fitting: string[] = [];
    for (const name of names) {
      const lookup = namespaces.get(name) ?? [];
      if ('problem' in lookup) return { diagnostics: [diagnostic('error', lookup.problem)] };
      if (lookup.some((namespace) => scope.namespaceSelector?.matches(labelsForRule(scope, namespace))))
        fitting.push(name);
    }
    namesByScope.set(scope, fitting);
    if (fitting.length > 0) unmatchedSelectors.delete(scope.namespaceSelector?.text ?? '');
  }
  return {
    namesByScope,
    diagnostics: [...unmatchedSelectors].map((selector) => warning('no-namespace-selected', { selector })),
  };
}
