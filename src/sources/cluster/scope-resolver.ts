import { type Resource, resourceName } from '../../model/resource.ts';
import type { RuleScope } from '../../rules/compiled.ts';
import { editableKinds } from '../../select/resources.ts';
import { groupBy } from '../../util/group-by.ts';
import type { CommandScope } from '../source.ts';
import type { TypeFinder } from './type-finder.ts';

/** A type, and perhaps one object's name. */
export interface Wanted {
  resource: Resource;
  name?: string;
}

/** What a rule's reach comes to in one cluster, within the command's extent. */
export interface ResolvedScope {
  /** By the type's name. With none, whatever the manifests name. */
  types?: Map<string, Wanted[]>;
  /** With none, all. */
  namespaces?: string[];
  whole: boolean;
}

/** Resolves the types and namespaces of a command and its rules, for one cluster. */
export class ScopeResolver {
  readonly #byReach = new Map<RuleScope, ResolvedScope>();
  readonly #commandScope: CommandScope;
  readonly #types: TypeFinder;

  /** `namespace` is where a rule looks that does not say. */
  constructor(
    commandScope: CommandScope,
    ruleScopes: RuleScope[],
    types: TypeFinder,
    writeTarget: { context?: string; namespace?: string },
  ) {
    this.#commandScope = commandScope;
    this.#types = types;
    const ofCommand = this.#ofCommand();
    const named = commandScope.allNamespaces ? undefined : commandScope.namespace;
    for (const ruleScope of ruleScopes) {
      if (ruleScope.context !== undefined && ruleScope.context !== writeTarget.context) continue;
      const own = ruleScope.namespaces?.filter((namespace) => namespace === (named ?? namespace));
      const namespaces = own ?? (writeTarget.namespace === undefined ? undefined : [writeTarget.namespace]);
      const wanted = own?.length === 0 ? [] : this.#ofRule(ruleScope, ofCommand);
      const types = wanted && groupBy(wanted, ({ resource }) => resourceName(resource));
      this.#byReach.set(ruleScope, { types, namespaces, whole: ruleScope.whole });
    }
  }

  get all(): ResolvedScope[] {
    return [...this.#byReach.values()];
  }

  get namedByRules(): string[] {
    return [...this.#byReach].flatMap(([ruleScope, { namespaces = [] }]) => (ruleScope.namespaces ? namespaces : []));
  }

  /** Tells for any reach whether it takes in the objects of a type in a namespace. */
  testFor(resource: Resource, namespace: string | undefined): (ruleScope: RuleScope) => boolean {
    const type = resourceName(resource);
    return (ruleScope) => {
      const territory = this.#byReach.get(ruleScope);
      return territory !== undefined && covers(territory, type, namespace);
    };
  }

  #ofCommand(): Wanted[] | undefined {
    const { targets, allKinds, ignoreNotFound } = this.#commandScope;
    if (allKinds) return this.#allKinds().map((resource) => ({ resource }));
    if (targets.length === 0) return undefined;
    return targets.flatMap((target) =>
      this.#types.find(target, ignoreNotFound).map((resource) => ({ resource, name: target.name })),
    );
  }

  #ofRule({ types, allKinds, namespaces, ignoreNotFound }: RuleScope, ofCommand?: Wanted[]): Wanted[] | undefined {
    const mayBeMissing = ignoreNotFound || this.#commandScope.ignoreNotFound;
    const lists = types.map((list) => list.flatMap((word) => this.#types.find(word, mayBeMissing)));
    let wanted = ofCommand;
    for (const list of allKinds ? [this.#allKinds(), ...lists] : lists) {
      const byName = new Map(list.map((resource) => [resourceName(resource), resource]));
      wanted = (wanted ?? list.map((resource): Wanted => ({ resource }))).flatMap(({ resource, name }) => {
        const own = byName.get(resourceName(resource));
        return own ? { resource: own, name } : [];
      });
    }
    // As with -n, a namespace does not narrow a cluster-scoped type that the rule itself names.
    return namespaces && types.length === 0 ? wanted?.filter(({ resource }) => resource.namespaced) : wanted;
  }

  #allKinds(): Resource[] {
    return editableKinds(this.#types.discovery.resources).filter(
      ({ namespaced }) => namespaced || this.#commandScope.allNamespaces,
    );
  }
}

export function covers({ types, namespaces }: ResolvedScope, type: string, namespace: string | undefined): boolean {
  return (types?.has(type) ?? true) && (!namespace || (namespaces?.includes(namespace) ?? true));
}
