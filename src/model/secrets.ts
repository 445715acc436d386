import { LAST_APPLIED } from './keys.ts';

export const REDACTED = '<redacted>';

/** Annotations in which kubectl, kapp, Rancher and OpenShift keep a copy of a Secret's data. */
const copiesOfData = new Set([
  LAST_APPLIED,
  'kapp.k14s.io/original',
  'objectset.rio.cattle.io/applied',
  'openshift.io/token-secret.value',
]);

export function holdsSecretData(object: { apiVersion: string; kind: string }, key: string | undefined): boolean {
  return object.kind === 'Secret' && object.apiVersion === 'v1' && key !== undefined && copiesOfData.has(key);
}
