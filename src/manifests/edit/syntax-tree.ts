import { type Alias, type Document, type Node, parseDocument, visit } from 'yaml';
import type { ValuePath } from '../../model/value-path.ts';
import type { SourceDocument } from '../read/documents.ts';
import { fragmentText, type YamlFragment } from './fragment.ts';
import { matchAtPosition } from './text-positions.ts';

/** The YAML nodes of a document, or of one fragment of a document, with their positions in the text. */
export interface SyntaxTree {
  document: Document.Parsed;
  /** The text that was parsed. The positions of the nodes refer to this text. */
  text: string;
  /** Add this to the position of a node to get its position in the whole document. */
  offset: number;
  /** The path of the tree's top node in the whole document. */
  rootPath: ValuePath;
  aliasTargets: Map<Alias, Node>;
}

const parserOptions = {
  schema: 'failsafe',
  merge: true,
  uniqueKeys: false,
  prettyErrors: false,
  logLevel: 'silent',
} as const;

/** Building a syntax tree is many times slower than parsing only the values, so only one fragment is parsed. */
export function parseSyntaxTree(source: SourceDocument, fragment: YamlFragment): SyntaxTree {
  const text = fragmentText(source, fragment);
  const document = parseLeniently(text);
  const aliasTargets = source.outline.hasAnchors ? findAliasTargets(document) : new Map<Alias, Node>();
  return {
    document,
    text,
    offset: fragment.start - fragment.prefix.length,
    rootPath: fragment.path.slice(0, -1),
    aliasTargets,
  };
}

/**
 * kubectl accepts a quoted value that continues on a line with too little indentation, but the `yaml` package ends the
 * value at that line. So the text is parsed again with that value's line breaks replaced by spaces. This changes the
 * value but no positions, and only the positions are used.
 */
function parseLeniently(text: string, triesLeft = 50): Document.Parsed {
  const document = parseDocument(text, parserOptions);
  if (document.errors.length === 0 || triesLeft === 0) return document;
  let repairedText: string | undefined;
  visit(document, {
    Scalar(_key, { range }) {
      const [start = 0, end = 0] = range ?? [];
      const quoted = matchAtPosition(text, start, /"(?:\\.|[^"\\])*"|'(?:''|[^'])*'/sy);
      if (!quoted || end === start || start + quoted.length <= end) return undefined;
      repairedText = text.slice(0, start) + quoted.replace(/[\r\n]/g, ' ') + text.slice(start + quoted.length);
      return visit.BREAK;
    },
  });
  return repairedText === undefined ? document : parseLeniently(repairedText, triesLeft - 1);
}

function findAliasTargets(document: Document): Map<Alias, Node> {
  const nodesByAnchor = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  visit(document, {
    Value(_key, node) {
      if (node.anchor) nodesByAnchor.set(node.anchor, node);
    },
    Alias(_key, alias) {
      const target = nodesByAnchor.get(alias.source);
      if (target) targets.set(alias, target);
    },
  });
  return targets;
}
