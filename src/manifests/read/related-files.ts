import { realpathSync } from 'node:fs';
import { UsageError } from '../../util/errors.ts';
import { parseDocuments, readManifestText, type SourceDocument } from './documents.ts';
import { isRegularFile } from './files.ts';

export interface RelatedFile {
  path: string;
  text: string;
  /** Empty if the file is missing or does not parse. If `-f` names the file too, the search reports that. */
  documents: SourceDocument[];
}

/** Reads a file that tells how other files are used, such as a kustomization or a chart's values. */
export async function readRelatedFile(path: string): Promise<RelatedFile> {
  const file: RelatedFile = { path, text: '', documents: [] };
  if (!isRegularFile(path)) return file;
  try {
    file.text = await readManifestText(path);
    file.documents = parseDocuments(file.text, path);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
  }
  return file;
}

/** The path with links resolved. Standard input and pipes keep their names. */
export function realPathOf(file: string): string {
  return isRegularFile(file) ? realpathSync.native(file) : file;
}
