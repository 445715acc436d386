import { type Alias, type Document, type Node, parseDocument, visit } from 'yaml';
import type { SourceDocument } from '../read/documents.ts';
import type { YamlPath } from '../read/paths.ts';
import { type Piece, textOf } from './piece.ts';
import { matchAt } from './text.ts';

/** The nodes of a document, or of a piece of it, with their positions. */
export interface SyntaxTree {
  document: Document.Parsed;
  /** The text that the positions are in. */
  source: string;
  /** Where that text begins in the document. */
  offset: number;
  /** The path in the document that the top node stands for. */
  root: YamlPath;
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

/** Positions take many times longer to find than values, so only the piece is parsed. */
export function parseSyntax(document: SourceDocument, piece: Piece): SyntaxTree {
  const source = textOf(document, piece);
  const parsed = parseLeniently(source);
  const targets = document.outline.hasAnchors ? aliasTargets(parsed) : new Map<Alias, Node>();
  return {
    document: parsed,
    source,
    offset: piece.start - piece.head.length,
    root: piece.path.slice(0, -1),
    shared: new Set(targets.values()),
    targets,
  };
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
