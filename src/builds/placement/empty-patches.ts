import { textEditsForDocument } from '../../manifests/edit/edit-document.ts';
import { EditTree } from '../../manifests/edit/edit-tree.ts';
import { applyTextEdits } from '../../manifests/edit/text-edits.ts';
import { YamlLocator } from '../../manifests/edit/yaml-locator.ts';
import { parseDocuments } from '../../manifests/read/documents.ts';
import { isRecord } from '../../model/object.ts';
import { valueAtPath } from '../../model/value-path.ts';
import type { Layer } from '../trace/layer.ts';
import { LINE_BREAK_COMMENT } from './new-patches.ts';

/**
 * Removes each inline patch of a kustomization that the edits of `layers` have left with no effect, and a list that
 * then has no entry. If the text does not allow that, they stay, which does no harm.
 */
export function removeEmptiedPatches(text: string, layers: Layer[]): string {
  const inline = layers.filter(({ kind, nestedPath }) => kind.endsWith('patch') && nestedPath.length > 1);
  const source = inline.length > 0 && parseDocuments(text, '').find(({ value }) => value !== null);
  if (!source) return text;

  const root = new EditTree();
  const removal = () => new EditTree({ isRemoved: true }, [{ source, maps: [] }]);
  for (const list of ['patches', 'transformers']) {
    const entries = valueAtPath(source.value, [list]);
    if (!Array.isArray(entries)) continue;
    const isEdited = (index: number) =>
      inline.some(({ nestedPath: [path] }) => path?.[0] === list && path[1] === index);
    const emptied = [...entries.keys()].filter((index) => isEdited(index) && isEmptyEntry(entries[index]));
    for (const index of emptied) root.at([list]).set(index, removal());
    if (emptied.length > 0 && emptied.length === entries.length) root.set(list, removal());
  }
  let isRefused = false;
  const refuse = () => {
    isRefused = true;
  };
  const context = { locator: new YamlLocator(text), refuse, isInString: false, isTrimmed: false };
  const edits = textEditsForDocument(source, root, context);
  return isRefused ? text : applyTextEdits(text, edits);
}

/** An entry of `transformers` is the text of a PatchTransformer. With `options`, a patch may change a name or a kind. */
function isEmptyEntry(entry: unknown): boolean {
  if (typeof entry === 'string') return holdsOnly(entry, isEmptyEntry);
  return isRecord(entry) && !entry.options && typeof entry.patch === 'string' && holdsOnly(entry.patch, isEmptyPatch);
}

/** A person's comment is worth keeping, so a text that may have one does not pass. */
function holdsOnly(text: string, test: (value: unknown) => boolean): boolean {
  if (text.replace(LINE_BREAK_COMMENT, '').includes('#')) return false;
  return parseDocuments(text, '').every(({ value }) => test(value));
}

function isEmptyPatch(patch: unknown): boolean {
  if (Array.isArray(patch)) return patch.length === 0;
  if (!isRecord(patch) || !isRecord(patch.metadata)) return false;
  const { name, namespace, ...metadata } = patch.metadata;
  const { apiVersion, kind, ...rest } = patch;
  return setsNothing({ ...rest, metadata }, '');
}

/** An empty map can have a meaning, as in `emptyDir: {}`. */
function setsNothing(value: unknown, name: string): boolean {
  if (!isRecord(value)) return false;
  const entries = Object.entries(value);
  if (entries.length === 0) return ['annotations', 'labels', 'metadata', 'spec'].includes(name);
  return entries.every(([key, inner]) => setsNothing(inner, key));
}
