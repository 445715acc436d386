import type { Cluster } from '../cluster/cluster.ts';
import {
  type ApiVersionSchemas,
  keepsUnknownFields,
  type OpenApiSchema,
  readOpenApiSchemas,
} from '../cluster/openapi-schemas.ts';
import type { Change } from '../model/change.ts';
import type { SchemaProblem } from '../model/diagnostics/codes/run.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { isRecord } from '../model/object.ts';
import { describeServerChangePath } from '../model/server-changes.ts';
import { specPath } from '../model/spec.ts';
import { fromKeyValue, jsonTypeOf } from '../model/typed-value.ts';
import type { ValuePath } from '../model/value-path.ts';
import { compileRegexTest } from '../select/regex.ts';
import type { ClusterWriteTarget } from '../sources/cluster/cluster-target.ts';
import { closestSpelling } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import type { Plan, PlanItem } from './plan.ts';

/**
 * Fails each object that would get a field which its kind does not have, or a value of the wrong type.
 * The server would refuse that patch, and the preview should say so.
 */
export async function checkSpecAgainstSchemas(plan: Plan<ClusterWriteTarget>): Promise<Plan<ClusterWriteTarget>> {
  const schemasByCluster = new Map<Cluster, Map<string, ApiVersionSchemas>>();
  const items: PlanItem<ClusterWriteTarget>[] = [];
  for (const item of plan.items) {
    const { ref, changes } = item.preview;
    const toCheck = changes.filter(needsCheck);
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

/** A string that replaces a string matches the schema, unless the field also takes numbers. */
function needsCheck({ field, from, to }: Change): boolean {
  return field === 'spec' && (typeof from !== 'string' || typeof to !== 'string' || isIntegerText(to));
}

function schemaProblem(schemas: ApiVersionSchemas, kind: string, { key, to }: Change): Reason | undefined {
  const names = specPath(key);
  const value = names.reduceRight((inner, name) => ({ [name]: inner }), fromKeyValue(to));
  const mismatch = (path: ValuePath, problem: SchemaProblem) =>
    reason('schema-mismatch', { kind, path: describeServerChangePath(path), ...problem });

  function check(value: unknown, schema: OpenApiSchema, path: ValuePath): Reason | undefined {
    const problem = typeProblem(value, schema, path.length < names.length);
    if (problem) return mismatch(path, problem);
    if (Array.isArray(value)) {
      const itemSchema = schemas.resolve(schema.items ?? {});
      return value.map((item, index) => check(item, itemSchema, [...path, index])).find(Boolean);
    }
    const members = isRecord(value) ? Object.entries(value) : [];
    return members.map(([name, member]) => checkMember(member, name, schema, [...path, name])).find(Boolean);
  }

  function checkMember(value: unknown, name: string, parent: OpenApiSchema, path: ValuePath): Reason | undefined {
    const { properties = {}, additionalProperties, required = [] } = parent;
    const declared = Object.hasOwn(properties, name) ? properties[name] : additionalProperties;
    if (typeof declared !== 'object') {
      if (keepsUnknownFields(parent) || !parent.properties) return undefined;
      return mismatch(path, { problem: 'no such field', closestField: closestSpelling(name, Object.keys(properties)) });
    }
    if (value !== null) return check(value, schemas.resolve(declared), path);
    return required.includes(name) && !declared.default ? mismatch(path, { problem: 'required' }) : undefined;
  }

  return check(value, schemas.byKind.get(kind) ?? {}, []);
}

/** `isParent` is true for a map on the way to the field. */
function typeProblem(value: unknown, schema: OpenApiSchema, isParent: boolean): SchemaProblem | undefined {
  const { type, format } = schema;
  if (isParent) return type && type !== 'object' ? { problem: 'not a map', type } : undefined;
  if (typeof value === 'string') {
    if (isIntegerText(value) && schemaRejectsNumericString(schema, value)) return { problem: 'digits not allowed' };
    return type && type !== 'string' ? { problem: 'not a string', type } : undefined;
  }
  const actual = jsonTypeOf(value);
  const isIntOrString = schema['x-kubernetes-int-or-string'] || format === 'int-or-string';
  const described = typeof value === 'object' ? `a ${actual}` : String(value);
  if (isIntOrString || type === 'integer') {
    const bits = format === 'int32' ? 32 : 64;
    const isInteger = typeof value === 'bigint' || Number.isInteger(value);
    if (isInteger && BigInt.asIntN(bits, BigInt(value as number)) === BigInt(value as number)) return undefined;
    return { problem: 'wrong type', type: isInteger ? `int${bits}` : (type ?? 'integer or string'), value: described };
  }
  const openApiType = actual === 'list' ? 'array' : actual === 'map' ? 'object' : actual;
  return type && type !== openApiType ? { problem: 'wrong type', type, value: described } : undefined;
}

function isIntegerText(value: string): boolean {
  return /^[-+]?\d{1,19}$/.test(value);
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
