import type { Reason } from '../../model/diagnostics/diagnostic.ts';
import { type MemberPath, pathContains } from '../../model/member-path.ts';

/** An edit of one part of a value. Several of them can work on the same key. */
export type PartEdit = ItemEdit | MemberEdit;

/** An edit of a comma-separated list. */
export interface ItemEdit {
  type: 'add-item' | 'remove-item';
  items: string[];
  /** True if removing the last item removes the key. Otherwise that fails. */
  allowsEmpty: boolean;
}

/** An edit of one member of a JSON value. */
export type MemberEdit = { path: MemberPath } & (
  | /** `text` is the value of a plain `=`, which may only add a member or replace a string. */
  { type: 'set-member'; json: string; text?: string }
  | { type: 'remove-member' }
  | { type: 'rewrite-member'; rewrite: (text: string) => string }
);

/** The value after the edits of its parts. `null` means that the key is absent. */
export type EditedValue =
  | {
      value: string | null;
      /** The members that had another value, and that a `--set` replaced. */
      replacedMembers?: MemberPath[];
    }
  | { problem: Reason };

/** Whether two edits of one value contradict each other, or would depend on their order. */
export function partEditsConflict(a: PartEdit, b: PartEdit): boolean {
  if ('items' in a && 'items' in b) return a.type !== b.type && a.items.some((item) => b.items.includes(item));
  if ('items' in a || 'items' in b) return true;
  if (a.type === 'remove-member' && b.type === 'remove-member') return false;
  return pathContains(a.path, b.path) || pathContains(b.path, a.path);
}
