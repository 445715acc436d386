import { type Alias, CST, type Document, isCollection, Lexer, type Node, parseAllDocuments, visit } from 'yaml';
import { messageOf, UsageError } from '../errors.ts';
import { kubectlSchema } from './scalars.ts';

export const MAX_ALIAS_EXPANSION = 10_000;

/** A parsed document, whose positions are offsets in `source`, which begins at `offset` in its file. */
export interface SourceDocument {
  document: Document.Parsed;
  source: string;
  offset: number;
  value: unknown;
  /** The nodes that an alias stands for. */
  shared: Set<Node>;
  /** Whether it has `{{ … }}` where YAML sees a map inside a map's key. */
  isTemplate: boolean;
}

// kubectl accepts a repeated key, and lets the last one win.
const options = { ...kubectlSchema, uniqueKeys: false, prettyErrors: false, logLevel: 'error' } as const;

/** Parses YAML documents, or JSON values one after another as `jq` prints them. */
export function parseDocuments(text: string, file: string): SourceDocument[] {
  const starts = valueStarts(text);
  return starts.flatMap((offset, index) => {
    const source = text.slice(offset, starts[index + 1]);
    const fail = (position: number, cause: string, fix?: string) =>
      new UsageError(`${file}, line ${text.slice(0, offset + position).split('\n').length}: ${cause}`, fix);
    return parseAllDocuments(source, options).map((document) => ({
      source,
      offset,
      ...interpret(document, source, fail),
    }));
  });
}

function interpret(
  document: Document.Parsed,
  source: string,
  fail: (position: number, cause: string, fix?: string) => Error,
) {
  const [error] = document.errors;
  const text = source.slice(document.range[0], document.range[2]);
  if (error) {
    // What follows the colon is the source's own text, which may be a Secret's.
    const cause = error.message.replace(/: .*/s, '');
    throw fail(error.pos[0], cause, text.includes('{{') ? 'If it is a Helm template, render it first.' : undefined);
  }

  const { shared, isTemplate, badAlias } = /[*]|\{\s*\{/.test(text)
    ? survey(document)
    : { shared: new Set<Node>(), isTemplate: false, badAlias: undefined };
  if (badAlias) throw fail(badAlias.range?.[0] ?? 0, 'this alias has no anchor before it, or is inside its own');
  try {
    return { document, shared, isTemplate, value: document.toJS({ maxAliasCount: MAX_ALIAS_EXPANSION }) as unknown };
  } catch (cause) {
    const isExcessive = /alias count/.test(messageOf(cause));
    throw fail(
      document.range[0],
      isExcessive ? `its aliases expand past the limit of ${MAX_ALIAS_EXPANSION}` : messageOf(cause),
    );
  }
}

function survey(document: Document): { shared: Set<Node>; isTemplate: boolean; badAlias?: Alias } {
  const anchors = new Map<string, Node>();
  const found: ReturnType<typeof survey> = { shared: new Set(), isTemplate: false };
  visit(document, {
    Value(role, node) {
      if (node.anchor) anchors.set(node.anchor, node);
      if (role === 'key' && isCollection(node)) found.isTemplate = true;
    },
    Alias(_role, alias, ancestors) {
      const target = anchors.get(alias.source);
      if (target && !ancestors.includes(target)) found.shared.add(target);
      else found.badAlias ??= alias;
    },
  });
  return found;
}

/** Where each run of documents starts: after a byte order mark, and at each JSON object that directly follows another. */
function valueStarts(text: string): number[] {
  const first = text.startsWith('\uFEFF') ? 1 : 0;
  const starts = [first];
  if (!/^\s*\{/.test(text) || !/\}\s*\{/.test(text)) return starts;

  let offset = first;
  let depth = 0;
  let afterObject = false;
  for (const token of new Lexer().lex(text.slice(first))) {
    if (token === '{' && depth === 0 && afterObject) starts.push(offset);
    depth += Number(token === '{') - Number(token === '}');
    if ([CST.DOCUMENT, CST.SCALAR, CST.FLOW_END].includes(token)) continue;
    if (token.trim() !== '') afterObject = token === '}';
    offset += token.length;
  }
  return starts;
}

/** Joins files into one stream of documents. One file stays exactly as it is. */
export function documentStream(texts: string[]): string {
  if (texts.length === 1) return texts[0] as string;
  const parts = texts.flatMap((text) =>
    valueStarts(text).map((start, index, starts) => text.slice(start, starts[index + 1])),
  );
  // Even the first has a marker, as kubectl reads a stream that begins with a brace as JSON.
  return parts.map((part) => `${/^---\s/.test(part) ? '' : '---\n'}${part}${part.endsWith('\n') ? '' : '\n'}`).join('');
}
