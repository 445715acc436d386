import { realpathSync } from 'node:fs';
import { UsageError } from '../../util/errors.ts';
import { parseDocuments, readManifestText, type SourceDocument } from './documents.ts';
import { isRegularFile } from './files.ts';

export interface RelatedFile {
  path: string;
  text: string;
  documents: SourceDocument[];
}

/**
 * Reads a file that tells how other files are used, such as a kustomization or a chart's values. Returns `undefined`
 * if it is missing or does not parse. If `-f` names the file too, the search reports that.
 */
export async function readRelatedFile(path: string): Promise<RelatedFile | undefined> {
  if (!isRegularFile(path)) return undefined;
  try {
    const text = await readManifestText(path);
    return { path, text, documents: parseDocuments(text, path) };
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** The path with links resolved. Standard input and pipes keep their names. */
export function realPathOf(file: string): string {
  return isRegularFile(file) ? realpathSync.native(file) : file;
}
