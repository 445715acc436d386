import { isRecord, type KubeObject } from './object.ts';

export const REDACTED = '<redacted>';

/** Annotations in which deployers and operators keep a copy of a Secret's data. */
const copiesOfData = new Set([
  'banzaicloud.com/last-applied',
  'kapp.k14s.io/original',
  'kapp.k14s.io/original-diff',
  'kapp.k14s.io/original-diff-full',
  'objectset.rio.cattle.io/applied',
  'openshift.io/token-secret.value',
]);

/** kubectl's and Kopf's names for such a copy, which other tools use under a prefix of their own. */
const COPY_NAME = /\/last-(applied|handled)-configuration$/;

export function isSecret({ apiVersion, kind }: { apiVersion: string; kind: string }): boolean {
  return kind === 'Secret' && apiVersion === 'v1';
}

export function holdsSecretData(object: { apiVersion: string; kind: string }, key: string | undefined): boolean {
  if (!isSecret(object) || key === undefined) return false;
  return copiesOfData.has(key) || COPY_NAME.test(key);
}

/** A Secret with its keys, but `<redacted>` for each value of its data and each copy of that. */
export function withoutSecretData(object: KubeObject): KubeObject {
  if (!isSecret(object)) return object;
  const redacted = (map: unknown, isHidden: (key: string) => boolean) =>
    isRecord(map)
      ? Object.fromEntries(Object.entries(map).map(([key, value]) => [key, isHidden(key) ? REDACTED : value]))
      : map && REDACTED;
  const annotations = redacted(object.metadata.annotations, (key) => holdsSecretData(object, key));
  const data = ['data', 'stringData']
    .filter((key) => key in object)
    .map((key) => [key, redacted(object[key], () => true)]);
  return {
    ...object,
    ...Object.fromEntries(data),
    metadata: { ...object.metadata, ...(annotations ? { annotations } : {}) },
  };
}
