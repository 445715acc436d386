import type { Change } from '../../model/change.ts';
import { mapFields, readField } from '../../model/field.ts';
import { getPath, isRecord, type KubeObject } from '../../model/object.ts';
import { compileRegex } from '../../select/regex.ts';
import { UsageError } from '../../util/errors.ts';
import type { SourceDocument } from './documents.ts';

/** The `sops` entry of an encrypted file. Its signature covers every document. */
export type Seal = Record<string, unknown>;

export const BREAKS_SEAL =
  "SOPS would no longer decrypt its file; use EDITOR='kubectl annotate-where --in-place EDITS -f' sops edit FILE";

export function sealOf(documents: SourceDocument[]): Seal | undefined {
  return documents
    .map(({ value }) => getPath(value, ['sops']))
    .filter(isRecord)
    .find(({ mac }) => isCiphertext(mac));
}

/** SOPS signs clear text too, unless told not to. */
export function breaksSeal(seal: Seal, changes: Change[], pathOf: (change: Change) => (string | number)[]): boolean {
  if (seal.mac_only_encrypted !== true || seal.encrypted_comment_regex || seal.unencrypted_comment_regex) return true;
  const keysTo = (change: Change) => pathOf(change).filter((step) => typeof step === 'string');
  try {
    return changes.some(
      (change) => isCiphertext(change.from) || change.to?.includes('ENC[') || encrypts(seal, keysTo(change)),
    );
  } catch (error) {
    // A pattern that only Go understands.
    if (error instanceof UsageError) return true;
    throw error;
  }
}

/** Whether a selection would see ciphertext. */
export function hasEncryptedMetadata(object: KubeObject): boolean {
  return (
    isCiphertext(object.kind) || mapFields.some((field) => Object.values(readField(object, field)).some(isCiphertext))
  );
}

/** A file has at most one of these rules, which any key on the way to a value can meet. */
function encrypts(seal: Seal, keys: string[]): boolean {
  const hasSuffix = (suffix: unknown) => keys.some((key) => key.endsWith(String(suffix)));
  const matches = (pattern: unknown) => keys.some((key) => compileRegex(String(pattern), '', 'sops').test(key));
  if (seal.encrypted_regex) return matches(seal.encrypted_regex);
  if (seal.unencrypted_regex) return !matches(seal.unencrypted_regex);
  if (seal.encrypted_suffix) return hasSuffix(seal.encrypted_suffix);
  return !hasSuffix(seal.unencrypted_suffix || '_unencrypted');
}

function isCiphertext(value: unknown): boolean {
  return typeof value === 'string' && value.startsWith('ENC[');
}
