import { type Alias, type Document, type Node, parseDocument, visit } from 'yaml';
import type { SourceDocument } from './documents.ts';
import { matchAt } from './text.ts';

/** The nodes of a document, or of a part of it, with their positions. */
export interface SyntaxTree {
  document: Document.Parsed;
  /** The text that the positions are in. */
  source: string;
  /** Where that text begins in the document. */
  offset: number;
  /** The nodes that an alias stands for. */
  shared: Set<Node>;
  targets: Map<Alias, Node>;
}

const options = {
  schema: 'failsafe',
  merge: true,
  uniqueKeys: false,
  prettyErrors: false,
  logLevel: 'silent',
} as const;

/** Positions take many times longer to find than values, so only `metadata` is parsed where that will do. */
export function parseSyntax({ text }: SourceDocument, onlyMetadata: boolean): SyntaxTree {
  const hasAnchors = text.includes('&');
  const blocks = onlyMetadata && !hasAnchors ? [...text.matchAll(/^metadata:.*?(?:\n(?=[^\s#])|(?!.))/gms)] : [];
  const block = blocks.length === 1 ? blocks[0] : undefined;
  const part = block && parseLeniently(block[0]);
  if (block && part?.errors.length === 0) {
    return { document: part, source: block[0], offset: block.index, shared: new Set(), targets: new Map() };
  }

  const document = parseLeniently(text);
  const targets = hasAnchors ? aliasTargets(document) : new Map<Alias, Node>();
  return { document, source: text, offset: 0, shared: new Set(targets.values()), targets };
}

/**
 * kubectl lets a quoted value go on at any indentation, and `yaml` ends it there. Only positions are wanted here,
 * so such a value is parsed again with spaces for its line breaks.
 */
function parseLeniently(text: string, triesLeft = 50): Document.Parsed {
  const document = parseDocument(text, options);
  let joined: string | undefined;
  if (document.errors.length === 0 || triesLeft === 0) return document;
  visit(document, {
    Scalar(_role, { range }) {
      const [start = 0, end = 0] = range ?? [];
      const quoted = matchAt(text, start, /"(?:\\.|[^"\\])*"|'(?:''|[^'])*'/sy);
      if (!quoted || end === start || start + quoted.length <= end) return undefined;
      joined = text.slice(0, start) + quoted.replace(/[\r\n]/g, ' ') + text.slice(start + quoted.length);
      return visit.BREAK;
    },
  });
  return joined === undefined ? document : parseLeniently(joined, triesLeft - 1);
}

function aliasTargets(document: Document): Map<Alias, Node> {
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  visit(document, {
    Value(_role, node) {
      if (node.anchor) anchors.set(node.anchor, node);
    },
    Alias(_role, alias) {
      const target = anchors.get(alias.source);
      if (target) targets.set(alias, target);
    },
  });
  return targets;
}
