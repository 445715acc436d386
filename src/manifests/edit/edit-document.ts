import { isDeepStrictEqual } from 'node:util';
import { YamlError } from '../../formats/yaml.ts';
import { type Change, fieldKeyId, fieldKeyPath, withChanges } from '../../model/change.ts';
import { isRecord } from '../../model/object.ts';
import { RunError } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';
import type { SourceDocument } from '../read/documents.ts';
import { type Manifest, manifestsIn } from '../read/manifest.ts';
import { startsWith, valueAtPath, type YamlPath } from '../read/paths.ts';
import { type Piece, type PieceEdit, pieceAround, valueAfter } from './piece.ts';
import { splicesFor } from './rewrite.ts';
import { parseSyntax, type SyntaxTree } from './syntax-tree.ts';
import { applySplices, shifted } from './text.ts';

/** A document's text with its objects edited, and why any of them cannot be. */
export function editDocument(
  source: SourceDocument,
  manifests: Manifest[],
  edits: Map<Manifest, Change[]>,
): { text: string; failures: Map<Manifest, string> } {
  const failures = new Map<Manifest, string>();
  if (edits.size === 0) return { text: source.text, failures };

  let whole: SyntaxTree | undefined;
  function treeOf(piece: Piece): SyntaxTree {
    if (piece.path.length > 0) return parseSyntax(source, piece);
    whole ??= parseSyntax(source, piece);
    return whole;
  }

  const pieceEdits = [...edits].flatMap(([manifest, changes]): PieceEdit[] => {
    try {
      return byPiece(source, manifest, changes).map(([piece, own]) => {
        const tree = treeOf(piece);
        return { piece, splices: shifted(splicesFor(tree, manifest, own), tree.offset) };
      });
    } catch (error) {
      if (!(error instanceof RunError)) throw error;
      failures.set(manifest, error.message);
      return [];
    }
  });

  const text = applySplices(
    source.text,
    pieceEdits.flatMap(({ splices }) => splices),
  );
  const expected = manifests.map((manifest) =>
    meaning(manifest, (!failures.has(manifest) && edits.get(manifest)) || []),
  );
  if (readsAs({ ...source, text }, () => valueAfter(source, pieceEdits), expected)) return { text, failures };
  for (const manifest of edits.keys()) {
    if (!failures.has(manifest)) {
      failures.set(manifest, 'its YAML cannot be edited without changing more than was asked; edit it by hand');
    }
  }
  return { text: source.text, failures };
}

/** An object's changes by the piece that holds them: one for those in `metadata`, and one for those in `spec`. */
function byPiece(source: SourceDocument, { object, path }: Manifest, changes: Change[]): [Piece, Change[]][] {
  const after = withChanges(object, changes);
  const groups = [...groupBy(changes, (change) => fieldKeyPath(object.kind, change)[0]).values()];
  const pieces = groups.map((own): [Piece, Change[]] => {
    const [first = [], ...others] = own.map((change) => fieldKeyPath(object.kind, change));
    // A map that is emptied goes with its key, and one that is filled takes its style from its siblings.
    const isCommonAndStays = (start: YamlPath) =>
      others.every((other) => startsWith(other, start)) &&
      [object, after].every((one) => hasEntries(valueAtPath(one, start)));
    const depth = first.findIndex((_, index) => !isCommonAndStays(first.slice(0, index + 1)));
    return [pieceAround(source, [...path, ...first.slice(0, depth)]), own];
  });
  const wide = pieces.find(([piece]) => piece.path.length <= path.length);
  return wide ? [[wide[0], changes]] : pieces;
}

function hasEntries(value: unknown): boolean {
  return isRecord(value) && Object.keys(value).length > 0;
}

/** The last guard against an unforeseen corner of YAML: a second parser must read exactly what was intended. */
function readsAs(source: SourceDocument, reread: () => unknown, expected: object[]): boolean {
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
  const written = new Set(changes.map(fieldKeyId));
  return {
    object: withChanges(object, changes),
    unquoted: new Set(unquoted.map(fieldKeyId).filter((id) => !written.has(id))),
  };
}
