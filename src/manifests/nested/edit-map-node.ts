import { isMap, type YAMLMap } from 'yaml';
import type { Change } from '../../model/change.ts';
import { reason } from '../../model/diagnostics/diagnostic.ts';
import { isRecord } from '../../model/object.ts';
import { groupBy } from '../../util/group-by.ts';
import { textEditsForYamlMap, type YamlEditContext, type YamlMapPatch } from '../edit/edit-map.ts';
import { EditRefusedError } from '../edit/edit-refused.ts';
import { YAML_NULL } from '../edit/scalars.ts';
import { insertText } from '../edit/text-edits.ts';
import { matchAtPosition, positionAfterColon } from '../edit/text-positions.ts';
import { valueAtPath, type YamlPath } from '../read/yaml-path.ts';
import { findNodeAtPath, findNodeInMap } from './find-node.ts';
import type { YamlNodeEdit } from './node-edit.ts';

/**
 * Edits one annotation map. Each key is edited where it is written, which may be under an anchor that other maps use.
 * A key that is only renamed keeps its value exactly as written, because a Helm chart may render `9090` and `"9090"`
 * differently. With `requiresStrings`, such a value is quoted instead.
 */
export function editAnnotationMapNode(
  context: YamlEditContext,
  documentValue: unknown,
  path: YamlPath,
  changes: Change[],
  requiresStrings: boolean,
): YamlNodeEdit {
  const { node, entry, parent } = findNodeAtPath(context, path) ?? {};
  const before = valueAtPath(documentValue, path);
  if (!isMap(node) || !entry || !isRecord(before)) {
    throw new EditRefusedError(reason('yaml-edit-unsafe', { why: 'value not found' }));
  }
  const map = node as YAMLMap.Parsed;
  const removedValues = new Map(changes.filter(({ to }) => to === null).map(({ key, from }) => [key, from]));
  const renameChanges = changes.filter(
    ({ renamed, from, source = '' }) => renamed && from === null && removedValues.has(source),
  );
  const keepsWrittenValue = (change: Change) => {
    const { key, source = '', to } = change;
    const hasAllowedType = !requiresStrings || typeof before[source] === 'string' || to === null;
    return (
      renameChanges.includes(change) &&
      !Object.hasOwn(before, key) &&
      removedValues.get(source) === to &&
      hasAllowedType
    );
  };
  const after = expectedMapAfter(before, changes, keepsWrittenValue);

  const becomesEmpty = Object.keys(after).length === 0;
  const hasSiblings = isMap(parent) && parent.items.length > 1;
  // An empty map is removed only from a `metadata` that has other keys. Anywhere else its parent could become null,
  // and in Helm values a null deletes the chart's defaults.
  if (becomesEmpty && path.at(-2) === 'metadata' && hasSiblings && !map.anchor) {
    const parentPatch = { [String(path.at(-1))]: patchFor(changes) };
    return {
      textEdits: textEditsForYamlMap(context, parent as YAMLMap.Parsed, parentPatch),
      updateExpectedValue: expectMapAt(path, undefined),
    };
  }

  const renames = renameChanges.map((change) => ({
    mapPath: [],
    oldKey: change.source as string,
    newKey: change.key,
    newValue: keepsWrittenValue(change) ? undefined : (change.to as string),
  }));
  // Editing a key that overrides a `<<` merge is normally refused, because parsers disagree on which value wins.
  // Renaming both keys is safe with any parser, so for pure renames the merges are hidden from that check.
  const onlyRenames = renames.length * 2 === changes.length && renameChanges.every(keepsWrittenValue);
  const mapContext = { ...context, renames, aliasTargets: onlyRenames ? new Map() : context.aliasTargets };
  const changesByMap = groupBy(changes, (change) => {
    const writtenKey = renameChanges.includes(change) ? (change.source as string) : change.key;
    return findNodeInMap(context, map, writtenKey)?.parent ?? map;
  });
  const textEdits = [...changesByMap].flatMap(([mapWithKeys, mapChanges]) =>
    textEditsForYamlMap(mapContext, mapWithKeys as YAMLMap.Parsed, patchFor(mapChanges)),
  );
  if (becomesEmpty && !map.flow && entry.value === map) {
    const afterColon = positionAfterColon(context.text, entry);
    const anchor = matchAtPosition(context.text, afterColon, /[ \t]+&\S+/y) ?? '';
    textEdits.push(insertText(afterColon + anchor.length, ' {}'));
  }
  return { textEdits, updateExpectedValue: expectMapAt(path, after) };
}

function expectedMapAfter(
  before: Record<string, unknown>,
  changes: Change[],
  keepsWrittenValue: (change: Change) => boolean,
): Record<string, unknown> {
  const after = { ...before };
  for (const change of changes) {
    const { key, to, source = key } = change;
    if (change.deletion === 'added') after[key] = null;
    else if (to === null) delete after[key];
    else if (keepsWrittenValue(change)) after[key] = before[source];
    else if (typeof (before[source] ?? '') === 'object') {
      throw new EditRefusedError(reason('nested-value-not-text', { key: source }));
    } else after[key] = to;
  }
  return after;
}

/**
 * This is a separate function to save memory. A closure made inside `editAnnotationMapNode` would keep the syntax tree
 * of every item of a List from being garbage collected.
 */
function expectMapAt(path: YamlPath, map: object | undefined): YamlNodeEdit['updateExpectedValue'] {
  return (expected) => {
    const parent = expected.editableAt(path.slice(0, -1));
    const name = String(path.at(-1));
    if (map) parent[name] = map;
    else delete parent[name];
  };
}

function patchFor(changes: Change[]): YamlMapPatch {
  return Object.fromEntries(changes.map(({ key, to, deletion }) => [key, deletion === 'added' ? YAML_NULL : to]));
}
