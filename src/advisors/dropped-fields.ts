import type { Client } from '../cluster/client.ts';
import { keepsUnknownFields, type OpenApiSchema, readSchemas } from '../cluster/schema.ts';
import { apiGroupOf, isRecord, type KubeObject, type ObjectRef, refOf } from '../model/object.ts';
import type { Tally } from '../model/tally.ts';

const ITEM = '[]';

/** Only to save fetching large schemas: a built-in group that is missing here is checked, and passes. */
const BUILT_IN =
  /^([^.]*|(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

/** The fields that objects of one kind were given, as a tree with counts. */
interface Usage {
  count: number;
  example: ObjectRef;
  children: Map<string, Usage>;
}

/**
 * Finds fields that a CRD's schema has dropped. The server hides them on reading and erases them on any write, so
 * their only trace is in `managedFields`.
 */
export class DroppedFields {
  /** By API version, then by kind. */
  readonly #usage = new Map<string, Map<string, Usage>>();

  see(object: KubeObject): void {
    if (BUILT_IN.test(apiGroupOf(object.apiVersion))) return;
    const ref = refOf(object);
    const counted = new Set<Usage>();
    const record = (usages: Map<string, Usage>, name: string, fields: unknown): void => {
      const usage = usages.get(name) ?? { count: 0, example: ref, children: new Map() };
      usages.set(name, usage);
      if (!counted.has(usage)) usage.count++;
      counted.add(usage);
      for (const [member, below] of Object.entries(isRecord(fields) ? fields : {})) {
        if (member !== '.') record(usage.children, member.startsWith('f:') ? member.slice(2) : ITEM, below);
      }
    };

    for (const { apiVersion = object.apiVersion, fieldsV1 } of object.metadata.managedFields ?? []) {
      const kinds = this.#usage.get(apiVersion) ?? new Map();
      this.#usage.set(apiVersion, kinds);
      record(kinds, object.kind, fieldsV1);
    }
  }

  async check(client: Client, tally: Tally): Promise<void> {
    for (const [apiVersion, kinds] of this.#usage) {
      const schemas = await readSchemas(client, apiVersion);
      for (const [kind, usage] of kinds) {
        for (const [path, { example, count }] of dropped(usage, schemas.byKind.get(kind) ?? {}, '')) {
          const message = `the schema of ${kind} no longer has ${path}; if that field is still stored, any patch erases it`;
          tally.add(
            example,
            { message, hints: ['To keep its value, put the field back in the CRD before you edit.'] },
            '',
            count,
          );
        }
      }
    }
  }
}

function* dropped(usage: Usage, schema: OpenApiSchema, path: string): Generator<[string, Usage]> {
  const { properties = {}, additionalProperties, items } = schema;
  const keepsUnknown = keepsUnknownFields(schema);
  for (const [name, child] of usage.children) {
    if (path === '' && name === 'metadata') continue;
    const childPath = name === ITEM || path === '' ? path + name : `${path}.${name}`;
    const declared = Object.hasOwn(properties, name) ? properties[name] : additionalProperties;
    const childSchema = name === ITEM ? items : declared;
    if (typeof childSchema === 'object') yield* dropped(child, childSchema, childPath);
    else if (!keepsUnknown && name !== ITEM) yield [childPath, child];
  }
}
