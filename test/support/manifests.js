import { editObjectsInDocument } from '../../src/manifests/edit/edit-document.ts';
import { parseDocuments } from '../../src/manifests/read/documents.ts';
import { manifestsIn } from '../../src/manifests/read/manifest.ts';
import { evaluatorOf } from './options.js';

/** The first lines of a ConfigMap manifest. */
export const HEAD = 'apiVersion: v1\nkind: ConfigMap\n';

/** Edits the objects of one document, with --overwrite, and returns the edited text or the `Reason` of the first failure. */
export async function editText(text, args) {
  const argList = typeof args === 'string' ? args.split(' ') : args;
  const { evaluate } = await evaluatorOf(['-f', '-', '--local', '--allow-empty', '--overwrite', ...argList]);
  const [source] = parseDocuments(text, 'test');
  const manifests = manifestsIn(source);
  const changesByManifest = manifests
    .map((manifest) => [manifest, evaluate(manifest.object)?.changes ?? []])
    .filter(([, changes]) => changes.length > 0);
  const result = editObjectsInDocument(source, manifests, new Map(changesByManifest));
  return [...result.failures.values()][0] ?? result.text;
}
