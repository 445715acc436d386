import type { DiscoveredResources } from '../../cluster/discovery.ts';
import type { FlagName } from '../../flags.ts';
import type { TypeSuggestion } from '../../model/diagnostics/codes/search.ts';
import { type Diagnostic, errorDiagnostic, FatalDiagnostics, warning } from '../../model/diagnostics/diagnostic.ts';
import { type Resource, type ResourceArgument, resourceTypeName } from '../../model/resource.ts';
import { resolveResourceArgument } from '../../select/resources.ts';
import { closestSpelling } from '../../text/wording.ts';
import type { FileLocation } from '../../util/errors.ts';

/** Users often type these flags without `--`, as if they were subcommands. The word is then read as a resource type. */
const FLAGS_MISTAKEN_FOR_SUBCOMMANDS: string[] = [
  'undo',
  'history',
  'inspect',
  'apply-plan',
  'check',
  'help',
  'version',
] satisfies FlagName[];

/** Looks up type names such as `svc` in the discovery data of one cluster, and records the names that it cannot find. */
export class TypeFinder {
  /** One diagnostic for each type name that was not found. It is an error if the type may be in an unavailable API. */
  readonly diagnostics: Diagnostic[] = [];
  /** The type names that this cluster lacks and another cluster must have, each with the error to report if none has. */
  readonly missingRequiredTypes = new Map<string, Diagnostic>();
  readonly discovery: DiscoveredResources;
  readonly #isOnlyCluster: boolean;
  readonly #cache = new Map<string, Resource[]>();

  constructor(discovery: DiscoveredResources, isOnlyCluster: boolean) {
    this.discovery = discovery;
    this.#isOnlyCluster = isOnlyCluster;
  }

  hasType(type: string): boolean {
    return resolveResourceArgument({ type }, this.discovery.resources).length > 0;
  }

  /** True if `find` resolved the type name to this resource type alone. A category such as `all` gives false. */
  isNameOf(type: string, resource: Resource): boolean {
    const found = this.#cache.get(cacheKey(type, true)) ?? this.#cache.get(cacheKey(type, false));
    return found?.length === 1 && found[0] === resource;
  }

  /** Returns the resource types for a type name or a category. In a single-cluster run, an unknown name can end the run. */
  find(target: ResourceArgument & { location?: FileLocation }, mayBeMissing: boolean): Resource[] {
    const key = cacheKey(target.type, target.name !== undefined);
    const found = this.#cache.get(key) ?? resolveResourceArgument(target, this.discovery.resources);
    this.#cache.set(key, found);
    if (found.length === 0) this.#recordMissingType(target.type, target.location, mayBeMissing);
    return found;
  }

  #recordMissingType(type: string, location: FileLocation | undefined, mayBeMissing: boolean): void {
    const affected = { locations: location ? [location] : [] };
    const suggestion = this.#suggestionFor(type);
    const unavailableApis = this.discovery.unavailableApis.map((api) => ({
      apiVersion: api.apiVersion,
      cause: api.cause,
    }));
    const error = errorDiagnostic('unknown-type', { type, suggestion, unavailableApis }, affected);
    // The type may belong to an API whose discovery failed. In that case --ignore-not-found must not hide the error.
    const mayExist = unavailableApis.length > 0;
    if (this.#isOnlyCluster && (!mayBeMissing || mayExist)) throw new FatalDiagnostics([error]);
    if (!mayBeMissing) this.missingRequiredTypes.set(type, error);
    // A required type only causes a warning if another cluster has it. Its spelling is then right and needs no suggestion.
    const details = { type, suggestion: mayBeMissing ? suggestion : undefined };
    this.diagnostics.push(mayExist ? error : warning('type-skipped', details, affected));
  }

  #suggestionFor(type: string): TypeSuggestion | undefined {
    if (FLAGS_MISTAKEN_FOR_SUBCOMMANDS.includes(type)) return { flag: type };
    const knownNames = this.discovery.resources.flatMap((resource) => [
      resource.plural,
      resource.singular,
      resourceTypeName(resource),
      ...resource.shortNames,
    ]);
    const similarName = closestSpelling(type, knownNames);
    return similarName === undefined ? undefined : { type: similarName };
  }
}

function cacheKey(type: string, hasObjectName: boolean): string {
  return `${type} ${hasObjectName}`;
}
