import type { Change } from '../model/change.ts';
import { type Field, readField } from '../model/field.ts';
import { covers, isPrefix } from '../model/keys.ts';
import { type KubeObject, type Strings, valueAt } from '../model/object.ts';
import { compareText } from '../wording.ts';
import type { Edit } from './edit.ts';

interface Write {
  edit: Edit;
  key: string;
  to: string | null;
  source?: string;
}

/**
 * What the edits would write, each reading the annotations in `field` as they are now, with the edit that asks for
 * it. Some of it may be there already. A conflict is two prefix edits that disagree about a key.
 */
export function computeWrites(
  object: KubeObject,
  edits: Edit[],
  field: Field,
): { writes: { change: Change; edit: Edit }[]; conflict?: string } {
  const annotations = readField(object, field);
  const exact = edits.filter(({ key }) => !isPrefix(key)).flatMap((edit) => exactWrites(edit, annotations));
  const prefixed = edits.filter(({ key }) => isPrefix(key)).flatMap((edit) => prefixWrites(edit, annotations, exact));

  const byKey = new Map<string, Write>();
  for (const write of [...exact, ...prefixed]) {
    const id = `${write.edit.field} ${write.key}`;
    const other = byKey.get(id);
    if (other && other.to !== write.to) {
      const flags = [...new Set([other.edit.flag, write.edit.flag])].sort().join(' and ');
      return { writes: [], conflict: `${flags} would write ${write.key} twice` };
    }
    byKey.set(id, write);
  }

  const writes = [...byKey]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, { edit, key, to, source }]) => {
      const from = valueAt(readField(object, edit.field), key);
      return {
        edit,
        change: { field: edit.field, key, from, to, source, renamed: edit.action === 'rename' && to !== null },
      };
    });
  return { writes };
}

function exactWrites(edit: Edit, annotations: Strings): Write[] {
  const { key } = edit;
  if (edit.action === 'set') return [{ edit, key, to: edit.value }];
  if (edit.action === 'remove') return [{ edit, key, to: null }];

  const value = valueAt(annotations, edit.action === 'rewrite' ? key : edit.source);
  if (value === null) return [];
  if (edit.action === 'rewrite') return [{ edit, key, to: edit.rewrite(value) }];
  const copy = { edit, key, to: value, source: edit.source };
  return edit.action === 'copy' ? [copy] : [copy, { edit, key: edit.source, to: null }];
}

/** Turns a prefix edit into one exact edit for each key, and leaves out what an exact edit already deals with. */
function prefixWrites(edit: Edit, annotations: Strings, exact: Write[]): Write[] {
  const rivals = exact.filter((write) => write.edit.field === edit.field);
  const isTaken = (key: string) => rivals.some((write) => write.key === key);
  const isCopied = (key: string) => rivals.some((write) => write.source === key);
  const pattern = 'source' in edit ? edit.source : edit.key;

  return Object.keys(annotations).flatMap((source) => {
    if (!covers(pattern, source) || (edit.action === 'copy' ? isCopied(source) : isTaken(source))) return [];
    const key = edit.key.slice(0, -1) + source.slice(pattern.length - 1);
    if (!covers(edit.key, key)) return [];
    const writes = exactWrites('source' in edit ? { ...edit, key, source } : { ...edit, key }, annotations);
    return writes.filter((write) => !isTaken(write.key));
  });
}
