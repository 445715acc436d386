import { isSeq, type ParsedNode, type YAMLMap } from 'yaml';
import type { Change } from '../../model/change.ts';
import { reason } from '../../model/diagnostics/diagnostic.ts';
import { textEditsForYamlMap, type YamlEditContext, type YamlMapPatch } from '../edit/edit-map.ts';
import { EditRefusedError } from '../edit/edit-refused.ts';
import { deleteText } from '../edit/text-edits.ts';
import { endOfContent, startOfLine, startOfNextLine } from '../edit/text-positions.ts';
import { valueAtPath, type YamlPath } from '../read/yaml-path.ts';
import { findNodeAtPath } from './find-node.ts';
import { replaceLastPointerKey } from './json-pointer.ts';
import type { YamlNodeEdit } from './node-edit.ts';

/** Edits a JSON patch operation on one annotation: renames the annotation, changes its value, or removes the operation. */
export function editJsonPatchOperation(
  context: YamlEditContext,
  documentValue: unknown,
  path: YamlPath,
  pointerField: string,
  changes: Change[],
): YamlNodeEdit {
  const { node, parent } = findNodeAtPath(context, path) ?? {};
  const operation = valueAtPath(documentValue, path) as Record<string, unknown>;
  const existingKeyChange = changes.find(({ from, deletion }) => from !== null || deletion === 'removed');
  const additions = changes.filter((change) => change !== existingKeyChange);
  // An operation names one key, so a new key is possible only if it replaces the existing one.
  const allowedAdditions = existingKeyChange?.to === null ? 1 : 0;
  if (!existingKeyChange || additions.length > allowedAdditions) {
    const { key } = additions.at(-1) as Change;
    throw new EditRefusedError(reason('json-patch-not-editable', { why: 'needs another operation', key }));
  }
  const { key, to, deletion } = additions[0] ?? existingKeyChange;
  if (to === null && deletion !== 'added') return removeOperation(context, path, node as ParsedNode, parent, operation);

  const patch: YamlMapPatch = {};
  if (key !== existingKeyChange.key) patch[pointerField] = replaceLastPointerKey(String(operation[pointerField]), key);
  if (to !== existingKeyChange.from) patch.value = to;
  const allOperations = valueAtPath(documentValue, path.slice(0, -1)) as unknown[];
  if (patch.path && allOperations.some((other) => valueAtPath(other, ['path']) === patch.path)) {
    throw new EditRefusedError(reason('json-patch-not-editable', { why: 'has an operation already', key }));
  }
  return {
    textEdits: textEditsForYamlMap(context, node as YAMLMap.Parsed, patch),
    updateExpectedValue: (expected) => Object.assign(expected.editableAt(path), patch),
  };
}

function removeOperation(
  { text }: YamlEditContext,
  path: YamlPath,
  node: ParsedNode,
  list: unknown,
  { op }: Record<string, unknown>,
): YamlNodeEdit {
  if (!isSeq(list) || list.flow || list.items.length === 1 || op === 'move' || op === 'copy') {
    throw new EditRefusedError(reason('json-patch-not-editable', { why: 'cannot remove the operation' }));
  }
  const dashPosition = text.lastIndexOf('-', node.range[0] - 1);
  return {
    textEdits: [deleteText(startOfLine(text, dashPosition), startOfNextLine(text, endOfContent(text, node)))],
    updateExpectedValue: (expected) => expected.removeListItem(path),
  };
}
