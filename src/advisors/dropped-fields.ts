import type { Cluster } from '../cluster/cluster.ts';
import { keepsUnknownFields, type OpenApiSchema, readOpenApiSchemas } from '../cluster/openapi-schemas.ts';
import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { apiGroupOf, isRecord, type ObjectRef } from '../model/object.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { ClusterWriteTarget } from '../sources/cluster/cluster-target.ts';
import { advisorPerCluster } from './per-cluster.ts';

/** Stands for any item of a list in a path, as in `spec.ports[].name`. */
const LIST_ITEM = '[]';

/**
 * The schemas of built-in API groups are large and never drop a field, so they are not fetched. If a built-in group is
 * missing from this pattern, the only cost is one more request.
 */
const BUILT_IN_GROUPS =
  /^([^.]*|(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

/** Field names, each with the objects that have the field and with the fields below it. */
type FieldTree = Map<string, { objects: ObjectRef[]; children: FieldTree }>;

/**
 * Warns when an object has a field that was removed from its CRD's schema. The server hides such a field when the
 * object is read, and erases it on any write. Only `managedFields` still shows that the field was set.
 */
export function droppedFieldAdvisor(): Advisor<ClusterWriteTarget> {
  return advisorPerCluster(droppedFieldAdvisorFor);
}

function droppedFieldAdvisorFor(cluster: Cluster): Advisor {
  /** The top level of each tree holds kinds, and the levels below it hold their fields. */
  const kindsByApiVersion = new Map<string, FieldTree>();
  return {
    checkObject({ ref, object }) {
      if (BUILT_IN_GROUPS.test(apiGroupOf(object.apiVersion))) return undefined;
      for (const { apiVersion = object.apiVersion, fieldsV1 } of object.metadata.managedFields ?? []) {
        const kinds = kindsByApiVersion.get(apiVersion) ?? new Map();
        kindsByApiVersion.set(apiVersion, kinds);
        // A CRD's schema does not describe `metadata`.
        const { 'f:metadata': _metadata, ...otherFields } = fieldsV1 ?? {};
        addField(kinds, object.kind, otherFields, ref);
      }
      return undefined;
    },
    async checkPlan() {
      const warnings: Diagnostic[] = [];
      for (const [apiVersion, kinds] of kindsByApiVersion) {
        const schemas = await readOpenApiSchemas(cluster.client, apiVersion);
        for (const [kind, { children }] of kinds) {
          for (const { path, objects } of fieldsNotInSchema(children, schemas.byKind.get(kind) ?? {}, '')) {
            for (const ref of objects) warnings.push(warning('crd-dropped-field', { kind, path }, { objects: [ref] }));
          }
        }
      }
      return warnings;
    },
  };
}

/** `managedChildren` is the part of `fieldsV1` that is below the field. */
function addField(tree: FieldTree, name: string, managedChildren: unknown, ref: ObjectRef): void {
  const field = tree.get(name) ?? { objects: [] as ObjectRef[], children: new Map() };
  tree.set(name, field);
  // Several field managers, or several list items, of one object can have the same field.
  if (field.objects.at(-1) !== ref) field.objects.push(ref);
  if (!isRecord(managedChildren)) return;
  for (const [member, below] of Object.entries(managedChildren)) {
    if (member === '.') continue;
    addField(field.children, member.startsWith('f:') ? member.slice('f:'.length) : LIST_ITEM, below, ref);
  }
}

function* fieldsNotInSchema(
  tree: FieldTree,
  schema: OpenApiSchema,
  parentPath: string,
): Generator<{ path: string; objects: ObjectRef[] }> {
  const { properties = {}, additionalProperties, items } = schema;
  for (const [name, { objects, children }] of tree) {
    const path = name === LIST_ITEM || parentPath === '' ? parentPath + name : `${parentPath}.${name}`;
    const propertySchema = Object.hasOwn(properties, name) ? properties[name] : additionalProperties;
    const fieldSchema = name === LIST_ITEM ? items : propertySchema;
    if (typeof fieldSchema === 'object') yield* fieldsNotInSchema(children, fieldSchema, path);
    else if (name !== LIST_ITEM && !keepsUnknownFields(schema)) yield { path, objects };
  }
}
