import { type Piece, pieceAround } from '../edit/piece.ts';
import { parseSyntax, type SyntaxTree } from '../edit/syntax-tree.ts';
import type { SourceDocument } from '../read/documents.ts';
import { keyPosition, lineFinder } from '../read/lines.ts';
import { valueAtPath } from '../read/paths.ts';
import { type Embedded, embeddedIn } from './embedded.ts';
import { isLiteralBlock, spotAt } from './nodes.ts';
import type { Route } from './route.ts';

/** Finds the lines of places in one file. Only what is asked about is parsed for positions. */
export class Locator {
  readonly lineAt: (position: number) => number;
  readonly #trees = new Map<SourceDocument, SyntaxTree>();
  readonly #embedded = new Map<string, Embedded & { locator: Locator }>();

  constructor(text: string) {
    this.lineAt = lineFinder(text);
  }

  /** Only the trees of whole documents are kept, since a List has thousands of pieces. */
  treeOf(source: SourceDocument, piece: Piece): SyntaxTree {
    if (piece.path.length > 0) return parseSyntax(source, piece);
    const tree = this.#trees.get(source) ?? parseSyntax(source, piece);
    this.#trees.set(source, tree);
    return tree;
  }

  /** The documents in a string of the file, with a locator of their own. */
  within(text: string): Embedded & { locator: Locator } {
    const inner = this.#embedded.get(text) ?? { locator: new Locator(text), ...embeddedIn(text) };
    this.#embedded.set(text, inner);
    return inner;
  }

  /** Counted from 1. Inside a string that is not a `|` block, it is the line on which that begins. */
  lineOf(source: SourceDocument, [path = [], ...inner]: Route): number {
    const position = inner.length === 0 ? keyPosition(source, path) : undefined;
    if (position !== undefined) return this.lineAt(source.offset + position);
    const tree = this.treeOf(source, pieceAround(source, path));
    const spot = spotAt(tree, path);
    const start = (inner.length > 0 ? spot?.node : (spot?.entry?.key ?? spot?.node))?.range[0] ?? 0;
    const line = this.lineAt(source.offset + tree.offset + start);
    const [[index, ...rest] = [], ...deeper] = inner;
    if (index === undefined || !isLiteralBlock(spot?.node)) return line;
    const { locator, documents } = this.within(valueAtPath(source.value, path) as string);
    return line + locator.lineOf(documents[index as number] as SourceDocument, [rest, ...deeper]);
  }
}

/** The route to one key of a map, or to the pointer that names it. */
export function routeToKey({ route, pointer }: { route: Route; pointer?: string }, key: string | undefined): Route {
  const step = pointer ?? key;
  return step === undefined ? route : route.with(-1, [...(route.at(-1) ?? []), step]);
}
