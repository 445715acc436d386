import { isPlaceholder } from './annotation-maps/placeholder.ts';
import { getFieldByPath, isRecord, type KubeObject, type ObjectRef } from './object.ts';
import type { KeyValue } from './typed-value.ts';

export const REDACTED = '<redacted>';

/** Annotations in which deployment tools and operators keep a copy of a Secret's data. */
const KEYS_WITH_SECRET_DATA = new Set([
  'banzaicloud.com/last-applied',
  'kapp.k14s.io/original',
  'kapp.k14s.io/original-diff',
  'kapp.k14s.io/original-diff-full',
  'objectset.rio.cattle.io/applied',
  'openshift.io/token-secret.value',
]);

/** kubectl and Kopf keep a copy of the whole object under these names. Other tools use them with other prefixes. */
const LAST_CONFIGURATION_KEY = /\/last-(applied|handled)-configuration$/;

const DATA_FIELDS = new Set(['data', 'stringData']);

/** Together, these find a Secret with data in a string of YAML or JSON, such as an inline patch or Helm values. */
const SECRET_KIND_IN_TEXT = /\bkind[\\"']*:\s*[\\"']*Secret\b/;
const SECRET_DATA_IN_TEXT = /\b(data|stringData|last-(applied|handled)-configuration)[\\"']*:/;

export function isSecret({ apiVersion, kind }: { apiVersion: string; kind: string }): boolean {
  return kind === 'Secret' && apiVersion === 'v1';
}

/**
 * Whether an annotation may contain a copy of a Secret's data. That Secret is the object itself, or one that the object
 * wraps, as an OpenShift Template does. With a reference in place of the object, pass the annotation's value too.
 */
export function holdsSecretData(owner: KubeObject | ObjectRef, key: string | undefined, value?: KeyValue): boolean {
  if (key === undefined || !holdsCopyOfObject(key)) return false;
  if (isSecret(owner)) return true;
  if (!('metadata' in owner)) {
    const isNested = owner.path !== undefined && (owner.path !== '.metadata.annotations' || !owner.kind);
    return mayCopySecret(value, isNested);
  }
  return mayCopySecret(value ?? getFieldByPath(owner.metadata.annotations, [key]), isPlaceholder(owner));
}

/** Replaces the data of each Secret in the object, and each copy of that data, with `<redacted>`. */
export function withSecretDataRedacted(object: KubeObject): KubeObject {
  const { annotations, ...metadata } = object.metadata;
  const redacted = redactSecrets({ ...object, metadata }) as KubeObject;
  if (!annotations) return redacted;
  const ownAnnotations = mapValues(annotations, (value, key) => (holdsSecretData(object, key) ? REDACTED : value));
  return { ...redacted, metadata: { ...object.metadata, ...redacted.metadata, annotations: ownAnnotations } };
}

function holdsCopyOfObject(key: string): boolean {
  return KEYS_WITH_SECRET_DATA.has(key) || LAST_CONFIGURATION_KEY.test(key);
}

/** Nothing may say what kind of object a nested map belongs to. So its copy is hidden unless it names another kind. */
function mayCopySecret(copy: unknown, isNested: boolean): boolean {
  if (typeof copy !== 'string') return false;
  const copied = parseJsonIfValid(copy);
  if (!isRecord(copied) || typeof copied.kind !== 'string')
    return isNested || copy === REDACTED || hasSecretInText(copy);
  return copied.kind === 'Secret' || redactSecrets(copied) !== copied;
}

/** Returns the same value if there is nothing to redact in it. */
function redactSecrets(value: unknown, isItemOfSecretList = false): unknown {
  if (typeof value === 'string') return hasSecretInText(value) ? REDACTED : value;
  if (Array.isArray(value)) return mapValues(value, (item) => redactSecrets(item, isItemOfSecretList));
  if (!isRecord(value)) return value;
  // A patch may leave out the apiVersion, and the items of a SecretList have no kind.
  const isSecretObject = isItemOfSecretList || (value.kind === 'Secret' && (value.apiVersion ?? 'v1') === 'v1');
  const patchesSecret = getFieldByPath(value, ['target', 'kind']) === 'Secret';
  return mapValues(value, (child, key) => {
    // An invalid manifest may have a string or a list as its data.
    if (isSecretObject && DATA_FIELDS.has(key))
      return isRecord(child) ? mapValues(child, () => REDACTED) : child && REDACTED;
    if (patchesSecret && key === 'patch') return REDACTED;
    if (holdsCopyOfObject(key)) return mayCopySecret(child, true) ? REDACTED : child;
    return redactSecrets(child, key === 'items' && value.kind === 'SecretList');
  });
}

function hasSecretInText(text: string): boolean {
  return SECRET_KIND_IN_TEXT.test(text) && SECRET_DATA_IN_TEXT.test(text);
}

function parseJsonIfValid(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Maps the values of a map or a list. It makes a copy only if a value changes. */
function mapValues<Values extends object>(values: Values, map: (value: unknown, key: string) => unknown): Values {
  const mapped = Object.entries(values).map(([key, value]) => [key, map(value, key), value] as const);
  if (mapped.every(([, after, before]) => Object.is(after, before))) return values;
  return (Array.isArray(values) ? mapped.map(([, value]) => value) : Object.fromEntries(mapped)) as Values;
}
