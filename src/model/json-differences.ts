import type { Node } from 'jsonc-parser';
import { parseJsonTree, sourceOfNode } from './json-member.ts';
import type { MemberPath } from './member-path.ts';

/** One member's JSON before and after, as it is written. `null` means that the member is absent. */
export interface MemberDifference {
  path: MemberPath;
  from: string | null;
  to: string | null;
}

/** Members below this depth are compared as text, so that no value can overflow the stack. */
const MAX_DEPTH = 100;

/**
 * The members in which two JSON texts differ. Spacing, escapes and the order of names are no difference. Numbers are
 * compared as they are written, because a double may not tell them apart. Returns nothing if a text is not JSON.
 */
export function jsonDifferences(fromText: string, toText: string): MemberDifference[] | undefined {
  const fromTree = parseJsonTree(fromText);
  const toTree = fromTree && parseJsonTree(toText);
  if (!toTree) return undefined;

  function compare(path: MemberPath, before: Node | undefined, after: Node | undefined): MemberDifference[] {
    const from = before ? sourceOfNode(fromText, before) : null;
    const to = after ? sourceOfNode(toText, after) : null;
    if (from === to) return [];
    if (before && after && before.type === after.type && path.length < MAX_DEPTH) {
      if (before.type === 'string' && before.value === after.value) return [];
      if (before.type === 'array') return compareArrays(path, before.children ?? [], after.children ?? []);
      const [oldMembers, newMembers] = [membersByName(before), membersByName(after)];
      if (oldMembers && newMembers) {
        const names = new Set([...oldMembers.keys(), ...newMembers.keys()]);
        return [...names].flatMap((name) => compare([...path, name], oldMembers.get(name), newMembers.get(name)));
      }
    }
    return [{ path, from, to }];
  }

  /** An equal end is left out, so that removing one element is not shown as a change of each later one. */
  function compareArrays(path: MemberPath, before: Node[], after: Node[]): MemberDifference[] {
    let [oldLength, newLength] = [before.length, after.length];
    const haveSameEnd = () =>
      sourceOfNode(fromText, before[oldLength - 1] as Node) === sourceOfNode(toText, after[newLength - 1] as Node);
    while (oldLength > 0 && newLength > 0 && haveSameEnd()) [oldLength, newLength] = [oldLength - 1, newLength - 1];
    const [oldElements, newElements] = [before.slice(0, oldLength), after.slice(0, newLength)];
    const longer = oldLength > newLength ? oldElements : newElements;
    return longer.flatMap((_, index) => compare([...path, index], oldElements[index], newElements[index]));
  }

  return compare([], fromTree, toTree);
}

/** Returns nothing unless the node is an object in which each name occurs once. */
function membersByName({ type, children = [] }: Node): Map<string, Node | undefined> | undefined {
  if (type !== 'object') return undefined;
  const members = new Map(children.map(({ children: [name, value] = [] }) => [name?.value as string, value]));
  return members.size === children.length ? members : undefined;
}
