import { isDeepStrictEqual } from 'node:util';
import { RunError } from '../errors.ts';
import { type Change, idOf, withChanges } from '../model/change.ts';
import { isInMetadata } from '../model/field.ts';
import { parseYaml, YamlError } from '../yaml.ts';
import type { SourceDocument } from './documents.ts';
import { type Manifest, manifestsIn } from './manifest.ts';
import { splicesFor } from './rewrite.ts';
import { parseSyntax } from './syntax-tree.ts';
import { applySplices } from './text.ts';

/** A document's text with its objects edited, and why any of them cannot be. */
export function editDocument(
  source: SourceDocument,
  manifests: Manifest[],
  edits: Map<Manifest, Change[]>,
): { text: string; failures: Map<Manifest, string> } {
  const failures = new Map<Manifest, string>();
  if (edits.size === 0) return { text: source.text, failures };

  const onlyMetadata = [...edits].every(
    ([{ path }, changes]) => path.length === 0 && changes.every(({ field }) => isInMetadata(field)),
  );
  const tree = parseSyntax(source, onlyMetadata);
  const splices = [...edits].flatMap(([manifest, changes]) => {
    try {
      return splicesFor(tree, manifest, changes);
    } catch (error) {
      if (!(error instanceof RunError)) throw error;
      failures.set(manifest, error.message);
      return [];
    }
  });

  const edited = {
    start: tree.offset,
    end: tree.offset + tree.source.length,
    text: applySplices(tree.source, splices),
  };
  const text = applySplices(source.text, [edited]);
  const expected = manifests.map((manifest) =>
    meaning(manifest, (!failures.has(manifest) && edits.get(manifest)) || []),
  );
  // Whatever lies outside the parsed part is as it was.
  const reread = () => ({
    ...(tree.source === source.text ? {} : (source.value as object)),
    ...(parseYaml(edited.text) as object),
  });
  if (readsAs({ ...source, text }, reread, expected)) return { text, failures };
  for (const manifest of edits.keys()) {
    if (!failures.has(manifest)) {
      failures.set(manifest, 'its YAML cannot be edited without changing more than was asked; edit it by hand');
    }
  }
  return { text: source.text, failures };
}

/** The last guard against an unforeseen corner of YAML: a second parser must read exactly what was intended. */
function readsAs(source: SourceDocument, reread: () => object, expected: object[]): boolean {
  try {
    return isDeepStrictEqual(
      manifestsIn({ ...source, value: reread() }).map((manifest) => meaning(manifest, [])),
      expected,
    );
  } catch (error) {
    if (error instanceof YamlError) return false;
    throw error;
  }
}

/** An object after the changes, and which of its values are still not strings. */
function meaning({ object, unquoted }: Manifest, changes: Change[]): object {
  const written = new Set(changes.map(idOf));
  return {
    object: withChanges(object, changes),
    unquoted: new Set(unquoted.map(idOf).filter((id) => !written.has(id))),
  };
}
