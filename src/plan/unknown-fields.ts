import type { Cluster } from '../cluster/cluster.ts';
import { keepsUnknownFields, readSchemas, type Schemas } from '../cluster/schema.ts';
import { specKey, specPath } from '../model/spec.ts';
import type { LiveHome } from '../sources/live.ts';
import { didYouMean } from '../wording.ts';
import type { Item, Plan } from './plan.ts';

/** Fails the objects that would get a field which their kind does not have, so that a preview tells what a write would. */
export async function withoutUnknownFields(plan: Plan<LiveHome>): Promise<Plan<LiveHome>> {
  const known = new Map<Cluster, Map<string, Schemas>>();
  const items: Item<LiveHome>[] = [];
  for (const item of plan.items) {
    const { ref, changes } = item.outcome;
    const added = changes.filter(({ field, from }) => field === 'spec' && from === null);
    if (item.is !== 'pending' || added.length === 0) {
      items.push(item);
      continue;
    }
    const { cluster } = item.home.objects;
    const versions = known.get(cluster) ?? new Map<string, Schemas>();
    const schemas = versions.get(ref.apiVersion) ?? (await readSchemas(cluster.client, ref.apiVersion));
    known.set(cluster, versions.set(ref.apiVersion, schemas));
    const reason = added.map(({ key }) => lackOf(schemas, ref.kind, specPath(key))).find(Boolean);
    items.push(reason ? { is: 'settled', outcome: { ...item.outcome, result: 'failed', reason } } : item);
  }
  return { ...plan, items };
}

function lackOf({ byKind, resolve }: Schemas, kind: string, path: string[]): string | undefined {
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
  return schema.type && schema.type !== 'string'
    ? `.${specKey(path)} has the type ${schema.type}, not string`
    : undefined;
}

function nameOfType(type: string): string {
  return { array: 'a list', integer: 'a number' }[type] ?? `a ${type}`;
}
