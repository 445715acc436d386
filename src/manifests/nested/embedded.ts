import { UsageError } from '../../util/errors.ts';
import { parseDocuments, type SourceDocument } from '../read/documents.ts';
import { isUnrendered } from '../read/manifest.ts';

/** Each printable ASCII character has a stand-in this far up, among those for private use. */
const SHIFT = 0xf000;
const STAND_INS = /[\uf020-\uf07e]/g;

/** YAML that a string holds. */
export interface Embedded {
  /** None if it does not parse. */
  documents: SourceDocument[];
  /** What they were parsed from, which has the length of the string. */
  text: string;
  /** Turns that text, or a value in it, back into what was written. */
  unmask: (text: string) => string;
}

/** An ApplicationSet's values hold bare actions, such as `{{metadata.name}}`. Masked, each is plain text to YAML. */
export function embeddedIn(text: string): Embedded {
  const documents = documentsIn(text);
  const isTemplated = text.includes('{{') && (documents.length === 0 || documents.some(isUnrendered));
  if (!isTemplated || text.search(STAND_INS) >= 0) return { documents, text, unmask: (same) => same };
  const masked = text.replace(/\{\{.*?\}\}/g, (action) => shifted(action, /[ -~]/g, SHIFT));
  return { documents: documentsIn(masked), text: masked, unmask: (part) => shifted(part, STAND_INS, -SHIFT) };
}

export function embeddedDocuments(text: string): SourceDocument[] {
  return embeddedIn(text).documents;
}

function documentsIn(text: string): SourceDocument[] {
  try {
    return parseDocuments(text, '');
  } catch (error) {
    if (error instanceof UsageError) return [];
    throw error;
  }
}

function shifted(text: string, characters: RegExp, by: number): string {
  return text.replace(characters, (character) => String.fromCharCode(character.charCodeAt(0) + by));
}
