import { groupBy } from '../../util/group-by.ts';
import { shortHash } from '../../util/short-hash.ts';
import { type FieldKey, isNestedField, type NestedField } from '../field.ts';
import { getFieldByPath, isRecord, type KubeObject } from '../object.ts';
import { withSecretDataRedacted } from '../secrets.ts';
import type { ValuePath } from '../value-path.ts';
import { describeValuePath, parseValuePath } from './path.ts';
import { isAnnotationMapName } from './role.ts';

/** How to find a map again whose path has list positions. An item may move between a plan, its apply and its undo. */
export interface MapInList {
  field: NestedField;
  /** The keys that the edit changes. The hashes leave them out, so they are the same before and after the edit. */
  editedKeys: string[];
  /** One for each list on the path, from the outside in. */
  items: ItemFingerprint[];
}

interface ItemFingerprint {
  /** A hash of the item's content. */
  content: string;
  /** How many items of the list have that content, and which of them this is, from 0. */
  count: number;
  position: number;
  /** Hashes of parts of the item that no other item has. They find the item after a change to its other parts. */
  parts: string[];
}

/** Records the list items that lead to these keys. Returns nothing if none of the keys is in a list. */
export function recordMapsInLists(object: KubeObject, fieldKeys: FieldKey[]): MapInList[] | undefined {
  const inLists = fieldKeys.filter(({ field }) => isNestedField(field) && parseValuePath(field).some(isPosition));
  if (inLists.length === 0) return undefined;
  const editedKeys = [...new Set(inLists.map(({ key }) => key))];
  const hashesOf = listHasher(object);
  return [...new Set(inLists.map(({ field }) => field as NestedField))].map((field) => {
    const path = parseValuePath(field);
    const items = path.flatMap((segment, depth) => {
      if (!isPosition(segment)) return [];
      const { hashesByItem, itemsWith } = hashesOf(path.slice(0, depth), editedKeys);
      const [content = '', ...parts] = hashesByItem[segment] ?? [];
      const equalItems = itemsWith(content);
      const uniqueParts = parts.filter((part) => itemsWith(part).length === 1);
      return { content, count: equalItems.length, position: equalItems.indexOf(segment), parts: uniqueParts };
    });
    return { field, editedKeys, items };
  });
}

/** The path that each map has now, in the same order. It is `undefined` if an item is gone or cannot be told apart. */
export function currentPathsOfMapsInArrays(object: KubeObject, maps: MapInList[]): (NestedField | undefined)[] {
  const hashesOf = listHasher(object);
  return maps.map(({ field, editedKeys, items }) => {
    const remainingItems = [...items];
    const path: ValuePath = [];
    for (const segment of parseValuePath(field)) {
      const found = isPosition(segment) ? findItem(remainingItems.shift(), hashesOf(path, editedKeys)) : segment;
      if (found === undefined) return undefined;
      path.push(found);
    }
    return describeValuePath(path) as NestedField;
  });
}

function findItem(item: ItemFingerprint | undefined, { itemsWith }: ListHashes): number | undefined {
  if (!item) return undefined;
  const equalItems = itemsWith(item.content);
  if (equalItems.length > 0) return equalItems.length === item.count ? equalItems[item.position] : undefined;
  return item.parts.map(itemsWith).find((indexes) => indexes.length === 1)?.[0];
}

interface ListHashes {
  /** For each item: the hash of its content, and then those of its parts. */
  hashesByItem: string[][];
  itemsWith: (hash: string) => number[];
}

/** Hashes each list only once, however many of its items are edited. */
function listHasher(object: KubeObject): (listPath: ValuePath, editedKeys: string[]) => ListHashes {
  // The hashes are stored, and a short secret could be guessed from its hash.
  const redacted = withSecretDataRedacted(object);
  const known = new Map<unknown, { keys: string; hashes: ListHashes }>();
  return (listPath, editedKeys) => {
    const list = getFieldByPath(redacted, listPath);
    const keys = editedKeys.join();
    const earlier = known.get(list);
    if (earlier?.keys === keys) return earlier.hashes;
    const hashesByItem = (Array.isArray(list) ? list : []).map((item) => hashesOfItem(item, editedKeys));
    const byHash = groupBy(
      hashesByItem.flatMap((hashes, index) => hashes.map((hash) => ({ hash, index }))),
      ({ hash }) => hash,
    );
    const hashes = { hashesByItem, itemsWith: (hash: string) => byHash.get(hash)?.map(({ index }) => index) ?? [] };
    known.set(list, { keys, hashes });
    return hashes;
  };
}

/** An item with a name is the same item for as long as it has that name. Any other item is identified by all its fields except its annotations. */
function hashesOfItem(item: unknown, editedKeys: string[]): string[] {
  const name = [['name'], ['metadata', 'name'], ['metadata', 'namespace'], ['kind']].map((path) => {
    const value = getFieldByPath(item, path);
    return typeof value === 'string' ? value : '';
  });
  const texts = [
    `content ${contentAsText(item, (key) => editedKeys.includes(key))}`,
    `without annotations ${contentAsText(item, () => true)}`,
    ...(name[0] || name[1] ? [`name ${JSON.stringify(name)}`] : []),
  ];
  return texts.map((text) => shortHash(text, 16));
}

/** Empty maps are left out, because the server drops some of them. */
function contentAsText(value: unknown, isIgnored: (annotation: string) => boolean, name?: string): string {
  if (Array.isArray(value)) return `[${value.map((item) => contentAsText(item, isIgnored))}]`;
  if (!isRecord(value)) return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const members = Object.keys(value)
    .filter((key) => !(isAnnotationMapName(name) && isIgnored(key)))
    .sort()
    .flatMap((key) => {
      const text = contentAsText(value[key], isIgnored, key);
      return text === '{}' ? [] : `${JSON.stringify(key)}:${text}`;
    });
  return `{${members}}`;
}

function isPosition(segment: string | number): segment is number {
  return typeof segment === 'number';
}
