import { CST, Lexer } from 'yaml';
import { YamlError } from '../../formats/yaml.ts';
import { readText } from '../../io/read-text.ts';
import { UsageError } from '../../util/errors.ts';
import { type Outline, parseOutlined } from './outline.ts';

const MAX_FILE_MEBIBYTES = 16;
const MAX_ALIAS_MEBIBYTES = 16;
/** A syntax tree takes about a kilobyte for each. */
const MAX_ITEMS = 1_500_000;

/** One document of a file, and what it means. */
export interface SourceDocument {
  text: string;
  /** Where its text begins in the file. */
  offset: number;
  value: unknown;
  outline: Outline;
  /** Whether kustomize merges it into another object. */
  isPatch?: boolean;
}

export function readManifestText(file: string): Promise<string> {
  return readText(file, MAX_FILE_MEBIBYTES);
}

export function parseDocuments(text: string, file: string): SourceDocument[] {
  return splitDocuments(text).map((part) => {
    const fail = (line: number, cause: string, fix?: string) => {
      const linesBefore = text.slice(0, part.offset).split('\n').length - 1;
      return new UsageError(`${file}, line ${linesBefore + line}: ${cause}`, fix);
    };

    if (hasTooManyItems(part.text)) {
      throw fail(1, `the document passes the limit of ${MAX_ITEMS} lines and items`, 'Split it into parts.');
    }
    let parsed: Pick<SourceDocument, 'value' | 'outline'>;
    try {
      parsed = parseOutlined(part.text);
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      throw fail(
        error.line,
        error.message,
        part.text.includes('{{') ? 'If it is a Helm template, render it first.' : undefined,
      );
    }
    const { value, outline } = parsed;
    if (outline.hasAnchors && expandedSize(value, new Map()) > part.text.length + MAX_ALIAS_MEBIBYTES * 2 ** 20) {
      throw fail(1, `its aliases expand past the limit of ${MAX_ALIAS_MEBIBYTES} MiB`);
    }
    return { ...part, value, outline };
  });
}

/** Joins files into one stream of documents. One file stays exactly as it is. */
export function documentStream(texts: string[]): string {
  if (texts.length === 1) return texts[0] as string;
  // Even the first has a marker, as kubectl reads a stream that begins with a brace as JSON.
  const marked = (text: string) =>
    `${/^(%|---(\s|$))/.test(text) ? '' : '---\n'}${text}${text.endsWith('\n') ? '' : '\n'}`;
  return texts
    .flatMap(splitDocuments)
    .map(({ text }) => marked(text))
    .join('');
}

/** Splits as kubectl does: at each line that begins with `---`, and between JSON objects as `jq` prints them. */
function splitDocuments(text: string): Pick<SourceDocument, 'text' | 'offset'>[] {
  // Joined files keep their byte order marks, which then stand before or after a marker.
  const marker = /(?<=^|\n)\uFEFF?(?:%.*\r?\n)*---(?=[\s#]|$)(?:\s*\n(?=\uFEFF))?/g;
  const markers = text.includes('---') ? [...text.matchAll(marker)] : [];
  const cuts = markers.flatMap(({ index, 0: found }) =>
    /[\uFEFF#]/.test(text.charAt(index + found.length)) ? [index, index + found.length] : index,
  );
  const starts = [...new Set([0, ...cuts, ...jsonStarts(text)])].sort((a, b) => a - b);
  return starts.map((start, index) => {
    const offset = text[start] === '\uFEFF' ? start + 1 : start;
    return { text: text.slice(offset, starts[index + 1]), offset };
  });
}

/** The start of each top-level object that directly follows another. */
function jsonStarts(text: string): number[] {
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

/** Counted before parsing, by what can begin an item. */
function hasTooManyItems(text: string): boolean {
  if (text.length <= MAX_ITEMS) return false;
  const start = /[,[{]\s*|\n *(?:- )?|[-?] /g;
  let count = 0;
  while (count <= MAX_ITEMS && start.test(text)) count++;
  return count > MAX_ITEMS;
}

/** An alias is the same object again, so each is measured once. One that holds itself has no end. */
function expandedSize(value: unknown, sizes: Map<object, number>): number {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value.length + 1 : 1;
  const known = sizes.get(value);
  if (known !== undefined) return known;
  sizes.set(value, Number.POSITIVE_INFINITY);
  const size = Object.values(value).reduce((sum: number, child) => sum + expandedSize(child, sizes), 1);
  sizes.set(value, size);
  return size;
}
