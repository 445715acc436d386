import { isDeepStrictEqual } from 'node:util';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { isRecord } from '../../model/object.ts';
import { type ValuePath, valueAtPath } from '../../model/value-path.ts';
import type { FileEdit, MapEdit } from './file-edit.ts';

/**
 * What should happen to a value, and to the values inside it. All the edits of a document form one such tree.
 * The tree gives the value that the document should have, and it guides the edit of the text.
 */
export class EditTree {
  children?: Map<string | number, EditTree>;
  /** The new value. `undefined` means that no new value is given. */
  value?: unknown;
  isRemoved?: boolean;
  isRemovedIfEmpty?: boolean;
  /** The key of the same map whose value this key gets. */
  renamedFrom?: string;
  /** The key of the same map that `value` comes from. */
  copiedFrom?: string;
  /** For an item of a list: the edits of the copies of it that are inserted after it. */
  copies?: EditTree[];
  /** This is private so that two trees are deeply equal if they do the same, whoever asked for them. */
  #owners?: FileEdit[];

  constructor(content?: Partial<EditTree>, owners?: FileEdit[]) {
    Object.assign(this, content);
    this.#owners = owners;
  }

  /** The edits that fail if this part of the tree cannot be written. */
  owners(): FileEdit[] {
    return this.#owners ?? [...(this.children?.values() ?? [])].flatMap((child) => child.owners());
  }

  /** The tree at the path. It is created if it does not exist. */
  at(path: ValuePath): EditTree {
    return path.reduce((tree: EditTree, key) => tree.children?.get(key) ?? tree.set(key, new EditTree()), this);
  }

  find(path: ValuePath): EditTree | undefined {
    return path.reduce((tree: EditTree | undefined, key) => tree?.children?.get(key), this);
  }

  set(key: string | number, child: EditTree): EditTree {
    this.children ??= new Map();
    this.children.set(key, child);
    return child;
  }
}

/** What a node means before and after the edits. `after` is `undefined` if the node is removed. */
export interface ValueChange {
  before: unknown;
  after: unknown;
  edit?: EditTree;
}

/** What happens to one entry or item. `oldKey` is its key before the edits. */
export function changeAt({ before, after, edit }: ValueChange, key: string | number, oldKey = key): ValueChange {
  return { before: valueAtPath(before, [oldKey]), after: valueAtPath(after, [key]), edit: edit?.children?.get(key) };
}

/** The value after the edits, or `undefined` if it is removed. It shares every part that is not edited with `before`. */
export function valueAfterEdits(before: unknown, edit: EditTree | undefined): unknown {
  if (edit?.isRemoved) return undefined;
  if (edit?.value !== undefined) return edit.value;
  const children = edit?.children;
  if (!children) return before;
  if (Array.isArray(before)) {
    return before.flatMap((item, index) => {
      const child = children.get(index);
      if (!child) return [item];
      return [child, ...(child.copies ?? [])]
        .map((each) => valueAfterEdits(item, each))
        .filter((value) => value !== undefined);
    });
  }
  const entries = new Map<string | number, unknown>(Object.entries(before ?? {}));
  for (const [key, child] of children) {
    const value = valueAfterEdits(valueAtPath(before, [child.renamedFrom ?? key]), child);
    if (value === undefined) entries.delete(key);
    else entries.set(key, value);
  }
  if (entries.size > 0) return Object.fromEntries(entries);
  if (!hasEntries(before)) return before;
  return edit.isRemovedIfEmpty ? undefined : {};
}

export function hasEntries(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && Object.keys(value).length > 0;
}

/** Adds the edit of the map at `path` to the tree of a document. Returns a reason to fail if it would destroy a value. */
export function addMapEdit(
  root: EditTree,
  document: unknown,
  path: ValuePath,
  edit: MapEdit,
  owner: FileEdit,
): Reason | undefined {
  let map = document;
  for (let depth = 0; depth <= path.length; depth++) {
    const key = path[depth];
    if (typeof key === 'number' ? !Array.isArray(map) || key >= map.length : !isRecord(map ?? {})) {
      return reason('yaml-not-a-map', { name: path[depth - 1]?.toString() });
    }
    if (key !== undefined) map = valueAtPath(map, [key]);
  }

  const tree = root.at(path);
  for (const keyEdit of edit.keys) {
    const { key, value, source = key } = keyEdit;
    const oldValue = valueAtPath(map, [source]);
    if (keyEdit.action === 'set' && keyEdit.mayChangeType) {
      tree.set(key, treeToReplace(oldValue, value, owner));
      continue;
    }
    if (value !== undefined && !edit.holdsOnlyStrings && typeof (oldValue ?? '') === 'object') {
      return reason('nested-value-not-text', { key: source });
    }
    const content =
      keyEdit.action === 'rename'
        ? { renamedFrom: source, value: value === oldValue ? undefined : value }
        : { copiedFrom: source, value, isRemoved: keyEdit.action === 'remove' };
    tree.set(key, new EditTree(content, [owner]));
  }

  if (edit.whenEmpty === 'remove') {
    tree.isRemovedIfEmpty = Object.keys(valueAtPath(document, path.slice(0, -1)) ?? {}).length > 1;
  } else if (edit.whenEmpty === 'remove with parents') {
    for (let depth = 1; depth <= path.length; depth++) root.at(path.slice(0, depth)).isRemovedIfEmpty = true;
  }
  return undefined;
}

/** A map is changed key by key, so that the entries which stay keep their order, spelling and comments. */
function treeToReplace(before: unknown, after: unknown, owner: FileEdit): EditTree {
  if (!hasEntries(before) || !hasEntries(after))
    return new EditTree({ value: after, isRemoved: after === undefined }, [owner]);
  const tree = new EditTree({}, [owner]);
  for (const key of Object.keys({ ...before, ...after })) {
    const [oldValue, value] = [valueAtPath(before, [key]), valueAtPath(after, [key])];
    if (!isDeepStrictEqual(oldValue, value)) tree.set(key, treeToReplace(oldValue, value, owner));
  }
  return tree;
}
