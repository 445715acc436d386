import type { ParsedFile } from '../manifests/read/reader.ts';
import type { KubeObject } from '../model/object.ts';
import type { PageMatch, PreparedFile } from '../plan/make-plan.ts';
import type { PlanItem } from '../plan/plan.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-target.ts';
import { type RenderOptions, renderEdits } from './render-edits.ts';

/** A file's text before and after the edits. */
export interface EditedFile {
  path: string;
  originalText: string;
  editedText: string;
  /** With `needsObjects`: every object of the file after the edits, whether it matched or not. */
  objects: KubeObject[];
}

/** Edits one file in memory, so that a preview shows the edits that would fail. `matches` are all those in the file. */
export function prepareFile(
  parsed: ParsedFile,
  matches: PageMatch<ManifestTarget>[],
  options: RenderOptions & { inPlace: boolean },
): PreparedFile<EditedFile> {
  const manifests = parsed.documents.flatMap((document) => document.manifests);
  const toRender = matches.map(({ item, target }) => ({ target, preview: item.preview }));
  const { text, objects, previews } =
    matches.length > 0
      ? renderEdits(parsed, toRender, options)
      : { text: parsed.text, objects: options.needsObjects ? manifests.map(({ object }) => object) : [], previews: [] };
  const file = { path: parsed.path, originalText: parsed.text, editedText: text, objects };
  const items = previews.map((preview, index): PlanItem<EditedFile> => {
    const item = matches[index]?.item;
    return item?.is === 'pending' && preview.result === 'planned'
      ? { ...item, preview, writeTarget: file }
      : { is: 'final', preview };
  });

  // In a folder, a file with no object, such as Helm values, is printed only if it has an edit.
  const isPrinted = parsed.isNamed || manifests.length > 0 || matches.some(({ item }) => item.is === 'pending');
  return { items, output: isPrinted && !options.inPlace ? file : undefined };
}
