import type { Cluster } from '../cluster/cluster.ts';
import { keepsUnknownFields, type OpenApiSchema, readSchemas, type Schemas } from '../cluster/schema.ts';
import type { Change } from '../model/change.ts';
import { specKey, specPath } from '../model/spec.ts';
import { compileTest } from '../select/regex.ts';
import type { ClusterTarget } from '../sources/cluster/cluster-target.ts';
import { didYouMean } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import type { Plan, PlanItem } from './plan.ts';

/**
 * Fails the objects that would get a field which their kind does not have, or a string where it takes a number, so that
 * a preview tells what a write would.
 */
export async function checkSpecAgainstSchemas(plan: Plan<ClusterTarget>): Promise<Plan<ClusterTarget>> {
  const known = new Map<Cluster, Map<string, Schemas>>();
  const items: PlanItem<ClusterTarget>[] = [];
  for (const item of plan.items) {
    const { ref, changes } = item.outcome;
    const doubtful = changes.filter(({ field, from, to }) => field === 'spec' && (from === null || spellsInteger(to)));
    if (item.is !== 'pending' || doubtful.length === 0) {
      items.push(item);
      continue;
    }
    const { cluster } = item.writeTarget.objects;
    const versions = known.get(cluster) ?? new Map<string, Schemas>();
    const schemas = versions.get(ref.apiVersion) ?? (await readSchemas(cluster.client, ref.apiVersion));
    known.set(cluster, versions.set(ref.apiVersion, schemas));
    const reason = doubtful.map((change) => schemaProblem(schemas, ref.kind, change)).find(Boolean);
    items.push(reason ? { is: 'settled', outcome: { ...item.outcome, result: 'failed', reason } } : item);
  }
  return { ...plan, items };
}

function schemaProblem({ byKind, resolve }: Schemas, kind: string, { key, to }: Change): string | undefined {
  const path = specPath(key);
  let schema = byKind.get(kind) ?? {};
  for (const [depth, name] of path.entries()) {
    const { type = 'object', properties = {}, additionalProperties } = schema;
    if (type !== 'object') return `.${specKey(path.slice(0, depth))} is ${nameOfType(type)}, not a map`;
    const declared = Object.hasOwn(properties, name) ? properties[name] : additionalProperties;
    if (typeof declared === 'object') schema = resolve(declared);
    else if (keepsUnknownFields(schema) || !schema.properties) return undefined;
    else {
      const guess = didYouMean(name, Object.keys(properties));
      return `the kind ${kind} has no field .${specKey(path.slice(0, depth + 1))}${guess ? `. ${guess}` : ''}`;
    }
  }
  if (spellsInteger(to) && refusesAsString(schema, to)) {
    return `.${specKey(path)} would be a string of digits, which the schema of ${kind} does not allow; to set a number, use kubectl patch`;
  }
  return schema.type && schema.type !== 'string'
    ? `.${specKey(path)} has the type ${schema.type}, not string`
    : undefined;
}

function spellsInteger(value: string | null): value is string {
  return value !== null && /^[-+]?\d{1,19}$/.test(value);
}

/** A custom resource's int-or-string field takes any string, unless it has a pattern. A quantity's pattern allows digits. */
function refusesAsString(schema: OpenApiSchema, digits: string): boolean {
  if (!schema['x-kubernetes-int-or-string'] || !schema.pattern) return false;
  try {
    return !compileTest(schema.pattern, '', 'a pattern')(digits);
  } catch (error) {
    // A pattern that only Go can read is left to the server.
    if (error instanceof UsageError) return false;
    throw error;
  }
}

function nameOfType(type: string): string {
  return { array: 'a list', integer: 'a number' }[type] ?? `a ${type}`;
}
