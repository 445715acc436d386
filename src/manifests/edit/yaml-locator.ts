import { isScalar } from 'yaml';
import { valueAtPath } from '../../model/value-path.ts';
import type { AnnotationMap } from '../nested/annotation-maps.ts';
import { type EmbeddedYaml, parseEmbeddedYaml } from '../nested/embedded.ts';
import type { NestedPath } from '../nested/nested-path.ts';
import type { SourceDocument } from '../read/documents.ts';
import { keyPosition, lineFinder } from '../read/lines.ts';
import { findNodeAtPath } from './find-node.ts';
import { smallestFragmentAround, type YamlFragment } from './fragment.ts';
import { parseSyntaxTree, type SyntaxTree } from './syntax-tree.ts';

type EmbeddedYamlWithLocator = EmbeddedYaml & { locator: YamlLocator };

/** Finds the line numbers and syntax nodes of the values in one file. It parses only the parts that it is asked about. */
export class YamlLocator {
  readonly lineAt: (position: number) => number;
  readonly #embeddedByText = new Map<string, EmbeddedYamlWithLocator>();
  #lastParsed?: { source: SourceDocument; fragment: YamlFragment; tree: SyntaxTree };

  constructor(text: string) {
    this.lineAt = lineFinder(text);
  }

  /** Only the last tree is kept. A List has thousands of fragments, whose trees would use too much memory. */
  syntaxTreeOf(source: SourceDocument, fragment: YamlFragment): SyntaxTree {
    const last = this.#lastParsed;
    if (last?.source === source && last.fragment.start === fragment.start && last.fragment.end === fragment.end)
      return last.tree;
    this.#lastParsed = { source, fragment, tree: parseSyntaxTree(source, fragment) };
    return this.#lastParsed.tree;
  }

  /** Parses the YAML inside a string value of this file, and returns it with a locator for that string. */
  embeddedYamlOf(text: string): EmbeddedYamlWithLocator {
    const embedded = this.#embeddedByText.get(text) ?? { locator: new YamlLocator(text), ...parseEmbeddedYaml(text) };
    this.#embeddedByText.set(text, embedded);
    return embedded;
  }

  /** The line of a value, counted from 1. For a value inside a string that is not a `|` block, this is the string's first line. */
  lineOf(source: SourceDocument, [path = [], ...embeddedPaths]: NestedPath): number {
    const isInsideString = embeddedPaths.length > 0;
    const position = isInsideString ? undefined : keyPosition(source, path);
    if (position !== undefined) return this.lineAt(source.offset + position);

    const tree = this.syntaxTreeOf(source, smallestFragmentAround(source, path));
    const found = findNodeAtPath(tree, path);
    const node = isInsideString ? found?.node : (found?.key ?? found?.node);
    const line = this.lineAt(source.offset + tree.offset + (node?.range[0] ?? 0));
    const [[documentIndex, ...pathInDocument] = [], ...deeperPaths] = embeddedPaths;
    if (documentIndex === undefined || !isScalar(node) || node.type !== 'BLOCK_LITERAL') return line;

    const { locator, documents } = this.embeddedYamlOf(valueAtPath(source.value, path) as string);
    const document = documents[documentIndex as number] as SourceDocument;
    return line + locator.lineOf(document, [pathInDocument, ...deeperPaths]);
  }
}

/** The nested path to one key of an annotation map. For a JSON patch operation, it leads to the `path` or `from` field. */
export function nestedPathToKey(map: AnnotationMap, key: string | undefined): NestedPath {
  const lastSegment = map.jsonPatchField ?? key;
  return lastSegment === undefined
    ? map.nestedPath
    : map.nestedPath.with(-1, [...(map.nestedPath.at(-1) ?? []), lastSegment]);
}
