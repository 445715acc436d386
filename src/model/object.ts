export type StringMap = Record<string, string>;

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  [field: string]: unknown;
  [ENCLOSING_OBJECT]?: KubeObject | null;
}

export interface Metadata {
  name: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  annotations?: StringMap;
  labels?: StringMap;
  ownerReferences?: { apiVersion: string; kind: string; name: string; uid: string; controller?: boolean }[];
  managedFields?: ManagedFields[];
}

export interface ManagedFields {
  manager?: string;
  operation?: string;
  subresource?: string;
  apiVersion?: string;
  fieldsType?: string;
  fieldsV1?: Record<string, unknown>;
}

/** What identifies an object in output, plans and journals. */
export interface ObjectRef {
  /** Its cluster, in a run that names its contexts. */
  context?: string;
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
  uid?: string;
  file?: string;
  line?: number;
  /** Where a nested map is in its document. Outside any object, its type and name are empty. */
  path?: string;
}

/** On the stand-in for a nested annotation map: the object around the map, or `null` if there is none. */
export const ENCLOSING_OBJECT = Symbol('enclosing');

/** What a filter or a template reads. */
export function enclosingObject(object: KubeObject): KubeObject | null {
  return object[ENCLOSING_OBJECT] === undefined ? object : object[ENCLOSING_OBJECT];
}

export function refOf({ apiVersion, kind, metadata }: KubeObject, context?: string): ObjectRef {
  return {
    context,
    apiVersion,
    kind,
    namespace: metadata.namespace || undefined,
    name: metadata.name,
    uid: metadata.uid,
  };
}

/** A uid alone will not do: on OpenShift, the tags of an image stream all have the stream's. */
export function identityOf({ context = '', uid, namespace = '', name }: Partial<ObjectRef>): string {
  return `${uid}/${namespace}/${name}/${context}`;
}

export function apiGroupOf(apiVersion: string): string {
  return apiVersion.includes('/') ? apiVersion.slice(0, apiVersion.indexOf('/')) : '';
}

/** `service` or `deployment.apps`, as kubectl prints a type. */
export function typeName({ apiVersion, kind }: { apiVersion: string; kind: string }): string {
  const group = apiGroupOf(apiVersion);
  return group ? `${kind.toLowerCase()}.${group}` : kind.toLowerCase();
}

export function shortName(ref: ObjectRef): string {
  return ref.kind ? `${typeName(ref)}/${ref.name}` : (fileAndLine(ref) ?? '');
}

/** The name with whatever else is needed to find the object. */
export function fullName(ref: ObjectRef, withNamespace = true): string {
  const places = [
    ref.context && `context ${ref.context}`,
    withNamespace && ref.namespace && `namespace ${ref.namespace}`,
    ref.kind && fileAndLine(ref),
    ref.path,
  ].filter(Boolean);
  return places.length > 0 ? `${shortName(ref)} (${places.join(', ')})` : shortName(ref);
}

export function nounFor(ref: ObjectRef | undefined): string {
  return ref?.path ? 'map' : 'object';
}

export function fileAndLine({ file, line }: ObjectRef): string | undefined {
  return line === undefined ? file : `${file}:${line}`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Follows own properties only: `constructor` is a valid key. */
export function getPath(value: unknown, path: readonly string[]): unknown {
  let current = value;
  for (const key of path) {
    if (!isRecord(current) || !Object.hasOwn(current, key)) return undefined;
    current = current[key];
  }
  return current;
}

export function valueOfKey(strings: StringMap, key: string): string | null {
  return Object.hasOwn(strings, key) ? (strings[key] ?? null) : null;
}
