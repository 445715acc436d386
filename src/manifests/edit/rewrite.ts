import { isDeepStrictEqual } from 'node:util';
import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { YAML_NULL_PATTERN } from '../../formats/yaml.ts';
import { type Change, mergePatch } from '../../model/change.ts';
import { RunError } from '../../util/errors.ts';
import type { Manifest } from '../read/manifest.ts';
import { valueAtPath } from '../read/paths.ts';
import { blockStyle, replaceBlockScalar } from './block-style.ts';
import { flowStyle } from './flow-style.ts';
import { type Rename, renamesIn } from './renames.ts';
import { formatScalar } from './scalars.ts';
import { mergedKeys, refuseSharing, refuseSharingWithin } from './sharing.ts';
import type { SyntaxTree } from './syntax-tree.ts';
import {
  type Addition,
  colonEnd,
  columnOf,
  insertion,
  isBlockScalar,
  keyOf,
  type MapEntry,
  type Splice,
} from './text.ts';

export interface MapPatch {
  [key: string]: string | null | MapPatch;
}

export interface EditContext extends SyntaxTree {
  renames: Rename[];
  /** The style of new keys and values: JSON stays JSON. */
  quoting: Scalar.Type;
}

/** The smallest edits of the text that make the changes. Throws where YAML would carry them to another place. */
export function splicesFor(tree: SyntaxTree, manifest: Manifest, changes: Change[]): Splice[] {
  const { object, path } = manifest;
  const scene = editContextOf(tree, renamesIn(manifest, changes));
  let node: unknown = tree.document.contents;
  for (const step of path.slice(tree.root.length)) {
    refuseSharing(scene, node, 'items');
    node = isMap(node) || isSeq(node) ? node.get(step, true) : undefined;
  }
  const within = tree.root.slice(path.length) as string[];
  const patch = valueAtPath(mergePatch(object.kind, changes), within) as MapPatch;
  return editMap(scene, asMap(scene, node, 'the object'), patch, { path: within, step: 2 });
}

export function editContextOf(tree: SyntaxTree, renames: Rename[]): EditContext {
  const [error] = tree.document.errors;
  if (error) {
    throw new RunError(`its YAML is not strictly valid (${error.message.replace(/: .*/s, '')}); mend that first`);
  }
  const root = tree.document.contents;
  const first = isSeq(root) ? root.items[0] : root;
  const key = isMap(first) && first.flow && first.items[0]?.key;
  return { ...tree, renames, quoting: isScalar(key) && key.type === 'QUOTE_DOUBLE' ? 'QUOTE_DOUBLE' : 'PLAIN' };
}

export function editMap(
  scene: EditContext,
  map: YAMLMap.Parsed,
  patch: MapPatch,
  { path, step }: { path: string[]; step: number },
): Splice[] {
  const { source } = scene;
  const style = map.flow ? flowStyle(source, map, scene.quoting) : blockStyle(source, map, step);
  const byKey = entriesByKey(map);
  const merged = mergedKeys(scene, byKey.get('<<') ?? []);
  const renames = new Map(
    scene.renames
      .filter((rename) => isDeepStrictEqual(rename.path, path) && byKey.has(rename.old) && !byKey.has(rename.key))
      .map((rename) => [rename.old, rename]),
  );
  const newKeys = new Set([...renames.values()].map(({ key }) => key));
  const splices: (Splice | Splice[])[] = [];
  const removed: MapEntry[] = [];
  const additions: Addition[] = [];

  for (const [key, wanted] of Object.entries(patch)) {
    // Parsers disagree on whether a key or a merge wins, and a merged key cannot be removed.
    if (merged.has(key)) throw new RunError(`${key} comes from an alias through a << merge; write it out first`);
    const entries = byKey.get(key) ?? [];
    const entry = entries.at(-1);
    const rename = renames.get(key);

    if (!entry) {
      if (!newKeys.has(key)) additions.push(...additionsOf({ [key]: wanted }));
    } else if (rename) {
      refuseSharing(scene, entry.key, key);
      splices.push(replaceScalar(entry.key, rename.key, map));
      if (rename.value !== undefined) splices.push(replaceValue(scene, entry, rename.value, map));
      removed.push(...entries.slice(0, -1));
    } else if (wanted === null || (typeof wanted === 'object' && empties(entry.value, wanted))) {
      for (const { value } of entries) refuseSharingWithin(scene, value, key);
      removed.push(...entries);
    } else if (typeof wanted === 'string') {
      splices.push(replaceValue(scene, entry, wanted, map));
    } else if (isVacant(entry.value)) {
      refuseSharing(scene, entry.value, key);
      splices.push(style.fill(entry, additionsOf(wanted)));
    } else {
      const inner = asMap(scene, entry.value, key);
      const innerStep = inner.flow ? step : columnOf(source, inner.range[0]) - columnOf(source, entry.key.range[0]);
      splices.push(editMap(scene, inner, wanted, { path: [...path, key], step: innerStep }));
    }
  }
  return [...splices.flat(), ...style.resize(new Set(removed), additions)];
}

/** A key may be repeated. */
function entriesByKey(map: YAMLMap.Parsed): Map<string, MapEntry[]> {
  const byKey = new Map<string, MapEntry[]>();
  for (const entry of map.items) {
    const entries = byKey.get(keyOf(entry)) ?? [];
    entries.push(entry);
    byKey.set(keyOf(entry), entries);
  }
  return byKey;
}

export function replaceValue(scene: EditContext, entry: MapEntry, text: string, map: YAMLMap.Parsed): Splice {
  const { value } = entry;
  if (!isAlias(value)) refuseSharing(scene, value, keyOf(entry));
  if (isScalar(value) && isBlockScalar(value)) return replaceBlockScalar(scene.source, value, text);
  if (value && value.range[0] < value.range[1]) return replaceScalar(value, text, map, scene.quoting);
  return insertion(colonEnd(scene.source, entry), ` ${formatScalar(text, 'PLAIN', map.flow ?? false)}`);
}

function replaceScalar(node: ParsedNode, text: string, map: YAMLMap.Parsed, quoting: Scalar.Type = 'PLAIN'): Splice {
  const style = isScalar(node) && node.type !== 'PLAIN' ? node.type : quoting;
  return { start: node.range[0], end: node.range[1], text: formatScalar(text, style, map.flow ?? false) };
}

function additionsOf(patch: MapPatch): Addition[] {
  return Object.entries(patch).flatMap(([key, value]): Addition[] => {
    if (value === null) return [];
    return [[key, typeof value === 'string' ? value : additionsOf(value)]];
  });
}

/** Whether the patch leaves nothing in the map. */
function empties(node: ParsedNode | null, patch: MapPatch): boolean {
  if (!isMap(node) || node.items.length === 0) return false;
  const removes = (key: string, value: ParsedNode | null) => {
    const wanted = Object.hasOwn(patch, key) ? patch[key] : undefined;
    return wanted === null || (typeof wanted === 'object' && empties(value, wanted));
  };
  const keys = new Set(node.items.map(keyOf));
  return (
    node.items.every((entry) => removes(keyOf(entry), entry.value)) && Object.keys(patch).every((key) => keys.has(key))
  );
}

function isVacant(node: ParsedNode | null): boolean {
  return (
    node === null ||
    (isScalar(node) && node.type === 'PLAIN' && YAML_NULL_PATTERN.test(node.source)) ||
    (isMap(node) && node.items.length === 0)
  );
}

function asMap(scene: EditContext, node: unknown, name: string): YAMLMap.Parsed {
  refuseSharing(scene, node, name);
  if (!isMap(node)) throw new RunError(`${name} is not a map`);
  return node as YAMLMap.Parsed;
}
