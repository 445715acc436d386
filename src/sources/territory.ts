import type { Discovery } from '../cluster/discovery.ts';
import { type Notice, RunError } from '../errors.ts';
import { groupBy } from '../group-by.ts';
import { type Resource, resourceName, type Target } from '../model/resource.ts';
import type { Reach } from '../rules/compiled.ts';
import { type Place, placed } from '../rules/rule.ts';
import { editableKinds, resolveTarget } from '../select/resources.ts';
import { didYouMean } from '../wording.ts';
import type { Extent } from './source.ts';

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
  /** The types that do not exist, where that is no failure. */
  readonly notes: Notice[] = [];
  readonly #byReach = new Map<Reach, Territory>();
  readonly #resolved = new Map<string, Resource[]>();
  readonly #extent: Extent;
  readonly #discovery: Discovery;

  /** `namespace` is where a rule looks that does not say. */
  constructor(extent: Extent, reaches: Reach[], discovery: Discovery, home: { context?: string; namespace?: string }) {
    this.#extent = extent;
    this.#discovery = discovery;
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
      this.#resolve(target, ignoreNotFound).map((resource) => ({ resource, name: target.name })),
    );
  }

  #ofRule({ types, allKinds, namespaces, ignoreNotFound }: Reach, ofCommand?: Wanted[]): Wanted[] | undefined {
    const mayBeMissing = ignoreNotFound || this.#extent.ignoreNotFound;
    const lists = types.map((list) => list.flatMap((word) => this.#resolve(word, mayBeMissing)));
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
    return editableKinds(this.#discovery.resources).filter(
      ({ namespaced }) => namespaced || this.#extent.allNamespaces,
    );
  }

  #resolve(target: Target & { place?: Place }, mayBeMissing: boolean): Resource[] {
    const { resources, broken } = this.#discovery;
    const key = `${target.type} ${target.name !== undefined}`;
    const found = this.#resolved.get(key) ?? resolveTarget(target, resources);
    this.#resolved.set(key, found);
    if (found.length > 0) return found;

    const message = placed(target.place, `the server has no type "${target.type}"`);
    const names = resources.flatMap((one) => [one.plural, one.singular, resourceName(one), ...one.shortNames]);
    const guess = didYouMean(target.type, names);
    // While a group cannot be asked, a type is not known to be missing.
    if (!mayBeMissing || broken.length > 0) {
      throw new RunError(
        message,
        guess ?? 'List the types with: kubectl api-resources',
        ...broken.map(({ apiVersion, reason }) => `It may belong to ${apiVersion}, whose types are unknown: ${reason}`),
      );
    }
    this.notes.push({ message, hints: guess ? [guess] : [] });
    return [];
  }
}

export function covers({ types, namespaces }: Territory, type: string, namespace: string | undefined): boolean {
  return (types?.has(type) ?? true) && (!namespace || (namespaces?.includes(namespace) ?? true));
}
