import { isDeepStrictEqual } from 'node:util';
import { YamlError } from '../../formats/yaml.ts';
import { reason } from '../../model/diagnostics/diagnostic.ts';
import { type ValuePath, valueAtPath } from '../../model/value-path.ts';
import type { SourceDocument } from '../read/documents.ts';
import { editAnchorDefinitions } from './anchor-definitions.ts';
import { textEditsForTree } from './edit-nodes.ts';
import { type EditTree, hasEntries, valueAfterEdits } from './edit-tree.ts';
import type { FileEdit, Refuse } from './file-edit.ts';
import { fragmentAt, parseEditedFragment, type YamlFragment } from './fragment.ts';
import { shiftTextEdits, type TextEdit } from './text-edits.ts';
import { keepEndOfText, openBlockEnd } from './text-end.ts';
import type { YamlLocator } from './yaml-locator.ts';

interface DocumentContext {
  locator: YamlLocator;
  refuse: Refuse;
  isInString: boolean;
  /** True if the white space at the end of the document is removed before it is parsed. */
  isTrimmed: boolean;
}

/** The edits of the file's text that give a document the value that `root` asks for. They are void if any edit is refused. */
export function textEditsForDocument(source: SourceDocument, root: EditTree, context: DocumentContext): TextEdit[] {
  const fragments = root.children ? fragmentsToEdit(source, [], source.value, root) : [];
  const { text, offset } = source;
  const blockEnd = openBlockEnd(text, context.isTrimmed);
  const edits =
    fragments?.flatMap((fragment) => editFragment(source, fragment, root.at(fragment.path), context, blockEnd)) ?? [];
  const mustKeepEnd = text !== '' && (context.isInString || !text.endsWith('\n'));
  const reachesEnd = mustKeepEnd && edits.some(({ end }) => end >= text.trimEnd().length);
  return shiftTextEdits(reachesEnd ? [keepEndOfText(text, edits, context.isTrimmed)] : edits, offset);
}

/** The smallest fragments that hold all the edits of a value, or `undefined` if the edits need the text around it. */
function fragmentsToEdit(
  source: SourceDocument,
  path: ValuePath,
  before: unknown,
  edit: EditTree,
): YamlFragment[] | undefined {
  const inner = [...(edit.children ?? [])].map(([key, child]) => {
    const value = valueAtPath(before, [key]);
    const staysInPlace = child.children && !child.copies && (Array.isArray(value) || hasEntries(value));
    return staysInPlace ? fragmentsToEdit(source, [...path, key], value, child) : undefined;
  });
  if (!inner.includes(undefined)) return inner.flat() as YamlFragment[];
  // A map that becomes empty may be removed from its parent.
  const isEmptied = edit.isRemovedIfEmpty && valueAfterEdits(before, edit) === undefined;
  const fragment = isEmptied ? undefined : fragmentAt(source, path);
  return fragment && [fragment];
}

function editFragment(
  source: SourceDocument,
  fragment: YamlFragment,
  edit: EditTree,
  context: DocumentContext,
  blockEnd: number,
): TextEdit[] {
  let isRefused = false;
  const refuse: Refuse = (owners, why) => {
    isRefused ||= owners.length > 0;
    context.refuse(owners, why);
  };
  const tree = context.locator.syntaxTreeOf(source, fragment);
  const [syntaxError] = tree.document.errors;
  if (syntaxError) {
    refuse(edit.owners(), reason('yaml-not-strictly-valid', { cause: syntaxError.message.replace(/: .*/s, '') }));
    return [];
  }

  const before = valueAtPath(source.value, fragment.path);
  if (tree.aliasTargets.size > 0) editAnchorDefinitions(tree, before, edit);
  const after = valueAfterEdits(before, edit);
  const options = { refuse, blockEnd: blockEnd - tree.offset, isEntry: fragment.path.length > 0 };
  const textEdits = shiftTextEdits(textEditsForTree(tree, { before, after, edit }, options), tree.offset);
  if (isRefused) return [];

  // A second YAML parser reads the result. This catches any YAML feature that the editing code does not handle correctly.
  const actual = readBack(source, fragment, textEdits);
  if (!isDeepStrictEqual(actual, after)) {
    const owners = ownersOfDifferences(actual, after, edit);
    refuse(owners.length > 0 ? owners : edit.owners(), reason('yaml-edit-unsafe', { why: 'changes too much' }));
  }
  return textEdits;
}

function readBack(source: SourceDocument, fragment: YamlFragment, textEdits: TextEdit[]): unknown {
  try {
    return parseEditedFragment(source, fragment, textEdits);
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}

/** The edits of the innermost values that are not as expected. */
function ownersOfDifferences(actual: unknown, expected: unknown, edit: EditTree): FileEdit[] {
  if (isDeepStrictEqual(actual, expected)) return [];
  const inner = [...(edit.children ?? [])].flatMap(([key, child]) =>
    ownersOfDifferences(valueAtPath(actual, [key]), valueAtPath(expected, [key]), child),
  );
  return inner.length > 0 ? inner : edit.owners();
}
