import { CST, Lexer } from 'yaml';
import { YamlError } from '../../formats/yaml.ts';
import { readText } from '../../io/read-text.ts';
import { isRecord } from '../../model/object.ts';
import { UsageError } from '../../util/errors.ts';
import { type DocumentOutline, parseWithOutline } from './outline.ts';

export const MAX_FILE_MEBIBYTES = 16;
const MAX_ALIAS_MEBIBYTES = 16;
/** The most lines and items in one document. A syntax tree needs about a kilobyte of memory for each of them. */
const MAX_ITEMS = 1_500_000;

/** One YAML or JSON document of a file, with its text and its parsed value. */
export interface SourceDocument {
  text: string;
  /** Where the document's text begins in the file. */
  offset: number;
  value: unknown;
  outline: DocumentOutline;
  /** True if a kustomization uses the document's file as a patch. */
  isPatch?: boolean;
}

/** The text is valid YAML, but a parser would keep only the last value of a top-level key, and so lose an object. */
export class RepeatedKeyError extends UsageError {}

export function readManifestText(file: string): Promise<string> {
  return readText(file, MAX_FILE_MEBIBYTES);
}

export function parseDocuments(text: string, file: string): SourceDocument[] {
  return splitDocuments(text).map((part) => {
    const locationOf = (line: number) => ({ file, line: text.slice(0, part.offset).split('\n').length - 1 + line });
    const errorAt = (line: number, message: string, hint?: string) =>
      new UsageError(message, hint).at(locationOf(line));

    if (hasTooManyItems(part.text)) {
      throw errorAt(
        1,
        `the document is larger than the limit of ${MAX_ITEMS} lines and items`,
        'Split it into smaller documents.',
      );
    }
    let parsed: Pick<SourceDocument, 'value' | 'outline'>;
    try {
      parsed = parseWithOutline(part.text);
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      throw errorAt(
        error.line,
        error.message,
        part.text.includes('{{') ? 'If it is a Helm template, render it first.' : undefined,
      );
    }
    const { value, outline } = parsed;
    // Only an object is refused. Helm accepts a repeated key in a values file, and there it cannot hide an object.
    if (outline.repeatedTopLevelKey !== undefined && looksLikeObject(value)) {
      throw new RepeatedKeyError(
        'a top-level key is repeated, as when two objects have no --- between them',
        'Put a line with --- before the second object. If there is only one object, remove the repeated key.',
      ).at(locationOf(part.text.slice(0, outline.repeatedTopLevelKey).split('\n').length));
    }
    if (outline.hasAnchors && expandedSize(value, new Map()) > part.text.length + MAX_ALIAS_MEBIBYTES * 2 ** 20) {
      throw errorAt(1, `the document's YAML aliases expand past the limit of ${MAX_ALIAS_MEBIBYTES} MiB`);
    }
    return { text: part.text, offset: part.offset, value, outline };
  });
}

/** An inline patch may have no `apiVersion`, and a List or a kustomization may have no `metadata`. */
function looksLikeObject(value: unknown): boolean {
  return isRecord(value) && 'kind' in value && ('apiVersion' in value || 'metadata' in value);
}

/** Joins the texts of files into one YAML stream. A single file is returned unchanged. */
export function joinDocuments(texts: string[]): string {
  if (texts.length === 1) return texts[0] as string;
  // The first document gets a `---` too, because kubectl reads a stream that begins with a brace as JSON.
  const withSeparator = (text: string) =>
    `${/^(%|---(\s|$))/.test(text) ? '' : '---\n'}${text}${text.endsWith('\n') ? '' : '\n'}`;
  return texts
    .flatMap(splitDocuments)
    .map(({ text }) => withSeparator(text))
    .join('');
}

/** Splits as kubectl does: at each line that begins with `---`, and between JSON objects as `jq` prints them. */
function splitDocuments(text: string): Pick<SourceDocument, 'text' | 'offset'>[] {
  // Files that were joined with `cat` keep their byte order marks, so there may be one before or after a `---`.
  const separator = /(?<=^|\n)\uFEFF?(?:%.*\r?\n)*---(?=[\s#]|$)(?:\s*\n(?=\uFEFF))?/g;
  const separators = text.includes('---') ? [...text.matchAll(separator)] : [];
  const cuts = separators.flatMap(({ index, 0: found }) =>
    /[\uFEFF#]/.test(text.charAt(index + found.length)) ? [index, index + found.length] : index,
  );
  const starts = [...new Set([0, ...cuts, ...jsonObjectStarts(text)])].sort((a, b) => a - b);
  return starts.map((start, index) => {
    const offset = text[start] === '\uFEFF' ? start + 1 : start;
    return { text: text.slice(offset, starts[index + 1]), offset };
  });
}

/** The position of each top-level JSON object that directly follows another one. */
function jsonObjectStarts(text: string): number[] {
  if (!/^\s*\{/.test(text) || !/\}\s*\{/.test(text)) return [];
  const starts: number[] = [];
  let offset = 0;
  let depth = 0;
  let afterObject = false;
  for (const token of new Lexer().lex(text)) {
    if (token === '{' && depth === 0 && afterObject) starts.push(offset);
    depth += Number(token === '{') - Number(token === '}');
    if ([CST.DOCUMENT, CST.SCALAR, CST.FLOW_END].includes(token)) continue;
    if (token.trim() !== '') afterObject = token === '}';
    offset += token.length;
  }
  return starts;
}

/** Estimates the number of items before parsing, by counting the characters that can begin an item. */
function hasTooManyItems(text: string): boolean {
  if (text.length <= MAX_ITEMS) return false;
  const itemStart = /[,[{]\s*|\n *(?:- )?|[-?] /g;
  let count = 0;
  while (count <= MAX_ITEMS && itemStart.test(text)) count++;
  return count > MAX_ITEMS;
}

/** The size of a value with its aliases written out. A value that contains itself has an infinite size. */
function expandedSize(value: unknown, sizes: Map<object, number>): number {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value.length + 1 : 1;
  // An alias is parsed to the same object as its anchor, so each object is measured only once.
  const knownSize = sizes.get(value);
  if (knownSize !== undefined) return knownSize;
  sizes.set(value, Number.POSITIVE_INFINITY);
  const size = Object.values(value).reduce((sum: number, child) => sum + expandedSize(child, sizes), 1);
  sizes.set(value, size);
  return size;
}
