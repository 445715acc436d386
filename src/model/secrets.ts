import { isRecord, type KubeObject } from './object.ts';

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

export function isSecret({ apiVersion, kind }: { apiVersion: string; kind: string }): boolean {
  return kind === 'Secret' && apiVersion === 'v1';
}

/** Whether the object is a Secret, and this annotation is known to contain a copy of its data. */
export function holdsSecretData(object: { apiVersion: string; kind: string }, key: string | undefined): boolean {
  if (!isSecret(object) || key === undefined) return false;
  return KEYS_WITH_SECRET_DATA.has(key) || LAST_CONFIGURATION_KEY.test(key);
}

/** Replaces each value of a Secret's data, and each annotation that copies the data, with `<redacted>`. */
export function withSecretDataRedacted(object: KubeObject): KubeObject {
  if (!isSecret(object)) return object;
  const annotations = redactValues(object.metadata.annotations, (key) => holdsSecretData(object, key));
  const dataFields = ['data', 'stringData']
    .filter((field) => field in object)
    .map((field) => [field, redactValues(object[field], () => true)]);
  return {
    ...object,
    ...Object.fromEntries(dataFields),
    metadata: { ...object.metadata, ...(annotations ? { annotations } : {}) },
  };
}

function redactValues(map: unknown, shouldRedact: (key: string) => boolean): unknown {
  // An invalid manifest may have a string or a list here, which could contain secret data too.
  if (!isRecord(map)) return map && REDACTED;
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, shouldRedact(key) ? REDACTED : value]));
}
