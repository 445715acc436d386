import { isSeq, type ParsedNode, type YAMLMap } from 'yaml';
import type { Change } from '../../model/change.ts';
import { RunError } from '../../util/errors.ts';
import { type EditContext, editMap, type MapPatch } from '../edit/rewrite.ts';
import { contentEnd, deletion, lineStart, nextLine } from '../edit/text.ts';
import { valueAtPath, type YamlPath } from '../read/paths.ts';
import type { Amendment } from './map-edit.ts';
import { spotAt } from './nodes.ts';
import { withLastKey } from './pointer.ts';

/** Edits a JSON patch operation on one key, which can get another name or value, or go. */
export function amendOperation(
  scene: EditContext,
  root: unknown,
  path: YamlPath,
  pointer: string,
  changes: Change[],
): Amendment {
  const { node, parent } = spotAt(scene, path) ?? {};
  const operation = valueAtPath(root, path) as Record<string, unknown>;
  const own = changes.find(({ from }) => from !== null);
  const added = changes.filter((change) => change !== own);
  if (!own || added.length > Number(own.to === null)) {
    throw new RunError(`a JSON patch operation holds one key; add one for ${added.at(-1)?.key} by hand`);
  }
  const [{ key, to } = own] = added;
  if (to === null) return withoutOperation(scene, path, node as ParsedNode, parent, operation);

  const patch: MapPatch = {
    ...(key === own.key ? {} : { [pointer]: withLastKey(String(operation[pointer]), key) }),
    ...(to === own.from ? {} : { value: to }),
  };
  const siblings = valueAtPath(root, path.slice(0, -1)) as unknown[];
  if (patch.path && siblings.some((other) => valueAtPath(other, ['path']) === patch.path)) {
    throw new RunError(`its JSON patch already has an operation on ${key}; keep one of the two by hand`);
  }
  return {
    splices: editMap(scene, node as YAMLMap.Parsed, patch, { path: [], step: 2 }),
    revise: (revision) => Object.assign(revision.open(path), patch),
  };
}

function withoutOperation(
  { source }: EditContext,
  path: YamlPath,
  node: ParsedNode,
  list: unknown,
  { op }: Record<string, unknown>,
): Amendment {
  if (!isSeq(list) || list.flow || list.items.length === 1 || op === 'move' || op === 'copy') {
    throw new RunError(
      'its JSON patch operation has to go, and the patch with it if that is the last; do that by hand',
    );
  }
  const dash = source.lastIndexOf('-', node.range[0] - 1);
  return {
    splices: [deletion(lineStart(source, dash), nextLine(source, contentEnd(source, node)))],
    revise: (revision) => revision.drop(path),
  };
}
