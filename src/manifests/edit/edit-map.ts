import { isDeepStrictEqual } from 'node:util';
import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { YAML_NULL_PATTERN } from '../../formats/yaml.ts';
import { type Change, fieldKeyPath, toMergePatch } from '../../model/change.ts';
import { reason } from '../../model/diagnostics/diagnostic.ts';
import { groupBy } from '../../util/group-by.ts';
import type { Manifest } from '../read/manifest.ts';
import { valueAtPath } from '../read/yaml-path.ts';
import { assertNoAnchorInUse, assertNotShared, keysFromMerges } from './anchors.ts';
import { blockMapEditor, replaceBlockScalar } from './block-style.ts';
import { EditRefusedError } from './edit-refused.ts';
import { flowMapEditor } from './flow-style.ts';
import type { NewMapEntry } from './map-editor.ts';
import { findInPlaceRenames, type InPlaceRename } from './renames.ts';
import { formatScalar, isBlockScalar, type NewScalar, YAML_NULL } from './scalars.ts';
import { keyOfEntry, type YamlMapEntry } from './syntax-nodes.ts';
import type { SyntaxTree } from './syntax-tree.ts';
import { insertText, type TextEdit } from './text-edits.ts';
import { columnInLine, positionAfterColon } from './text-positions.ts';

/** A JSON merge patch for a YAML map: a string sets a key, `null` removes it, and an object patches an inner map. */
export interface YamlMapPatch {
  [key: string]: NewScalar | null | YamlMapPatch;
}

export interface YamlEditContext extends SyntaxTree {
  renames: InPlaceRename[];
  /** How new keys and values are quoted. A JSON document needs double quotes to stay valid JSON. */
  quoting: Scalar.Type;
}

const DEFAULT_INDENT_WIDTH = 2;

/** The smallest text edits that make the changes to one object. Throws `EditRefusedError` if that cannot be done safely. */
export function textEditsForObject(tree: SyntaxTree, manifest: Manifest, changes: Change[]): TextEdit[] {
  const { object, path } = manifest;
  const context = createYamlEditContext(tree, findInPlaceRenames(manifest, changes));
  let node: unknown = tree.document.contents;
  for (const segment of path.slice(tree.rootPath.length)) {
    assertNotShared(context, node, 'items');
    node = isMap(node) || isSeq(node) ? node.get(segment, true) : undefined;
  }
  const pathInObject = tree.rootPath.slice(path.length) as string[];
  const deletions = changes.flatMap((change) =>
    change.deletion === 'added' ? { path: fieldKeyPath(object.kind, change), value: YAML_NULL } : [],
  );
  const patch = valueAtPath(toMergePatch(object.kind, changes, deletions), pathInObject) as YamlMapPatch;
  return textEditsForYamlMap(context, asEditableMap(context, node), patch, pathInObject);
}

export function createYamlEditContext(tree: SyntaxTree, renames: InPlaceRename[]): YamlEditContext {
  const [error] = tree.document.errors;
  if (error)
    throw new EditRefusedError(reason('yaml-not-strictly-valid', { cause: error.message.replace(/: .*/s, '') }));
  const root = tree.document.contents;
  const firstMap = isSeq(root) ? root.items[0] : root;
  const firstKey = isMap(firstMap) && firstMap.flow && firstMap.items[0]?.key;
  const isJson = isScalar(firstKey) && firstKey.type === 'QUOTE_DOUBLE';
  return { ...tree, renames, quoting: isJson ? 'QUOTE_DOUBLE' : 'PLAIN' };
}

/** The text edits that apply a patch to a map. `mapPath` selects which of the context's renames belong to this map. */
export function textEditsForYamlMap(
  context: YamlEditContext,
  map: YAMLMap.Parsed,
  patch: YamlMapPatch,
  mapPath: string[] = [],
  indentWidth = DEFAULT_INDENT_WIDTH,
): TextEdit[] {
  const { text } = context;
  const editor = map.flow ? flowMapEditor(text, map, context.quoting) : blockMapEditor(text, map, indentWidth);
  // A manifest may have the same key twice in one map. kubectl then uses the last entry.
  const entriesByKey = groupBy(map.items, keyOfEntry);
  const mergedKeys = keysFromMerges(context, entriesByKey.get('<<') ?? []);
  const renames = context.renames.filter(
    (rename) =>
      isDeepStrictEqual(rename.mapPath, mapPath) && entriesByKey.has(rename.oldKey) && !entriesByKey.has(rename.newKey),
  );
  const renamesByOldKey = new Map(renames.map((rename) => [rename.oldKey, rename]));
  const keysMadeByRenames = new Set([...renamesByOldKey.values()].map(({ newKey }) => newKey));
  const edits: (TextEdit | TextEdit[])[] = [];
  const removed: YamlMapEntry[] = [];
  const added: NewMapEntry[] = [];

  for (const [key, wanted] of Object.entries(patch)) {
    // A key that comes from a `<<` merge cannot be removed, and YAML parsers disagree on whether it can be overridden.
    if (mergedKeys.has(key)) throw new EditRefusedError(reason('yaml-value-shared', { through: 'merge', name: key }));
    const entries = entriesByKey.get(key) ?? [];
    const entry = entries.at(-1);
    const rename = renamesByOldKey.get(key);

    if (!entry) {
      if (!keysMadeByRenames.has(key)) added.push(...entriesToAdd({ [key]: wanted }));
    } else if (rename) {
      assertNotShared(context, entry.key, key);
      edits.push(replaceScalar(entry.key, rename.newKey, map));
      if (rename.newValue !== undefined) edits.push(replaceValue(context, entry, rename.newValue, map));
      removed.push(...entries.slice(0, -1));
    } else if (wanted === null || (typeof wanted === 'object' && leavesMapEmpty(entry.value, wanted))) {
      for (const { value } of entries) assertNoAnchorInUse(context, value, key);
      removed.push(...entries);
    } else if (typeof wanted !== 'object') {
      edits.push(replaceValue(context, entry, wanted, map));
    } else if (isNullOrEmptyMap(entry.value)) {
      assertNotShared(context, entry.value, key);
      edits.push(editor.fillEmptyEntry(entry, entriesToAdd(wanted)));
    } else {
      const innerMap = asEditableMap(context, entry.value, key);
      const innerIndentWidth = innerMap.flow
        ? indentWidth
        : columnInLine(text, innerMap.range[0]) - columnInLine(text, entry.key.range[0]);
      edits.push(textEditsForYamlMap(context, innerMap, wanted, [...mapPath, key], innerIndentWidth));
    }
  }
  return [...edits.flat(), ...editor.removeAndAdd(new Set(removed), added)];
}

function replaceValue(
  context: YamlEditContext,
  entry: YamlMapEntry,
  newValue: NewScalar,
  map: YAMLMap.Parsed,
): TextEdit {
  const { value } = entry;
  if (!isAlias(value)) assertNotShared(context, value, keyOfEntry(entry));
  if (isScalar(value) && isBlockScalar(value) && newValue !== YAML_NULL)
    return replaceBlockScalar(context.text, value, newValue);
  if (value && value.range[0] < value.range[1]) return replaceScalar(value, newValue, map, context.quoting);
  return insertText(positionAfterColon(context.text, entry), ` ${formatScalar(newValue, 'PLAIN', map.flow ?? false)}`);
}

function replaceScalar(
  node: ParsedNode,
  text: NewScalar,
  map: YAMLMap.Parsed,
  quoting: Scalar.Type = 'PLAIN',
): TextEdit {
  const style = isScalar(node) && node.type !== 'PLAIN' ? node.type : quoting;
  return { start: node.range[0], end: node.range[1], text: formatScalar(text, style, map.flow ?? false) };
}

function entriesToAdd(patch: YamlMapPatch): NewMapEntry[] {
  return Object.entries(patch).flatMap(([key, value]): NewMapEntry[] => {
    if (value === null) return [];
    return [[key, typeof value !== 'object' ? value : entriesToAdd(value)]];
  });
}

/** Whether the patch removes every entry of the map and adds none. */
function leavesMapEmpty(node: ParsedNode | null, patch: YamlMapPatch): boolean {
  if (!isMap(node) || node.items.length === 0) return false;
  const isRemoved = (entry: YamlMapEntry) => {
    const key = keyOfEntry(entry);
    const wanted = Object.hasOwn(patch, key) ? patch[key] : undefined;
    return wanted === null || (typeof wanted === 'object' && leavesMapEmpty(entry.value, wanted));
  };
  const existingKeys = new Set(node.items.map(keyOfEntry));
  return node.items.every(isRemoved) && Object.keys(patch).every((key) => existingKeys.has(key));
}

function isNullOrEmptyMap(node: ParsedNode | null): boolean {
  return (
    node === null ||
    (isScalar(node) && node.type === 'PLAIN' && YAML_NULL_PATTERN.test(node.source)) ||
    (isMap(node) && node.items.length === 0)
  );
}

function asEditableMap(context: YamlEditContext, node: unknown, name?: string): YAMLMap.Parsed {
  assertNotShared(context, node, name);
  if (!isMap(node)) throw new EditRefusedError(reason('yaml-not-a-map', { name }));
  return node as YAMLMap.Parsed;
}
