import { isDeepStrictEqual } from 'node:util';
import { YamlError } from '../../formats/yaml.ts';
import { isRecord } from '../../model/object.ts';
import { type FragmentEdit, parseEditedDocument } from '../edit/fragment.ts';
import { applyTextEdits, type TextEdit } from '../edit/text-edits.ts';
import type { SourceDocument } from '../read/documents.ts';
import { EditableCopy } from '../read/yaml-path.ts';
import type { YamlNodeEdit } from './node-edit.ts';

/** By convention, a top-level key such as `x-common` or `.defaults` exists only to define a YAML anchor. */
const ANCHOR_DEFINITION_KEY = /^(x-|[._])/;

/**
 * Applies the edits, and parses the result with a second YAML parser. Returns the edited text if it has exactly the
 * expected value, and `undefined` otherwise.
 */
export function applyAndVerifyEdits(
  source: SourceDocument,
  nodeEdits: (YamlNodeEdit & FragmentEdit)[],
): string | undefined {
  if (nodeEdits.length === 0) return source.text;
  // Maps that share an anchor produce identical text edits, and each of those must be applied only once.
  const seen = new Set<string>();
  function isFirstOccurrence(edit: TextEdit): boolean {
    const id = JSON.stringify(edit);
    if (seen.has(id)) return false;
    seen.add(id);
    return true;
  }
  const edits = nodeEdits.map(({ fragment, textEdits }) => ({
    fragment,
    textEdits: textEdits.filter(isFirstOccurrence),
  }));
  const allTextEdits = edits.flatMap(({ textEdits }) => textEdits);
  const editedText = applyTextEdits(source.text, allTextEdits);

  const expectedValue = new EditableCopy(source.value);
  for (const { updateExpectedValue } of nodeEdits) updateExpectedValue(expectedValue);
  try {
    const expected = withoutAnchorDefinitions(expectedValue.finish(), source);
    const actual = withoutAnchorDefinitions(parseEditedDocument(source, edits), source);
    return isDeepStrictEqual(actual, expected) ? editedText : undefined;
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}

/** A map that only defines an anchor is allowed to change together with its aliases, so it is not compared. */
function withoutAnchorDefinitions(value: unknown, { outline, text }: SourceDocument): unknown {
  if (!outline.hasAnchors || !isRecord(value)) return value;
  const keysWithAnchor = new Set(Array.from(text.matchAll(/^([^\s:]+):[ \t]+&/gm), ([, key]) => key));
  const onlyDefinesAnchor = (key: string, child: unknown) =>
    ANCHOR_DEFINITION_KEY.test(key) &&
    keysWithAnchor.has(key) &&
    isRecord(child) &&
    !Object.values(child).some(isRecord);
  return Object.fromEntries(Object.entries(value).filter(([key, child]) => !onlyDefinesAnchor(key, child)));
}
