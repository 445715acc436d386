import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { type ValuePath, valueAtPath } from '../../model/value-path.ts';
import { groupBy } from '../../util/group-by.ts';
import type { NestedPath } from '../nested/nested-path.ts';
import { isTrimmedString } from '../nested/open-block.ts';
import type { SourceDocument } from '../read/documents.ts';
import { breaksSopsSignature, type SopsMetadata, sopsMetadataOf } from '../read/sops.ts';
import { textEditsForDocument } from './edit-document.ts';
import { addOperationEdits } from './edit-json-patch.ts';
import { addMapEdit, EditTree, valueAfterEdits } from './edit-tree.ts';
import type { FileEdit, MapEdit, Refuse } from './file-edit.ts';
import { applyTextEdits } from './text-edits.ts';
import { YamlLocator } from './yaml-locator.ts';

export interface EditedText {
  /** The text with every edit that did not fail. */
  text: string;
  failures: Map<FileEdit, Reason>;
  /** Makes the same edits in a copy of `value`, which is at `path` of a document. */
  editedValue: (source: SourceDocument, path: ValuePath, value: unknown) => unknown;
}

export interface EditFileOptions {
  /** If true, the text is returned unedited. Then an edit cannot fail because of how the file is written. */
  onlyValues?: boolean;
  /** A locator of the same text, so that what it has parsed is not parsed again. */
  locator?: YamlLocator;
}

/** One map of an edit. If `source` is YAML inside a string, `nestedPath` starts there, and not at the top of the file. */
interface LocatedEdit {
  source: SourceDocument;
  nestedPath: NestedPath;
  map: MapEdit;
  owner: FileEdit;
}

/** Makes edits in the text of a file. Only the edited entries change, and the result is parsed again to check it. */
export function editFile(
  { text, documents }: { text: string; documents: { source: SourceDocument }[] },
  edits: FileEdit[],
  { onlyValues = false, locator = new YamlLocator(text) }: EditFileOptions = {},
): EditedText {
  const failures = new Map<FileEdit, Reason>();
  const refuse: Refuse = (owners, why) => {
    for (const owner of owners) if (!failures.has(owner)) failures.set(owner, why);
  };
  const seal = sopsMetadataOf(documents.map(({ source }) => source));
  const breakingSeal = seal ? edits.filter((edit) => breaksSeal(seal, edit)) : [];
  refuse(breakingSeal, reason('sops-seal-broken', {}));

  // A pass finds all the edits that cannot be made. It is repeated without them, as they may be partly done.
  for (;;) {
    const failureCount = failures.size;
    const located = edits.flatMap((owner) =>
      failures.has(owner)
        ? []
        : owner.maps.map((map) => ({ source: owner.source, nestedPath: map.nestedPath, map, owner })),
    );
    const trees = new Map<SourceDocument, EditTree>();
    const textEdits = [...groupBy(located, ({ source }) => source)].flatMap(([source, group]) => {
      const tree = buildEditTree(source, group, [], locator, refuse);
      trees.set(source, tree);
      return onlyValues
        ? []
        : textEditsForDocument(source, tree, { locator, refuse, isInString: false, isTrimmed: false });
    });
    if (failures.size > failureCount) continue;
    const editedValue: EditedText['editedValue'] = (source, path, value) =>
      valueAfterEdits(value, trees.get(source)?.find(path));
    return { text: applyTextEdits(text, textEdits), failures, editedValue };
  }
}

/** `stringPath` leads to the string that holds the document. It is empty for a document of the file itself. */
function buildEditTree(
  source: SourceDocument,
  edits: LocatedEdit[],
  stringPath: ValuePath,
  locator: YamlLocator,
  refuse: Refuse,
): EditTree {
  const root = new EditTree();
  const byKind = groupBy(edits, ({ nestedPath, map }) =>
    nestedPath.length > 1 ? 'in string' : map.jsonPatchField ? 'operation' : 'map',
  );
  const pathOf = (edit: LocatedEdit | undefined) => edit?.nestedPath[0] ?? [];
  for (const edit of byKind.get('map') ?? []) {
    const failure = addMapEdit(root, source.value, pathOf(edit), edit.map, edit.owner);
    if (failure) refuse([edit.owner], failure);
  }

  for (const [tree, group] of groupBy(byKind.get('operation') ?? [], (edit) => root.at(pathOf(edit).slice(0, -1)))) {
    const operations = valueAtPath(source.value, pathOf(group[0]).slice(0, -1)) as [];
    const operationEdits = group.map((edit) => ({ ...edit, index: pathOf(edit).at(-1) as number }));
    addOperationEdits(tree, operations, operationEdits, refuse);
    // Not every version of kustomize accepts a patch with no operation. An entry of `patches` is then removed whole.
    const mayBeEmpty = isEntryOfPatches(stringPath) || group.every(({ map }) => map.mayEmptyPatch);
    if (!mayBeEmpty && (valueAfterEdits(operations, tree) as []).length === 0) {
      refuse(tree.owners(), reason('json-patch-not-editable', { why: 'cannot remove the operation' }));
    }
  }

  for (const group of groupBy(byKind.get('in string') ?? [], (edit) => root.at(pathOf(edit))).values()) {
    const path = pathOf(group[0]);
    const value = editString(valueAtPath(source.value, path), path, group, locator, refuse);
    const owners = group.map(({ owner }) => owner);
    const isEmptied =
      isEntryOfPatches(path) && !group.some(({ map }) => map.mayEmptyPatch) && hasNoOperation(value, locator);
    const editedPath = isEmptied ? path.slice(0, -1) : path;
    const tree = new EditTree(isEmptied ? { isRemoved: true } : { value }, owners);
    root.at(editedPath.slice(0, -1)).set(editedPath.at(-1) as string | number, tree);
  }
  return root;
}

function isEntryOfPatches(stringPath: ValuePath): boolean {
  return stringPath.at(-3) === 'patches';
}

function hasNoOperation(patch: string, locator: YamlLocator): boolean {
  if (!/\[\s*\]/.test(patch)) return false;
  const { documents } = locator.embeddedYamlOf(patch);
  return documents.length > 0 && documents.every(({ value }) => Array.isArray(value) && value.length === 0);
}

/** Edits the YAML inside a string, and returns the new string. */
function editString(value: unknown, path: ValuePath, edits: LocatedEdit[], outer: YamlLocator, refuse: Refuse): string {
  const { text, documents, locator, unmask } = outer.embeddedYamlOf(String(value ?? ''));
  const textEdits = [...groupBy(edits, ({ nestedPath }) => nestedPath[1]?.[0])].flatMap(([index, group]) => {
    const source = typeof (value ?? '') === 'string' && documents[index as number];
    if (!source) {
      const owners = group.map(({ owner }) => owner);
      refuse(owners, reason('yaml-edit-unsafe', { why: 'value not found' }));
      return [];
    }
    const innerEdits = group.map((edit) => {
      const [, inString = [], ...deeperPaths] = edit.nestedPath;
      return { ...edit, source, nestedPath: [inString.slice(1), ...deeperPaths] };
    });
    const tree = buildEditTree(source, innerEdits, path, locator, refuse);
    const isTrimmed = isTrimmedString(path) && source === documents.at(-1);
    return textEditsForDocument(source, tree, { locator, refuse, isInString: true, isTrimmed });
  });
  return unmask(applyTextEdits(text, textEdits));
}

function breaksSeal(seal: SopsMetadata, { source, maps }: FileEdit): boolean {
  return maps.some(({ nestedPath: [path = []], keys }) =>
    keys.some((edit) => breaksSopsSignature(seal, source.value, [...path, edit.key], edit.value)),
  );
}
