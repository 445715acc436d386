import { parseYaml } from '../../formats/yaml.ts';

/** Where a map is written. */
export interface Span {
  /** The start of its key. Meaningless for an item of a list, and for the root. */
  key: number;
  /** Right after the key's colon. */
  start: number;
  /** After its brace or, for an indented map, at the next token. */
  end: number;
}

/** What the fast parser tells of a document's text on the way to its value. */
export interface Outline {
  spans: Map<unknown, Span>;
  hasAnchors: boolean;
  /** Whether each entry means by itself what it means in the document, and nothing else depends on it. */
  isSeparable: boolean;
}

/** What js-yaml passes to a listener, beyond what its types declare. */
interface ParserState {
  position: number;
  kind: string | null;
  tag: string | null;
  result: unknown;
  anchorMap: object;
}

/** Reaches the pod template of a CronJob in a List, and spares the thousands of maps in a schema. */
const MAX_DEPTH = 10;

export function parseOutlined(text: string): { value: unknown; outline: Outline } {
  const spans = new Map<unknown, Span>();
  // At each depth, the start of the current node and of the one before, which for a value is its key.
  const starts: number[] = [];
  const earlier: number[] = [];
  let depth = 0;
  let hasAnchors = false;
  let hasMergesOrTags = false;

  function listener(event: string, state: unknown): void {
    if (event === 'open') {
      if (++depth > MAX_DEPTH) return;
      earlier[depth] = starts[depth] ?? 0;
      starts[depth] = (state as ParserState).position;
    } else if (depth-- <= MAX_DEPTH) {
      const { position, kind, tag, result, anchorMap } = state as ParserState;
      if (kind === 'mapping') {
        spans.set(result, { key: earlier[depth + 1] as number, start: starts[depth + 1] as number, end: position });
      }
      if (kind === 'scalar' ? result === '<<' : kind !== null && tag !== null && tag !== '?') hasMergesOrTags = true;
      if (depth === 0) hasAnchors = Object.keys(anchorMap).length > 0;
    }
  }

  const value = parseYaml(text, { listener });
  // A directive may give tags another meaning, and the parser does not count a byte order mark.
  const isSeparable = !hasAnchors && !hasMergesOrTags && !/^[%\uFEFF]/.test(text);
  return { value, outline: { spans, hasAnchors, isSeparable } };
}
