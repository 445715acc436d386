import { parseYaml } from '../../formats/yaml.ts';

/** The position of a YAML map in the text of its document. */
export interface MapSpan {
  /** Where the key that holds the map begins. It has no meaning for an item of a list, or for the root. */
  key: number;
  /** The position right after the colon of the key. */
  start: number;
  /** The position after the closing brace. For an indented map, it is the start of the next token. */
  end: number;
}

/** What js-yaml reports about a document's text while it parses. This is much cheaper than a syntax tree. */
export interface DocumentOutline {
  /** The position of each parsed map. The key of an entry is the parsed map itself. */
  spans: Map<unknown, MapSpan>;
  hasAnchors: boolean;
  /** The position of the first top-level key that the document has had before. */
  repeatedTopLevelKey?: number;
  /** True if any entry can be parsed without the rest of the document, because there are no anchors, merges or tags. */
  canParseEntriesAlone: boolean;
}

/** What js-yaml passes to a listener, beyond what its types declare. */
interface ParserState {
  position: number;
  kind: string | null;
  tag: string | null;
  result: unknown;
  anchorMap: object;
}

/** Deep enough for the pod template of a CronJob in a List. The limit skips the thousands of maps in a CRD's schema. */
const MAX_DEPTH = 10;
const COLON = /[ \t]*:/y;

export function parseWithOutline(text: string): { value: unknown; outline: DocumentOutline } {
  const spans = new Map<unknown, MapSpan>();
  // For each depth: where the current node starts, and where the previous node starts. Before a value, that is its key.
  const starts: number[] = [];
  const previousStarts: number[] = [];
  let depth = 0;
  let hasAnchors = false;
  let hasMergesOrTags = false;
  const topLevelKeys = new Set<unknown>();
  let repeatedTopLevelKey: number | undefined;

  function listener(event: string, state: unknown): void {
    if (event === 'open') {
      if (++depth > MAX_DEPTH) return;
      previousStarts[depth] = starts[depth] ?? 0;
      starts[depth] = (state as ParserState).position;
    } else if (depth-- <= MAX_DEPTH) {
      const { position, kind, tag, result, anchorMap } = state as ParserState;
      if (kind === 'mapping') {
        spans.set(result, {
          key: previousStarts[depth + 1] as number,
          start: starts[depth + 1] as number,
          end: position,
        });
      }
      if (kind === 'scalar' ? result === '<<' : kind !== null && tag !== null && tag !== '?') hasMergesOrTags = true;
      if (depth === 1 && kind === 'scalar' && result !== '<<' && isBeforeColon(text, position)) {
        if (topLevelKeys.has(result)) repeatedTopLevelKey ??= position;
        topLevelKeys.add(result);
      }
      if (depth === 0) hasAnchors = Object.keys(anchorMap).length > 0;
    }
  }

  const value = parseYaml(text, { listener });
  // A % directive can change the meaning of tags. A byte order mark shifts the positions, as js-yaml does not count it.
  const isSeparable = !hasAnchors && !hasMergesOrTags && !/^[%\uFEFF]/.test(text);
  return { value, outline: { spans, hasAnchors, repeatedTopLevelKey, canParseEntriesAlone: isSeparable } };
}

function isBeforeColon(text: string, position: number): boolean {
  COLON.lastIndex = position;
  return COLON.test(text);
}
