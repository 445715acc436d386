import { isDeepStrictEqual } from 'node:util';
import { RunError } from '../errors.ts';
import { type Change, withChanges } from '../model/change.ts';
import { parseDocuments, type SourceDocument } from './documents.ts';
import { type Manifest, manifestsIn } from './manifest.ts';
import { splicesFor } from './rewrite.ts';
import { applySplices, lineStart, type Splice } from './text.ts';

/** The splices, at offsets in the file, that edit a document's objects, and why any object cannot be edited. */
export function editDocument(
  source: SourceDocument,
  manifests: Manifest[],
  edits: Map<Manifest, Change[]>,
): { splices: Splice[]; failures: Map<Manifest, string> } {
  const failures = new Map<Manifest, string>();
  const splices = [...edits].flatMap(([manifest, changes]) => {
    try {
      return splicesFor(source, manifest, changes);
    } catch (error) {
      if (!(error instanceof RunError)) throw error;
      failures.set(manifest, error.message);
      return [];
    }
  });
  if (splices.length === 0) return { splices, failures };

  const expected = manifests.map((manifest) =>
    withChanges(manifest.object, (!failures.has(manifest) && edits.get(manifest)) || []),
  );
  if (readsAs(source, splices, expected)) return { splices: shifted(splices, source.offset), failures };
  for (const manifest of edits.keys()) {
    if (!failures.has(manifest))
      failures.set(manifest, 'its YAML cannot be edited without changing more than was asked; edit it by hand');
  }
  return { splices: [], failures };
}

/** The last guard against an unforeseen corner of YAML: the edited text must mean exactly what was intended. */
function readsAs({ source, document }: SourceDocument, splices: Splice[], expected: object[]): boolean {
  const start = lineStart(source, document.range[0]);
  const end = splices.reduce((furthest, splice) => Math.max(furthest, splice.end), document.range[2]);
  try {
    const edited = parseDocuments(applySplices(source.slice(start, end), shifted(splices, -start)), '');
    return isDeepStrictEqual(
      edited.flatMap(manifestsIn).map(({ object }) => object),
      expected,
    );
  } catch (error) {
    if (error instanceof RunError) return false;
    throw error;
  }
}

function shifted(splices: Splice[], by: number): Splice[] {
  return splices.map(({ start, end, text }) => ({ start: start + by, end: end + by, text }));
}
