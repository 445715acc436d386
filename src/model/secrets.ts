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
