import { isAlias } from 'yaml';
import type { EditTree } from './edit-tree.ts';
import type { YamlMapEntry } from './syntax-nodes.ts';
import { endOfContent, matchAtPosition } from './text-positions.ts';

/**
 * The new key of each entry that is renamed in place. If the new key has an entry already, as it has after a
 * `--copy`, that entry is removed. But if it has a comment or an anchor of its own, it stays and the old one is removed.
 */
export function renamesInPlace(
  text: string,
  entries: Map<string, YamlMapEntry>,
  edit: EditTree | undefined,
): Map<string, string> {
  const newKeys = new Map<string, string>();
  const renames = [...(edit?.children ?? [])].filter(([, { renamedFrom }]) => renamedFrom !== undefined);
  const renamedKeys = new Set(renames.map(([, { renamedFrom }]) => renamedFrom));
  for (const [key, { renamedFrom: oldKey = '' }] of renames as [string, EditTree][]) {
    const existing = renamedKeys.has(key) ? undefined : entries.get(key);
    const isFree = edit?.children?.has(oldKey) && !newKeys.has(oldKey);
    if (isFree && !(existing && hasCommentOrAnchor(text, existing))) newKeys.set(oldKey, key);
  }
  return newKeys;
}

function hasCommentOrAnchor(text: string, entry: YamlMapEntry): boolean {
  const { value } = entry;
  const comment = matchAtPosition(text, endOfContent(text, entry), /[ \t]*,?[ \t]+#/y);
  const headerComment = value && matchAtPosition(text, value.range[0], /[|>]\S*[ \t]+#/y);
  return Boolean(comment || headerComment || (!isAlias(value) && value?.anchor));
}
