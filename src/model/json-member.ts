import { type Node, parseTree } from 'jsonc-parser';
import { tryParseJson } from '../formats/json.ts';
import type { MemberPath } from './member-path.ts';

/** The syntax tree of strict JSON. Returns nothing for any other text, such as JSON with comments. */
export function parseJsonTree(text: string): Node | undefined {
  if (tryParseJson(text) === undefined) return undefined;
  try {
    return parseTree(text);
  } catch (error) {
    // The parser is recursive, so thousands of nested arrays overflow the stack.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** The values that one step of a path finds. There are several if an object has the same name twice. */
export function childrenAt(parent: Node, step: string | number): Node[] {
  const children = parent.children ?? [];
  if (typeof step === 'number') return parent.type === 'array' ? children.slice(step, step + 1) : [];
  if (parent.type !== 'object') return [];
  return children.flatMap(({ children: [name, value] = [] }) => (name?.value === step && value ? value : []));
}

/** A node's JSON as it is written, so that a number keeps all its digits. */
export function sourceOfNode(text: string, { offset, length }: Node): string {
  return text.slice(offset, offset + length);
}

/** A string without its quotes and escapes. Any other member is its JSON, as it is written. */
export function textOfNode(text: string, node: Node): string {
  return node.type === 'string' ? node.value : sourceOfNode(text, node);
}

/**
 * The text of a member, or `null` if the value is not JSON or has no such member. Of two members with one name the last
 * counts, as in Go and JavaScript. The caller must not pass a Secret's data.
 */
export function readMember(value: string, path: MemberPath): string | null {
  const node = path.reduce((parent, step) => parent && childrenAt(parent, step).at(-1), parseJsonTree(value));
  return node ? textOfNode(value, node) : null;
}

export function isJsonObjectOrArray(text: string): boolean {
  return /^\s*[[{]/.test(text) && tryParseJson(text) !== undefined;
}
