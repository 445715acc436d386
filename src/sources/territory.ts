import { groupBy } from '../group-by.ts';
import { type Resource, resourceName } from '../model/resource.ts';
import type { Reach } from '../rules/compiled.ts';
import { editableKinds } from '../select/resources.ts';
import type { Extent } from './source.ts';
import type { TypeFinder } from './type-finder.ts';

/** A type, and perhaps one object's name. */
export interface Wanted {
  resource: Resource;
  name?: string;
}

/** What a rule's reach comes to in one cluster, within the command's extent. */
export interface Territory {
  /** By the type's name. With none, whatever the manifests name. */
  types?: Map<string, Wanted[]>;
  /** With none, all. */
  namespaces?: string[];
  whole: boolean;
}

/** Resolves the types and namespaces of a command and its rules, for one cluster. */
export class Territories {
  readonly #byReach = new Map<Reach, Territory>();
  readonly #extent: Extent;
  readonly #types: TypeFinder;

  /** `namespace` is where a rule looks that does not say. */
  constructor(extent: Extent, reaches: Reach[], types: TypeFinder, home: { context?: string; namespace?: string }) {
    this.#extent = extent;
    this.#types = types;
    const ofCommand = this.#ofCommand();
    const named = extent.allNamespaces ? undefined : extent.namespace;
    for (const reach of reaches) {
      if (reach.context !== undefined && reach.context !== home.context) continue;
      const own = reach.namespaces?.filter((namespace) => namespace === (named ?? namespace));
      const namespaces = own ?? (home.namespace === undefined ? undefined : [home.namespace]);
      const wanted = own?.length === 0 ? [] : this.#ofRule(reach, ofCommand);
      const types = wanted && groupBy(wanted, ({ resource }) => resourceName(resource));
      this.#byReach.set(reach, { types, namespaces, whole: reach.whole });
    }
  }

  get all(): Territory[] {
    return [...this.#byReach.values()];
  }

  get namedByRules(): string[] {
    return [...this.#byReach].flatMap(([reach, { namespaces = [] }]) => (reach.namespaces ? namespaces : []));
  }

  /** Tells for any reach whether it takes in the objects of a type in a namespace. */
  testFor(resource: Resource, namespace: string | undefined): (reach: Reach) => boolean {
    const type = resourceName(resource);
    return (reach) => {
      const territory = this.#byReach.get(reach);
      return territory !== undefined && covers(territory, type, namespace);
    };
  }

  #ofCommand(): Wanted[] | undefined {
    const { targets, allKinds, ignoreNotFound } = this.#extent;
    if (allKinds) return this.#allKinds().map((resource) => ({ resource }));
    if (targets.length === 0) return undefined;
    return targets.flatMap((target) =>
      this.#types.find(target, ignoreNotFound).map((resource) => ({ resource, name: target.name })),
    );
  }

  #ofRule({ types, allKinds, namespaces, ignoreNotFound }: Reach, ofCommand?: Wanted[]): Wanted[] | undefined {
    const mayBeMissing = ignoreNotFound || this.#extent.ignoreNotFound;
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
      ({ namespaced }) => namespaced || this.#extent.allNamespaces,
    );
  }
}

export function covers({ types, namespaces }: Territory, type: string, namespace: string | undefined): boolean {
  return (types?.has(type) ?? true) && (!namespace || (namespaces?.includes(namespace) ?? true));
}
