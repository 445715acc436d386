import { editDocument } from '../../src/manifests/edit/edit-document.ts';
import { parseDocuments } from '../../src/manifests/read/documents.ts';
import { manifestsIn } from '../../src/manifests/read/manifest.ts';
import { judgeOf } from './options.js';

export const HEAD = 'apiVersion: v1\nkind: ConfigMap\n';

/** Edits the objects of one document, with --overwrite, and returns its text or the first failure. */
export async function editText(text, args) {
  const words = typeof args === 'string' ? args.split(' ') : args;
  const { verdictOn } = await judgeOf(['-f', '-', '--local', '--allow-empty', '--overwrite', ...words]);
  const [source] = parseDocuments(text, 'test');
  const manifests = manifestsIn(source);
  const changes = manifests
    .map((manifest) => [manifest, verdictOn(manifest.object)?.changes ?? []])
    .filter(([, list]) => list.length > 0);
  const result = editDocument(source, manifests, new Map(changes));
  return [...result.failures.values()][0] ?? result.text;
}
