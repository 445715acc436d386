import { reason } from '../../model/diagnostics/diagnostic.ts';
import { groupBy } from '../../util/group-by.ts';
import { parseJsonPointer, replaceLastPointerKey } from '../nested/json-pointer.ts';
import { EditTree, valueAfterEdits } from './edit-tree.ts';
import type { FileEdit, KeyEdit, MapEdit, Refuse } from './file-edit.ts';

type Operation = Record<string, unknown>;

/** The edit of the operation at `index` of a JSON patch. */
export interface OperationEdit {
  index: number;
  map: MapEdit;
  owner: FileEdit;
}

/** An operation of the edited patch, and the index of the operation that it is made from. */
interface ResultingOperation {
  operation: Operation;
  index: number;
  isNew: boolean;
}

/**
 * Adds the edits of one JSON patch to `tree`. An operation names one key, so it can be renamed, changed or removed.
 * Any other key gets a copy of the operation.
 */
export function addOperationEdits(
  tree: EditTree,
  operations: Operation[],
  edits: OperationEdit[],
  refuse: Refuse,
): void {
  const keyOf = ({ index, map }: OperationEdit) =>
    parseJsonPointer(operations[index]?.[map.jsonPatchField ?? 'path']).at(-1);
  const editOfOwnKey = (edit: OperationEdit) => edit.map.keys.find(({ key }) => key === keyOf(edit));
  const editedIndexes = new Set(edits.filter(editOfOwnKey).map(({ index }) => index));
  const resultsByPath = groupBy(
    operations.flatMap((operation, index): ResultingOperation | [] =>
      editedIndexes.has(index) ? [] : { operation, index, isNew: false },
    ),
    ({ operation }) => operation?.path,
  );

  for (const edit of edits) {
    const { index, map, owner } = edit;
    const operation = operations[index] as Operation;
    const ownEdit = editOfOwnKey(edit);
    const others = map.keys.filter((keyEdit) => keyEdit !== ownEdit && keyEdit.action !== 'remove');
    const isRemoved = ownEdit?.action === 'remove';
    // A key that replaces the operation's own key is written in the operation itself.
    const inPlace = isRemoved ? (others.find(({ action }) => action === 'rename') ?? others[0]) : ownEdit;
    if ('from' in operation && (inPlace?.action !== 'rename' || others.length > 1)) {
      refuse([owner], reason('json-patch-not-editable', { why: 'moves or copies a key' }));
    }
    // The `from` and the `path` of one operation may each have an edit.
    const earlier = tree.find([index]);
    const operationTree = tree.set(index, new EditTree({ isRemoved }, [...(earlier?.owners() ?? []), owner]));

    for (const keyEdit of new Set([inPlace ?? [], others].flat())) {
      const { key } = keyEdit;
      const children = editsOfFields(operation, map.jsonPatchField ?? 'path', keyEdit, keyOf(edit), owner);
      const result = valueAfterEdits(operation, new EditTree({ children })) as Operation;
      const onSamePath = resultsByPath.get(result.path) ?? [];
      const equal = onSamePath.find((other) => isSameOperation(other.operation, result));
      const hasOtherOrigin = (other: ResultingOperation) => operations[other.index]?.path !== operation.path;
      if (!equal && result.path !== operation.path && onSamePath.some(hasOtherOrigin)) {
        refuse([owner], reason('json-patch-not-editable', { why: 'has an operation already', key }));
      }
      if (keyEdit === inPlace) {
        Object.assign(operationTree, {
          isRemoved: false,
          children: new Map([...(earlier?.children ?? []), ...children]),
        });
        // After a `--copy`, the rename keeps the original operation and removes its copy.
        if (equal && !equal.isNew && keyEdit.action === 'rename' && !tree.find([equal.index])) {
          tree.set(equal.index, new EditTree({ isRemoved: true }, [owner]));
        }
      } else if (!equal) {
        operationTree.copies = [...(operationTree.copies ?? []), new EditTree({ children }, [owner])];
      }
      resultsByPath.set(result.path, [...onSamePath, { operation: result, index, isNew: true }]);
    }
  }
}

/** The edits that turn an operation on `oldKey` into the operation that `keyEdit` asks for. */
function editsOfFields(
  operation: Operation,
  pointerField: string,
  keyEdit: KeyEdit,
  oldKey: string | undefined,
  owner: FileEdit,
): Map<string, EditTree> {
  const { key, value, source = key } = keyEdit;
  const hasValue = (operation.value ?? null) !== null;
  const fields: Operation = { [pointerField]: replaceLastPointerKey(String(operation[pointerField]), key) };
  // `replace`, `test` and `remove` fail if the key is absent, so they suit only a key that comes from the old key.
  const keepsOp = source === oldKey && (value === undefined || hasValue === (value !== null));
  if (!keepsOp) fields.op = value === null ? 'remove' : 'add';
  if (value !== undefined && (value !== null || hasValue)) fields.value = value;
  return new Map(
    Object.entries(fields).map(([name, value]) => [name, new EditTree({ value, isRemoved: value === null }, [owner])]),
  );
}

/** A copy of the number 9090 is the string "9090", so the values are compared as text. */
function isSameOperation(a: Operation, b: Operation): boolean {
  return a.op === b.op && a.from === b.from && String(a.value) === String(b.value);
}
