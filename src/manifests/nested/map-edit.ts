import { isMap, type YAMLMap } from 'yaml';
import type { Change } from '../../model/change.ts';
import { isRecord } from '../../model/object.ts';
import { RunError } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';
import { type EditContext, editMap, type MapPatch } from '../edit/rewrite.ts';
import { DELETION } from '../edit/scalars.ts';
import { colonEnd, insertion, matchAt, type Splice } from '../edit/text.ts';
import { type Revision, valueAtPath, type YamlPath } from '../read/paths.ts';
import { spotAt, spotIn } from './nodes.ts';

/** One place's edit: as text, and as what the text must then mean. */
export interface Amendment {
  splices: Splice[];
  revise: (revision: Revision) => void;
}

/**
 * Edits a map where its keys are written, whoever else shares them. A value that is only renamed stays as it is typed,
 * since a chart may render `9090` and `"9090"` differently, unless `quotes` says that it has to be a string.
 */
export function amendMap(
  scene: EditContext,
  root: unknown,
  path: YamlPath,
  changes: Change[],
  quotes: boolean,
): Amendment {
  const { node, entry, parent } = spotAt(scene, path) ?? {};
  const before = valueAtPath(root, path);
  if (!isMap(node) || !entry || !isRecord(before)) throw new RunError('its YAML cannot be followed; edit it by hand');
  const map = node as YAMLMap.Parsed;
  const removed = new Map(changes.filter(({ to }) => to === null).map(({ key, from }) => [key, from]));
  const moves = changes.filter(({ renamed, from, source = '' }) => renamed && from === null && removed.has(source));
  const carries = (change: Change) => {
    const { source = '', to } = change;
    const isFit = !quotes || typeof before[source] === 'string' || to === DELETION;
    return moves.includes(change) && !Object.hasOwn(before, change.key) && removed.get(source) === to && isFit;
  };

  const after = { ...before };
  for (const change of changes) {
    const { key, to, source = key } = change;
    if (to !== null && !carries(change) && typeof (before[source] ?? '') === 'object') {
      throw new RunError(`${source} holds a map or a list, not text`);
    }
    if (to === null) delete after[key];
    else after[key] = carries(change) ? before[source] : to === DELETION ? null : to;
  }

  const name = String(path.at(-1));
  const isEmptied = Object.keys(after).length === 0;
  const siblings = isMap(parent) ? parent.items.length - 1 : 0;
  // Elsewhere an empty map has to stay, as its parent could become null, which deletes a chart's defaults.
  if (isEmptied && path.at(-2) === 'metadata' && siblings > 0 && !map.anchor) {
    return {
      splices: editMap(scene, parent as YAMLMap.Parsed, { [name]: patchOf(changes) }, { path: [], step: 2 }),
      revise: setting(path, undefined),
    };
  }

  const renames = moves.map((move) => ({
    path: [],
    old: move.source as string,
    key: move.key,
    value: carries(move) ? undefined : (move.to as string),
  }));
  const ownerOf = (change: Change) =>
    spotIn(scene, map, moves.includes(change) ? (change.source as string) : change.key);
  // A merged key and its override can be renamed together, whichever of them a parser lets win.
  const seen = renames.length * 2 === changes.length && moves.every(carries) ? { ...scene, targets: new Map() } : scene;
  const splices = [...groupBy(changes, (change) => ownerOf(change)?.parent ?? map)].flatMap(([owner, own]) =>
    editMap({ ...seen, renames }, owner as YAMLMap.Parsed, patchOf(own), { path: [], step: 2 }),
  );
  if (isEmptied && !map.flow && entry.value === map) {
    const colon = colonEnd(scene.source, entry);
    splices.push(insertion(colon + (matchAt(scene.source, colon, /[ \t]+&\S+/y)?.length ?? 0), ' {}'));
  }
  return { splices, revise: setting(path, after) };
}

/** Made out here, so that it does not keep a syntax tree alive for each item of a List. */
function setting(path: YamlPath, map: object | undefined): Amendment['revise'] {
  return (revision) => {
    const [parent, name] = [revision.open(path.slice(0, -1)), String(path.at(-1))];
    if (map) parent[name] = map;
    else delete parent[name];
  };
}

function patchOf(changes: Change[]): MapPatch {
  return Object.fromEntries(changes.map(({ key, to }) => [key, to]));
}
