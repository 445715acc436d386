import { mapFields, readAnnotationsOrLabels } from '../../model/field.ts';
import { getFieldByPath, isRecord, type KubeObject } from '../../model/object.ts';
import { type ValuePath, valueAtPath } from '../../model/value-path.ts';
import { compileRegex } from '../../select/regex.ts';
import { UsageError } from '../../util/errors.ts';
import type { SourceDocument } from './documents.ts';

/** The `sops` entry of an encrypted file. It has a signature (MAC) that covers every document of the file. */
export type SopsMetadata = Record<string, unknown>;

export function sopsMetadataOf(documents: SourceDocument[]): SopsMetadata | undefined {
  return documents
    .map(({ value }) => getFieldByPath(value, ['sops']))
    .filter(isRecord)
    .find(({ mac }) => isCiphertext(mac));
}

/**
 * Whether SOPS would refuse to decrypt the file after the value at `path` of a document is removed or replaced.
 * SOPS also signs the values that it does not encrypt, unless `mac_only_encrypted` is set.
 */
export function breaksSopsSignature(
  seal: SopsMetadata,
  document: unknown,
  path: ValuePath,
  newValue: unknown,
): boolean {
  if (seal.mac_only_encrypted !== true || seal.encrypted_comment_regex || seal.unencrypted_comment_regex) return true;
  if (isCiphertext(valueAtPath(document, path)) || String(newValue).includes('ENC[')) return true;
  const keys = path.filter((segment) => typeof segment === 'string');
  try {
    return isEncryptedPath(seal, keys);
  } catch (error) {
    // The file has a regular expression that only Go can compile, so assume that the key is encrypted.
    if (error instanceof UsageError) return true;
    throw error;
  }
}

/** Whether the kind, an annotation or a label is encrypted, so that conditions cannot read its real value. */
export function hasEncryptedMetadata(object: KubeObject): boolean {
  return (
    isCiphertext(object.kind) ||
    mapFields.some((field) => Object.values(readAnnotationsOrLabels(object, field)).some(isCiphertext))
  );
}

/**
 * Whether SOPS encrypts the value at a path. A file has at most one of these four settings.
 * The setting applies if any key of the path matches it.
 */
function isEncryptedPath(seal: SopsMetadata, keys: string[]): boolean {
  const hasSuffix = (suffix: unknown) => keys.some((key) => key.endsWith(String(suffix)));
  const anyKeyMatches = (pattern: unknown) => keys.some((key) => compileRegex(String(pattern), '', 'sops').test(key));
  if (seal.encrypted_regex) return anyKeyMatches(seal.encrypted_regex);
  if (seal.unencrypted_regex) return !anyKeyMatches(seal.unencrypted_regex);
  if (seal.encrypted_suffix) return hasSuffix(seal.encrypted_suffix);
  return !hasSuffix(seal.unencrypted_suffix || '_unencrypted');
}

function isCiphertext(value: unknown): boolean {
  return typeof value === 'string' && value.startsWith('ENC[');
}
