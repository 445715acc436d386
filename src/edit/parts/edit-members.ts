import type { Node } from 'jsonc-parser';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { jsonDifferences } from '../../model/json-differences.ts';
import { childrenAt, parseJsonTree, textOfNode } from '../../model/json-member.ts';
import { formatKeyAndPath, type MemberPath } from '../../model/member-path.ts';
import { addMember, removeNode, replaceNode } from './json-text.ts';
import type { EditedValue, MemberEdit } from './part-edit.ts';

/** Edits members of a JSON value and keeps all its other text. A `--set` of an absent key starts from `{}`. */
export function editMembers(key: string, value: string | null, edits: MemberEdit[]): EditedValue {
  if (value === null && !edits.some(({ type }) => type === 'set-member')) return { value };
  let text = value ?? '{}';
  const replacedMembers: MemberPath[] = [];
  for (const edit of inOrderOfApplying(edits)) {
    const found = findMember(key, text, edit.path);
    if ('code' in found) return { problem: found };
    const isPresent = found.depth === edit.path.length;
    const edited = isPresent
      ? editPresentMember(key, text, found.node, edit)
      : editAbsentMember(key, text, found, edit);
    if (typeof edited !== 'string') return { problem: edited };
    if (isPresent && edit.type === 'set-member' && edited !== text) replacedMembers.push(edit.path);
    text = edited;
  }
  return { value: text, replacedMembers };
}

/** An index means the element that had it before any edit. So removals come last, the deepest and highest first. */
function inOrderOfApplying(edits: MemberEdit[]): MemberEdit[] {
  const removals = edits.filter(({ type }) => type === 'remove-member');
  const distinctRemovals = [...new Map(removals.map((edit) => [JSON.stringify(edit.path), edit])).values()];
  const lastIndex = ({ path }: MemberEdit) => (typeof path.at(-1) === 'number' ? Number(path.at(-1)) : -1);
  distinctRemovals.sort((a, b) => b.path.length - a.path.length || lastIndex(b) - lastIndex(a));
  return [...edits.filter((edit) => !removals.includes(edit)), ...distinctRemovals];
}

/** The deepest node on a path that exists, and how many steps lead to it. */
interface FoundNode {
  node: Node;
  depth: number;
}

function findMember(key: string, text: string, path: MemberPath): FoundNode | Reason {
  let node = parseJsonTree(text);
  if (!node) return reason('value-not-json', { key });
  for (const [depth, step] of path.entries()) {
    const [child, duplicate]: Node[] = childrenAt(node, step);
    if (!child) return { node, depth };
    if (duplicate) return reason('duplicate-member', { member: formatKeyAndPath(key, path.slice(0, depth + 1)) });
    node = child;
  }
  return { node, depth: path.length };
}

function editPresentMember(key: string, text: string, node: Node, edit: MemberEdit): string | Reason {
  if (edit.type === 'remove-member') return removeNode(text, node);
  const changesType = () =>
    reason('member-type-changes', { member: formatKeyAndPath(key, edit.path), type: node.type });
  const oldText = textOfNode(text, node);

  if (edit.type === 'rewrite-member') {
    const newText = edit.rewrite(oldText);
    if (newText === oldText) return text;
    if (node.type === 'string') return replaceNode(text, node, JSON.stringify(newText));
    return parseJsonTree(newText)?.type === node.type ? replaceNode(text, node, newText) : changesType();
  }
  if (edit.text !== undefined && node.type !== 'string') return changesType();
  const oldJson = node.type === 'string' ? JSON.stringify(oldText) : oldText;
  return jsonDifferences(oldJson, edit.json)?.length === 0 ? text : replaceNode(text, node, edit.json);
}

/** Only `--set` does something. It creates the objects on the way, but never an element of an array. */
function editAbsentMember(key: string, text: string, { node, depth }: FoundNode, edit: MemberEdit): string | Reason {
  if (edit.type !== 'set-member') return text;
  const member = formatKeyAndPath(key, edit.path);
  const missingSteps = edit.path.slice(depth);
  if (missingSteps.some((step) => typeof step === 'number')) return reason('member-not-creatable', { member });
  if (node.type !== 'object') {
    const parent = { member: formatKeyAndPath(key, edit.path.slice(0, depth)), type: node.type };
    return reason('member-not-creatable', { member, parent });
  }
  const [name, ...innerNames] = missingSteps as [string, ...string[]];
  const json = innerNames.reduceRight((inner, innerName) => `{${JSON.stringify(innerName)}:${inner}}`, edit.json);
  return addMember(text, node, name, json);
}
