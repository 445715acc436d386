import { fieldKeyId } from '../model/change.ts';
import { type Hint, UsageError } from '../util/errors.ts';
import { type Edit, isPrefixEdit, partOf } from './edit.ts';
import { partEditsConflict } from './parts/part-edit.ts';

const KEEP_ONE = 'Keep only one of the two edits.';
const USE_COPY: Hint = {
  commandLine: 'A rename removes the old key. Use --copy if the old key should get a new value.',
  rulesFile: 'A rename removes the old key. Use copy if the old key should get a new value.',
};

/** Refuses two edits that write the same key, because the result would depend on the order of the flags. */
export function checkEditsDoNotConflict(edits: Edit[]): void {
  checkNoFieldContainsAnother(edits.filter(({ field }) => field === 'spec'));
  checkNoKeyIsWrittenTwice(edits.filter((edit) => !isPrefixEdit(edit)));
  checkPartEditsAgree(edits);
}

function checkPartEditsAgree(edits: Edit[]): void {
  const partEdits = edits.flatMap((edit) => {
    const part = partOf(edit);
    return part ? { ...edit, part } : [];
  });
  for (const [index, { key, part, asWritten }] of partEdits.entries()) {
    const earlier = partEdits.slice(0, index).find((other) => other.key === key && partEditsConflict(other.part, part));
    if (earlier) throw new UsageError(`${earlier.asWritten} and ${asWritten} both write ${key}`, KEEP_ONE);
  }
}

function checkNoFieldContainsAnother(specEdits: Edit[]): void {
  for (const outer of specEdits) {
    const inner = specEdits.find(({ key }) => key.startsWith(`${outer.key}.`));
    if (inner) throw new UsageError(`${outer.asWritten} and ${inner.asWritten} both write ${outer.key}`, KEEP_ONE);
  }
}

/** Two edits may remove the same key, because their order does not matter. They may also edit parts of one value. */
function checkNoKeyIsWrittenTwice(exactEdits: Edit[]): void {
  const writesByKey = new Map<string, { edit: Edit; isRemoval: boolean }>();
  for (const edit of exactEdits) {
    const writes = [{ key: edit.key, isRemoval: edit.action === 'remove' }];
    if (edit.action === 'rename') writes.push({ key: edit.source, isRemoval: true });

    for (const { key, isRemoval } of writes) {
      const id = fieldKeyId({ field: edit.field, key });
      const earlier = writesByKey.get(id);
      if (earlier && !(earlier.isRemoval && isRemoval) && !(partOf(earlier.edit) && partOf(edit))) {
        const hint = renamesKey(earlier.edit, key) || renamesKey(edit, key) ? USE_COPY : KEEP_ONE;
        throw new UsageError(`${earlier.edit.asWritten} and ${edit.asWritten} both write ${key}`, hint);
      }
      writesByKey.set(id, { edit, isRemoval });
    }
  }
}

function renamesKey(edit: Edit, oldKey: string): boolean {
  return edit.action === 'rename' && edit.source === oldKey;
}
