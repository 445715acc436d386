import { type Resource, resourceTypeName } from '../../model/resource.ts';
import type { RuleScope } from '../../rules/compiled-rule.ts';
import { editableResources } from '../../select/resources.ts';
import { groupBy } from '../../util/group-by.ts';
import type { CommandScope } from '../source.ts';
import type { TypeFinder } from './type-finder.ts';

/** A resource type to search. With a `name`, only that one object is searched. */
export interface ResourceAndName {
  resource: Resource;
  name?: string;
}

/** The resource types and namespaces that one rule searches in one cluster, after the command line has narrowed them. */
export interface ResolvedScope {
  /** The key is the name of the resource type. If the map is absent, the rule applies to every kind in the manifests. */
  types?: Map<string, ResourceAndName[]>;
  /** The namespaces that the rule applies to. Absent for all namespaces. */
  namespaces?: string[];
  /** True if the rule has a namespace selector, and so leaves out cluster-scoped objects. */
  hasNamespaceSelector: boolean;
  /** True if the rule reads more than the metadata of an object. */
  needsWholeObjects: boolean;
}

/** Works out which resource types and namespaces each rule searches in one cluster. */
export class ScopeResolver {
  /** The cluster-scoped types that are named, but that a namespace selector leaves out. */
  readonly leftOutTypes = new Set<string>();
  readonly #resolvedScopes = new Map<RuleScope, ResolvedScope>();
  readonly #commandScope: CommandScope;
  readonly #typeFinder: TypeFinder;

  /** `defaultNamespace` is for rules that name no namespace. If it is absent, those rules search all namespaces. */
  constructor(
    commandScope: CommandScope,
    ruleScopes: RuleScope[],
    typeFinder: TypeFinder,
    { context, defaultNamespace }: { context?: string; defaultNamespace?: string },
  ) {
    this.#commandScope = commandScope;
    this.#typeFinder = typeFinder;
    const commandTypes = this.#typesOfCommand();
    const namespaceFlag = commandScope.allNamespaces ? undefined : commandScope.namespace;
    for (const ruleScope of ruleScopes) {
      if (ruleScope.context !== undefined && ruleScope.context !== context) continue;
      const ruleNamespaces = ruleScope.namespaces?.filter(
        (namespace) => namespaceFlag === undefined || namespace === namespaceFlag,
      );
      const ruleTypes = ruleNamespaces?.length === 0 ? [] : this.#typesOfRule(ruleScope, commandTypes);
      const hasNamespaceSelector = ruleScope.namespaceSelector !== undefined;
      const types = ruleTypes && hasNamespaceSelector ? this.#withoutClusterScoped(ruleTypes, ruleScope) : ruleTypes;
      const onlyNamespace = hasNamespaceSelector ? namespaceFlag : defaultNamespace;
      this.#resolvedScopes.set(ruleScope, {
        types: types && groupBy(types, ({ resource }) => resourceTypeName(resource)),
        namespaces: ruleNamespaces ?? (onlyNamespace === undefined ? undefined : [onlyNamespace]),
        hasNamespaceSelector,
        needsWholeObjects: ruleScope.needsWholeObjects,
      });
    }
  }

  get resolvedScopes(): ResolvedScope[] {
    return [...this.#resolvedScopes.values()];
  }

  /** The rules that have a namespace selector and something to search, each with the namespaces that it is limited to. */
  limitsOfSelectors(defaultLimit: string[] | undefined): Map<RuleScope, string[] | undefined> {
    return new Map(
      [...this.#resolvedScopes]
        .filter(([, { hasNamespaceSelector, types }]) => hasNamespaceSelector && types?.size !== 0)
        .map(([ruleScope, { namespaces }]) => [ruleScope, namespaces ?? defaultLimit]),
    );
  }

  setNamespaces(ruleScope: RuleScope, namespaces: string[]): void {
    const scope = this.#resolvedScopes.get(ruleScope);
    if (scope) scope.namespaces = namespaces;
  }

  get namespacesNamedByRules(): string[] {
    return [...this.#resolvedScopes].flatMap(([ruleScope, { namespaces = [] }]) =>
      ruleScope.namespaces ? namespaces : [],
    );
  }

  /** Returns a function that says whether a rule's scope includes the objects of this resource type in this namespace. */
  scopeFilterFor(resource: Resource, namespace: string | undefined): (ruleScope: RuleScope) => boolean {
    const type = resourceTypeName(resource);
    return (ruleScope) => {
      const scope = this.#resolvedScopes.get(ruleScope);
      return scope !== undefined && scopeIncludes(scope, type, namespace);
    };
  }

  #typesOfCommand(): ResourceAndName[] | undefined {
    const { targets, allKinds, ignoreNotFound } = this.#commandScope;
    if (allKinds) return this.#allEditableResources().map((resource) => ({ resource }));
    if (targets.length === 0) return undefined;
    return targets.flatMap((target) =>
      this.#typeFinder.find(target, ignoreNotFound).map((resource) => ({ resource, name: target.name })),
    );
  }

  /** Returns the resource types that are on the command line and also in every type list of the rule. */
  #typesOfRule(
    { types, allKinds, namespaces, ignoreNotFound }: RuleScope,
    commandTypes?: ResourceAndName[],
  ): ResourceAndName[] | undefined {
    const mayBeMissing = ignoreNotFound || this.#commandScope.ignoreNotFound;
    const typeLists = types.map((list) => list.flatMap((type) => this.#typeFinder.find(type, mayBeMissing)));
    let commonTypes = commandTypes;
    for (const list of allKinds ? [this.#allEditableResources(), ...typeLists] : typeLists) {
      const listByName = new Map(list.map((resource) => [resourceTypeName(resource), resource]));
      commonTypes ??= list.map((resource) => ({ resource }));
      commonTypes = commonTypes.flatMap(({ resource, name }) => {
        const resourceOfRule = listByName.get(resourceTypeName(resource));
        return resourceOfRule ? { resource: resourceOfRule, name } : [];
      });
    }
    // A rule with namespaces skips cluster-scoped types, unless the rule names its types itself. -n behaves the same way.
    return namespaces && types.length === 0 ? commonTypes?.filter(({ resource }) => resource.namespaced) : commonTypes;
  }

  #withoutClusterScoped(types: ResourceAndName[], ruleScope: RuleScope): ResourceAndName[] {
    const areNamed = this.#commandScope.targets.length > 0 || ruleScope.types.length > 0;
    for (const { resource } of types)
      if (areNamed && !resource.namespaced) this.leftOutTypes.add(resourceTypeName(resource));
    return types.filter(({ resource }) => resource.namespaced);
  }

  #allEditableResources(): Resource[] {
    return editableResources(this.#typeFinder.discovery.resources).filter(
      ({ namespaced }) => namespaced || this.#commandScope.allNamespaces,
    );
  }
}

export function scopeIncludes(
  { types, namespaces, hasNamespaceSelector }: ResolvedScope,
  type: string,
  namespace: string | undefined,
): boolean {
  return (types?.has(type) ?? true) && (namespace ? (namespaces?.includes(namespace) ?? true) : !hasNamespaceSelector);
}
