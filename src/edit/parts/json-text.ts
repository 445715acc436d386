import type { Node } from 'jsonc-parser';

// jsonc-parser finds the positions. Its own `modify` is not used, because it writes a value through JSON.stringify,
// which rounds large numbers, and it either ignores the spacing of the text or formats whole lines again.

export function replaceNode(text: string, node: Node, json: string): string {
  return text.slice(0, node.offset) + json + text.slice(endOf(node));
}

/** Adds a member at the end of an object, with the spacing of the member before it. */
export function addMember(text: string, object: Node, name: string, json: string): string {
  const [last, beforeLast] = [object.children?.at(-1), object.children?.at(-2)];
  const insertAt = (position: number, added: string) => text.slice(0, position) + added + text.slice(position);
  if (!last) return insertAt(object.offset + 1, `${JSON.stringify(name)}:${json}`);

  const [lastName, lastValue] = last.children as [Node, Node];
  const colon = text.slice(endOf(lastName), lastValue.offset);
  const spaceAfterComma = text.slice(object.offset + 1, last.offset) || (colon.endsWith(' ') ? ' ' : '');
  const separator = beforeLast ? text.slice(endOf(beforeLast), last.offset) : `,${spaceAfterComma}`;
  return insertAt(endOf(last), separator + JSON.stringify(name) + colon + json);
}

/** Removes a value from its object or array, with its name and one separator. */
export function removeNode(text: string, node: Node): string {
  const entry = node.parent?.type === 'property' ? node.parent : node;
  const { offset: parentStart, children: entries = [] } = entry.parent as Node;
  const index = entries.indexOf(entry);
  const [previous, next] = [entries[index - 1], entries[index + 1]];
  if (next) return text.slice(0, entry.offset) + text.slice(next.offset);
  return text.slice(0, previous ? endOf(previous) : parentStart + 1) + text.slice(endOf(entry));
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
