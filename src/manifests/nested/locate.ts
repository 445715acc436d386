import type { SourceDocument } from '../documents.ts';
import { parseSyntax, type SyntaxTree } from '../syntax-tree.ts';
import { embeddedDocuments } from './maps.ts';
import { isLiteralBlock, spotAt } from './nodes.ts';
import { type Route, valueAtPath } from './route.ts';

/** Finds the lines of places in one file. Each document is parsed for positions once, and only if it is asked about. */
export class Locator {
  readonly #text: string;
  readonly #trees = new Map<SourceDocument, SyntaxTree>();
  readonly #embedded = new Map<string, { locator: Locator; documents: SourceDocument[] }>();
  #breaks?: number[];

  constructor(text: string) {
    this.#text = text;
  }

  treeOf(source: SourceDocument): SyntaxTree {
    const tree = this.#trees.get(source) ?? parseSyntax(source, false);
    this.#trees.set(source, tree);
    return tree;
  }

  /** The documents in a string of the file, with a locator of their own. */
  within(text: string): { locator: Locator; documents: SourceDocument[] } {
    const inner = this.#embedded.get(text) ?? { locator: new Locator(text), documents: embeddedDocuments(text) };
    this.#embedded.set(text, inner);
    return inner;
  }

  /** Counted from 1. Inside a string that is not a `|` block, it is the line on which that begins. */
  lineOf(source: SourceDocument, [path = [], ...inner]: Route): number {
    const tree = this.treeOf(source);
    const spot = spotAt(tree, path);
    const start = (inner.length > 0 ? spot?.node : (spot?.entry?.key ?? spot?.node))?.range[0] ?? 0;
    const line = this.lineAt(source.offset + tree.offset + start);
    const [[index, ...rest] = [], ...deeper] = inner;
    if (index === undefined || !isLiteralBlock(spot?.node)) return line;
    const { locator, documents } = this.within(valueAtPath(source.value, path) as string);
    return line + locator.lineOf(documents[index as number] as SourceDocument, [rest, ...deeper]);
  }

  lineAt(position: number): number {
    this.#breaks ??= Array.from(this.#text.matchAll(/\n/g), ({ index }) => index);
    let [low, high] = [0, this.#breaks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#breaks[middle] as number) < position) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  }
}

/** The route to one key of a map, or to the pointer that names it. */
export function routeToKey({ route, pointer }: { route: Route; pointer?: string }, key: string | undefined): Route {
  const step = pointer ?? key;
  return step === undefined ? route : route.with(-1, [...(route.at(-1) ?? []), step]);
}
