import { type Change, currentValue } from '../model/change.ts';
import { type Field, readField } from '../model/field.ts';
import { patternMatchesKey } from '../model/keys.ts';
import { type KubeObject, type StringMap, valueOfKey } from '../model/object.ts';
import { countMissingParentMaps, shapeProblem } from '../model/spec.ts';
import { compareText } from '../text/wording.ts';
import { type Edit, isByPrefix } from './edit.ts';

interface Write {
  edit: Edit;
  key: string;
  to: string | null;
  source?: string;
}

/** A key that the exact edit `by` keeps out of a prefix rename or copy. Unless it is `dropped`, it stays where it is. */
export interface OverriddenKey {
  edit: Edit;
  by: Edit;
  key: string;
  dropped: boolean;
}

/**
 * What the edits would write, each reading the annotations in `field` as they are now, with the edit that asks for
 * it. Some of it may be there already. A conflict is two prefix edits that disagree about a key, a value that
 * could not be computed, or a field that cannot hold a string.
 */
export function computeWrites(
  object: KubeObject,
  edits: Edit[],
  field: Field,
): { writes: { change: Change; edit: Edit }[]; exceptions: OverriddenKey[]; conflict?: string } {
  for (const edit of edits) {
    const conflict = edit.action === 'refuse' ? edit.reason : edit.field === 'spec' && shapeProblem(object, edit.key);
    if (conflict) return { writes: [], exceptions: [], conflict };
  }
  const annotations = readField(object, field);
  const exact = edits.filter((edit) => !isByPrefix(edit)).flatMap((edit) => exactWrites(edit, annotations));
  const exceptions: OverriddenKey[] = [];
  const prefixed = edits.filter(isByPrefix).flatMap((edit) => prefixWrites(edit, annotations, exact, exceptions));

  const byKey = new Map<string, Write>();
  for (const write of [...exact, ...prefixed]) {
    const id = `${write.edit.field} ${write.key}`;
    const other = byKey.get(id);
    if (other && other.to !== write.to) {
      const both = [...new Set([other.edit.typed, write.edit.typed])].sort().join(' and ');
      return { writes: [], exceptions: [], conflict: `${both} would write ${write.key} twice` };
    }
    byKey.set(id, write);
  }

  const writes = [...byKey]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, { edit, key, to, source }]) => {
      const from = currentValue(object, { field: edit.field, key });
      const change: Change = {
        field: edit.field,
        key,
        from,
        to,
        source,
        renamed: edit.action === 'rename' && to !== null,
      };
      if (edit.field === 'spec') change.newMaps = countMissingParentMaps(object, key) || undefined;
      return { edit, change };
    });
  return { writes, exceptions };
}

function exactWrites(edit: Edit, annotations: StringMap): Write[] {
  const { key } = edit;
  if (edit.action === 'set') return [{ edit, key, to: edit.value }];
  if (edit.action === 'remove') return [{ edit, key, to: null }];
  if (edit.action === 'compute' || edit.action === 'refuse') return [];

  const value = valueOfKey(annotations, edit.action === 'rewrite' ? key : edit.source);
  if (value === null) return [];
  if (edit.action === 'rewrite') return [{ edit, key, to: edit.rewrite(value) }];
  const copy = { edit, key, to: value, source: edit.source };
  return edit.action === 'copy' ? [copy] : [copy, { edit, key: edit.source, to: null }];
}

/** Turns a prefix edit into one exact edit for each key, and leaves out what an exact edit already deals with. */
function prefixWrites(edit: Edit, annotations: StringMap, exact: Write[], exceptions: OverriddenKey[]): Write[] {
  const rivals = exact.filter((write) => write.edit.field === edit.field);
  const writers = new Map(rivals.map((write) => [write.key, write]));
  const copied = new Set(rivals.map((write) => write.source));
  const pattern = 'source' in edit ? edit.source : edit.key;

  return Object.entries(annotations).flatMap(([source, value]): Write[] => {
    const key = edit.key.slice(0, -1) + source.slice(pattern.length - 1);
    if (!patternMatchesKey(pattern, source) || !patternMatchesKey(edit.key, key)) return [];
    const atSource = writers.get(source);
    if (!('source' in edit)) return atSource ? [] : exactWrites({ ...edit, key }, annotations);

    if (edit.action === 'copy' ? copied.has(source) : atSource) {
      // To remove or rename one key is the plain way to make an exception, and needs no warning.
      if (edit.action === 'rename' && atSource && atSource.to !== null) {
        exceptions.push({ edit, by: atSource.edit, key: source, dropped: false });
      }
      return [];
    }
    const atDestination = writers.get(key);
    if (!atDestination) return exactWrites({ ...edit, key, source }, annotations);

    // The source goes only if its value arrives all the same, or if --set has named the value to take its place.
    const arrives = atDestination.to === value;
    const dropped = edit.action === 'rename' && atDestination.edit.action === 'set';
    if (!arrives) exceptions.push({ edit, by: atDestination.edit, key: source, dropped });
    return edit.action === 'rename' ? [{ edit, key: source, to: arrives || dropped ? null : value }] : [];
  });
}
