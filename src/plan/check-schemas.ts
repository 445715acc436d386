import type { Cluster } from '../cluster/cluster.ts';
import {
  type ApiVersionSchemas,
  keepsUnknownFields,
  type OpenApiSchema,
  readOpenApiSchemas,
} from '../cluster/openapi-schemas.ts';
import type { Change } from '../model/change.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { specKey, specPath } from '../model/spec.ts';
import { compileRegexTest } from '../select/regex.ts';
import type { ClusterWriteTarget } from '../sources/cluster/cluster-target.ts';
import { closestSpelling } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import type { Plan, PlanItem } from './plan.ts';

/**
 * Fails each object that would get a field which its kind does not have, or a string where its kind takes a number.
 * The server would refuse that patch, and the preview should say so.
 */
export async function checkSpecAgainstSchemas(plan: Plan<ClusterWriteTarget>): Promise<Plan<ClusterWriteTarget>> {
  const schemasByCluster = new Map<Cluster, Map<string, ApiVersionSchemas>>();
  const items: PlanItem<ClusterWriteTarget>[] = [];
  for (const item of plan.items) {
    const { ref, changes } = item.preview;
    const toCheck = changes.filter(({ field, from, to }) => field === 'spec' && (from === null || isIntegerText(to)));
    if (item.is !== 'pending' || toCheck.length === 0) {
      items.push(item);
      continue;
    }
    const { cluster } = item.writeTarget.resourceClient;
    const byApiVersion = schemasByCluster.get(cluster) ?? new Map<string, ApiVersionSchemas>();
    const schemas = byApiVersion.get(ref.apiVersion) ?? (await readOpenApiSchemas(cluster.client, ref.apiVersion));
    schemasByCluster.set(cluster, byApiVersion.set(ref.apiVersion, schemas));
    const problem = toCheck.map((change) => schemaProblem(schemas, ref.kind, change)).find(Boolean);
    items.push(problem ? { is: 'final', preview: { ...item.preview, result: 'failed', reason: problem } } : item);
  }
  return { ...plan, items };
}

function schemaProblem({ byKind, resolve }: ApiVersionSchemas, kind: string, { key, to }: Change): Reason | undefined {
  const names = specPath(key);
  const pathTo = (depth: number) => `.${specKey(names.slice(0, depth))}`;
  let schema = byKind.get(kind) ?? {};
  for (const [depth, name] of names.entries()) {
    const { type = 'object', properties = {}, additionalProperties } = schema;
    if (type !== 'object') return reason('schema-mismatch', { problem: 'not a map', kind, path: pathTo(depth), type });
    const declared = Object.hasOwn(properties, name) ? properties[name] : additionalProperties;
    if (typeof declared === 'object') schema = resolve(declared);
    else if (keepsUnknownFields(schema) || !schema.properties) return undefined;
    else {
      const closestField = closestSpelling(name, Object.keys(properties));
      return reason('schema-mismatch', { problem: 'no such field', kind, path: pathTo(depth + 1), closestField });
    }
  }
  const path = pathTo(names.length);
  if (isIntegerText(to) && schemaRejectsNumericString(schema, to))
    return reason('schema-mismatch', { problem: 'digits not allowed', kind, path });
  const { type = 'string' } = schema;
  return type === 'string' ? undefined : reason('schema-mismatch', { problem: 'not a string', kind, path, type });
}

function isIntegerText(value: string | null): value is string {
  return value !== null && /^[-+]?\d{1,19}$/.test(value);
}

/** An int-or-string field of a custom resource accepts any string, unless its schema has a pattern. */
function schemaRejectsNumericString(schema: OpenApiSchema, digits: string): boolean {
  if (!schema['x-kubernetes-int-or-string'] || !schema.pattern) return false;
  try {
    return !compileRegexTest(schema.pattern, '', 'a pattern')(digits);
  } catch (error) {
    // JavaScript cannot read every Go pattern. The server checks such a pattern when the patch is sent.
    if (error instanceof UsageError) return false;
    throw error;
  }
}
