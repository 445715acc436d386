import { UsageError } from '../../util/errors.ts';
import { parseDocuments, type SourceDocument } from '../read/documents.ts';
import { isUnrenderedTemplate } from '../read/manifest.ts';

/** A printable ASCII character is masked by adding this to its code, which gives a private-use Unicode character. */
const MASK_OFFSET = 0xf000;
const MASKED_CHARACTERS = /[\uf020-\uf07e]/g;

/** The YAML inside a string value, such as an inline kustomize patch or inline Helm values. */
export interface EmbeddedYaml {
  /** The YAML documents in the string. Empty if the string is not valid YAML. */
  documents: SourceDocument[];
  /** The text that was parsed: the string with its template expressions masked. Masking does not change any position. */
  text: string;
  /** Restores the template expressions in `text`, or in a key or value that was parsed from `text`. */
  unmask: (text: string) => string;
}

/**
 * The Helm values in an Argo CD ApplicationSet can have unquoted template expressions, such as `{{metadata.name}}`.
 * YAML would read the braces as a map, so the characters of each expression are masked before parsing.
 */
export function parseEmbeddedYaml(text: string): EmbeddedYaml {
  const documents = parseDocumentsIfValid(text);
  const isTemplate = text.includes('{{') && (documents.length === 0 || documents.some(isUnrenderedTemplate));
  if (!isTemplate || text.search(MASKED_CHARACTERS) >= 0) return { documents, text, unmask: (part) => part };
  const masked = text.replace(/\{\{.*?\}\}/g, (expression) => shiftCharacterCodes(expression, /[ -~]/g, MASK_OFFSET));
  return {
    documents: parseDocumentsIfValid(masked),
    text: masked,
    unmask: (part) => shiftCharacterCodes(part, MASKED_CHARACTERS, -MASK_OFFSET),
  };
}

export function parseEmbeddedDocuments(text: string): SourceDocument[] {
  return parseEmbeddedYaml(text).documents;
}

function parseDocumentsIfValid(text: string): SourceDocument[] {
  try {
    return parseDocuments(text, '');
  } catch (error) {
    if (error instanceof UsageError) return [];
    throw error;
  }
}

function shiftCharacterCodes(text: string, characters: RegExp, offset: number): string {
  return text.replace(characters, (character) => String.fromCharCode(character.charCodeAt(0) + offset));
}
