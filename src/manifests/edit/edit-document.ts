import { isDeepStrictEqual } from 'node:util';
import { YamlError } from '../../formats/yaml.ts';
import { type Change, fieldKeyId, fieldKeyPath, manifestAfterChanges } from '../../model/change.ts';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { isRecord } from '../../model/object.ts';
import { groupBy } from '../../util/group-by.ts';
import type { SourceDocument } from '../read/documents.ts';
import { type Manifest, manifestsIn } from '../read/manifest.ts';
import { pathStartsWith, valueAtPath, type YamlPath } from '../read/yaml-path.ts';
import { textEditsForObject } from './edit-map.ts';
import { EditRefusedError } from './edit-refused.ts';
import { type FragmentEdit, parseEditedDocument, smallestFragmentAround, type YamlFragment } from './fragment.ts';
import { parseSyntaxTree, type SyntaxTree } from './syntax-tree.ts';
import { applyTextEdits, shiftTextEdits } from './text-edits.ts';

/** The text after the edits that could be made, and the reason for each object that could not be edited. */
export interface EditedManifestText {
  text: string;
  failures: Map<Manifest, Reason>;
}

/** Edits the objects in one YAML document. `manifests` lists all of its objects, including those with no changes. */
export function editObjectsInDocument(
  source: SourceDocument,
  manifests: Manifest[],
  edits: Map<Manifest, Change[]>,
): EditedManifestText {
  const failures = new Map<Manifest, Reason>();
  if (edits.size === 0) return { text: source.text, failures };

  let wholeDocumentTree: SyntaxTree | undefined;
  function treeOf(fragment: YamlFragment): SyntaxTree {
    if (fragment.path.length > 0) return parseSyntaxTree(source, fragment);
    wholeDocumentTree ??= parseSyntaxTree(source, fragment);
    return wholeDocumentTree;
  }

  const fragmentEdits = [...edits].flatMap(([manifest, changes]): FragmentEdit[] => {
    try {
      return groupChangesByFragment(source, manifest, changes).map(([fragment, fragmentChanges]) => {
        const tree = treeOf(fragment);
        return {
          fragment,
          textEdits: shiftTextEdits(textEditsForObject(tree, manifest, fragmentChanges), tree.offset),
        };
      });
    } catch (error) {
      if (!(error instanceof EditRefusedError)) throw error;
      failures.set(manifest, error.reason);
      return [];
    }
  });

  const allTextEdits = fragmentEdits.flatMap(({ textEdits }) => textEdits);
  const text = applyTextEdits(source.text, allTextEdits);
  const expected = manifests.map((manifest) =>
    comparableContent(manifest, (!failures.has(manifest) && edits.get(manifest)) || []),
  );
  if (parsesAsExpected(source, text, fragmentEdits, expected)) return { text, failures };
  for (const manifest of edits.keys()) {
    if (!failures.has(manifest)) failures.set(manifest, reason('yaml-edit-unsafe', { why: 'changes too much' }));
  }
  return { text: source.text, failures };
}

/** The changes in `metadata` share one fragment, and the changes in `spec` share another. */
function groupChangesByFragment(
  source: SourceDocument,
  { object, path }: Manifest,
  changes: Change[],
): [YamlFragment, Change[]][] {
  const editedObject = manifestAfterChanges(object, changes);
  const groups = [...groupBy(changes, (change) => fieldKeyPath(object.kind, change)[0]).values()];
  const fragments = groups.map((group): [YamlFragment, Change[]] => {
    const [firstPath = [], ...otherPaths] = group.map((change) => fieldKeyPath(object.kind, change));
    // The fragment must be a map that has entries before and after the edit. A map that becomes empty is removed
    // from its parent, and a map that was empty copies its formatting from its parent, so both need the parent's text.
    const canBeFragment = (mapPath: YamlPath) =>
      otherPaths.every((otherPath) => pathStartsWith(otherPath, mapPath)) &&
      hasEntries(valueAtPath(object, mapPath)) &&
      hasEntries(valueAtPath(editedObject, mapPath));
    const depth = firstPath.findIndex((_, index) => !canBeFragment(firstPath.slice(0, index + 1)));
    return [smallestFragmentAround(source, [...path, ...firstPath.slice(0, depth)]), group];
  });
  const aroundWholeObject = fragments.find(([fragment]) => fragment.path.length <= path.length);
  return aroundWholeObject ? [[aroundWholeObject[0], changes]] : fragments;
}

function hasEntries(value: unknown): boolean {
  return isRecord(value) && Object.keys(value).length > 0;
}

/**
 * Parses the edited text with a second YAML parser, and checks that it holds exactly the expected objects.
 * This catches any YAML feature that the editing code does not handle correctly.
 */
function parsesAsExpected(source: SourceDocument, text: string, edits: FragmentEdit[], expected: object[]): boolean {
  try {
    const manifests = manifestsIn({ ...source, text, value: parseEditedDocument(source, edits) });
    const actual = manifests.map((manifest) => comparableContent(manifest, []));
    return isDeepStrictEqual(actual, expected);
  } catch (error) {
    if (error instanceof YamlError) return false;
    throw error;
  }
}

/** The object after the changes, and the annotations and labels whose values are still not YAML strings. */
function comparableContent({ object, nonStringEntries: unquoted }: Manifest, changes: Change[]): object {
  const changedIds = new Set(changes.map(fieldKeyId));
  return {
    object: manifestAfterChanges(object, changes),
    unquoted: new Set(unquoted.map(fieldKeyId).filter((id) => !changedIds.has(id))),
  };
}
