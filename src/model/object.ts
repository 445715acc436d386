export type StringMap = Record<string, string>;

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  [field: string]: unknown;
  /** Set only on the placeholder object that represents a nested annotation map. */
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
  /** The kubeconfig context of the object. Set only in a run that names its contexts. */
  context?: string;
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
  uid?: string;
  /** With `-k` or `--build`: the name of the build that printed the object. `file` and `line` are then its source. */
  build?: string;
  file?: string;
  line?: number;
  /** For `--nested`: the map's path in its document or its live object. If the map is in no object, the type and name are empty. */
  path?: string;
}

/**
 * With `--nested`, rules see each annotation map as a placeholder object. This property of the placeholder holds the
 * real object that contains the map, or `null` if the map is not inside a Kubernetes object.
 */
export const ENCLOSING_OBJECT = Symbol('enclosing');

/** The object that `--where` and templates read: the object itself, or the one that contains a nested map. */
export function enclosingObject(object: KubeObject): KubeObject | null {
  return object[ENCLOSING_OBJECT] === undefined ? object : object[ENCLOSING_OBJECT];
}

export function toObjectRef({ apiVersion, kind, metadata }: KubeObject, context?: string): ObjectRef {
  return {
    context,
    apiVersion,
    kind,
    namespace: metadata.namespace || undefined,
    name: metadata.name,
    uid: metadata.uid,
  };
}

/** A string that identifies a live object. The uid is not enough: on OpenShift, all tags of an image stream share one. */
export function liveObjectId({ context = '', uid, namespace = '', name }: Partial<ObjectRef>): string {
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

/** For example `service/web`. A nested map that is in no object is named by its file and line. */
export function typeAndName(ref: ObjectRef): string {
  return ref.kind ? `${typeName(ref)}/${ref.name}` : (fileAndLine(ref) ?? '');
}

/** The short name with what a user needs to find the object, as in `service/web (context prod, namespace shop)`. */
export function typeAndNameWithLocation(ref: ObjectRef, withNamespace = true): string {
  const qualifiers = [
    ref.context && `context ${ref.context}`,
    withNamespace && ref.namespace && `namespace ${ref.namespace}`,
    ref.build && `build ${ref.build}`,
    ref.kind && fileAndLine(ref),
    ref.path,
  ].filter(Boolean);
  return qualifiers.length > 0 ? `${typeAndName(ref)} (${qualifiers.join(', ')})` : typeAndName(ref);
}

/** What messages call a match: a `map` with `--nested`, and otherwise an `object`. */
export function nounForMatch(ref: ObjectRef | undefined): string {
  return ref?.path ? 'map' : 'object';
}

/** Whether the rules evaluated the text of a file. Otherwise they evaluated a whole object, which is live or built. */
export function isEvaluatedInFile({ file, build }: ObjectRef): boolean {
  return file !== undefined && build === undefined;
}

export function fileAndLine({ file, line }: ObjectRef): string | undefined {
  return line === undefined ? file : `${file}:${line}`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value at a path. A number is a position in a list. Inherited properties are ignored, because `constructor` is a valid annotation key. */
export function getFieldByPath(value: unknown, path: readonly (string | number)[]): unknown {
  let current = value;
  for (const key of path) {
    const isContainer = typeof key === 'number' ? Array.isArray(current) : isRecord(current);
    if (!isContainer || !Object.hasOwn(current as object, key)) return undefined;
    current = (current as Record<string | number, unknown>)[key];
  }
  return current;
}

export function valueOfKey(strings: StringMap, key: string): string | null {
  return Object.hasOwn(strings, key) ? (strings[key] ?? null) : null;
}
