import { appendToList } from '../../manifests/edit/append-to-list.ts';
import { editFile } from '../../manifests/edit/edit-file.ts';
import type { FileEdit, KeyEdit } from '../../manifests/edit/file-edit.ts';
import type { FileReplacement } from '../../manifests/edit/replace-file.ts';
import type { RelatedFile } from '../../manifests/read/related-files.ts';
import type { Reason } from '../../model/diagnostics/diagnostic.ts';
import { groupBy } from '../../util/group-by.ts';
import type { Layer } from '../trace/layer.ts';
import { removeEmptiedPatches } from './empty-patches.ts';
import { layerId } from './layer-index.ts';
import type { LayerEdit } from './place-changes.ts';

/** The edited files, by real path. */
export type EditedSources = Map<string, FileReplacement>;

/** If an emptied map stays, a JSON patch can still add a key to it. */
export type KeepsMap = (layer: Layer) => boolean;

/** Makes the edits of layers in the texts of their files. The texts are of no use if there is a failure. */
export function editLayers(
  edits: LayerEdit[],
  keepsMap: KeepsMap,
): { files: EditedSources; failures: (LayerEdit & { reason: Reason })[] } {
  const files: EditedSources = new Map();
  const failures = [];
  for (const [path, inFile] of groupBy(edits, ({ layer }) => layer.file.path)) {
    const { text, documents } = (inFile[0] as LayerEdit).layer.file;
    const groups = new Map(
      [...groupBy(inFile, ({ layer }) => layerId(layer)).values()].map((group) => [fileEditOf(group, keepsMap), group]),
    );
    const edited = editFile({ text, documents: documents.map((source) => ({ source })) }, [...groups.keys()]);
    for (const [fileEdit, reason] of edited.failures)
      for (const edit of groups.get(fileEdit) ?? []) failures.push({ ...edit, reason });
    const layers = inFile.map(({ layer }) => layer);
    if (edited.text !== text)
      files.set(path, { path, originalText: text, editedText: removeEmptiedPatches(edited.text, layers) });
  }
  return { files, failures };
}

/** Adds entries to a list of a kustomization, which may be edited already. Returns false if its text does not allow that. */
export function addToKustomization(
  files: EditedSources,
  { path, text }: RelatedFile,
  list: string,
  entries: unknown[],
): boolean {
  const editedText = appendToList(files.get(path)?.editedText ?? text, list, entries);
  if (editedText !== undefined) files.set(path, { path, originalText: text, editedText });
  return editedText !== undefined;
}

function fileEditOf(group: LayerEdit[], keepsMap: KeepsMap): FileEdit {
  const { layer } = group[0] as LayerEdit;
  const { kind, source, nestedPath, jsonPatchField } = layer;
  // Several objects may ask for an edit of one key. A value goes before a rename that keeps the value, and before a removal.
  const weight = ({ action, value }: KeyEdit) => Number(value !== undefined) * 2 + Number(action === 'rename');
  const byKey = groupBy(
    group.map(({ edit }) => edit),
    ({ key }) => key,
  );
  const keys = [...byKey.values()].map((edits) =>
    edits.reduce((best, edit) => (weight(edit) > weight(best) ? edit : best)),
  );
  // In Helm values, a parent that became null would delete the chart's defaults.
  const isMetadata = nestedPath.at(-1)?.at(-2) === 'metadata' && kind !== 'values';
  const isRemovedIfEmpty = (isMetadata || kind === 'common' || kind.startsWith('generator')) && !keepsMap(layer);
  const isOptional = isRemovedIfEmpty && nestedPath.at(-1)?.at(-1) !== 'pairs';
  const whenEmpty = kind === 'manifest' ? 'remove with parents' : 'remove';
  return {
    source,
    maps: [{ nestedPath, keys, jsonPatchField, mayEmptyPatch: true, whenEmpty: isOptional ? whenEmpty : undefined }],
  };
}
