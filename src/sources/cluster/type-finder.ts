import type { Discovery } from '../../cluster/discovery.ts';
import type { FlagName } from '../../flags.ts';
import { type Resource, type ResourceArgument, resourceName } from '../../model/resource.ts';
import { type FileLocation, placed } from '../../rules/rule.ts';
import { resolveTarget } from '../../select/resources.ts';
import { didYouMean } from '../../text/wording.ts';
import { type Notice, RunError } from '../../util/errors.ts';

/** The flags that get typed as subcommands. */
const VERBS: string[] = ['undo', 'history', 'inspect', 'apply-plan', 'check', 'help', 'version'] satisfies FlagName[];

/** Finds what the types of a command and its rules mean in one cluster, and keeps track of those that it lacks. */
export class TypeFinder {
  /** The types that do not exist here, where that is no failure of this cluster. */
  readonly notes: Notice[] = [];
  /** The types that may exist here, in a group that cannot be asked. */
  readonly doubts: Notice[] = [];
  /** The types that some other cluster has to have, each with the refusal if none does. */
  readonly lacking = new Map<string, Notice>();
  readonly discovery: Discovery;
  readonly #isOnlyCluster: boolean;
  readonly #resolved = new Map<string, Resource[]>();

  constructor(discovery: Discovery, isOnlyCluster: boolean) {
    this.discovery = discovery;
    this.#isOnlyCluster = isOnlyCluster;
  }

  has(type: string): boolean {
    return resolveTarget({ type }, this.discovery.resources).length > 0;
  }

  /** Whether a word means this type itself, and not a category that holds it. */
  names(type: string, resource: Resource): boolean {
    const found = this.#resolved.get(`${type} true`) ?? this.#resolved.get(`${type} false`);
    return found?.length === 1 && found[0] === resource;
  }

  find(target: ResourceArgument & { location?: FileLocation }, mayBeMissing: boolean): Resource[] {
    const { resources, broken } = this.discovery;
    const key = `${target.type} ${target.name !== undefined}`;
    const found = this.#resolved.get(key) ?? resolveTarget(target, resources);
    this.#resolved.set(key, found);
    if (found.length > 0) return found;

    const message = placed(target.location, `the server has no type "${target.type}"`);
    const names = resources.flatMap((one) => [one.plural, one.singular, resourceName(one), ...one.shortNames]);
    const guess = VERBS.includes(target.type) ? `Did you mean --${target.type}?` : didYouMean(target.type, names);
    const refusal = new RunError(
      message,
      guess ?? 'List the types with: kubectl api-resources',
      ...broken.map(({ apiVersion, reason }) => `It may belong to ${apiVersion}, whose types are unknown: ${reason}`),
    );
    // While a group cannot be asked, a type is not known to be missing.
    if (this.#isOnlyCluster && (!mayBeMissing || broken.length > 0)) throw refusal;
    if (!mayBeMissing) this.lacking.set(target.type, refusal);
    if (broken.length > 0) this.doubts.push(refusal);
    else this.notes.push({ message, hints: guess && mayBeMissing ? [guess] : [] });
    return [];
  }
}
