import { parseYaml } from '../../formats/yaml.ts';
import { isRecord } from '../../model/object.ts';
import { groupBy } from '../../util/group-by.ts';
import type { SourceDocument } from '../read/documents.ts';
import type { MapSpan } from '../read/outline.ts';
import { EditableCopy, valueAtPath, type YamlPath } from '../read/yaml-path.ts';
import { applyTextEdits, shiftTextEdits, type TextEdit } from './text-edits.ts';
import { indentBefore, lineBreakAt, matchAtPosition, startOfLine, startOfNextLine } from './text-positions.ts';

/**
 * A part of a YAML document that can be parsed without the rest, which is much faster for a large document.
 * A fragment is either one map entry, such as `metadata` with its value, or the whole document.
 */
export interface YamlFragment {
  /** The path to the entry's value. It is empty for the whole document. */
  path: YamlPath;
  start: number;
  end: number;
  /** With `prefix` before it and `suffix` after it, the entry is a valid one-entry map with its original indentation. */
  prefix: string;
  suffix: string;
}

/** Text edits that are all inside one fragment. Their positions are counted from the start of the document. */
export interface FragmentEdit {
  fragment: YamlFragment;
  textEdits: TextEdit[];
}

type FragmentBounds = Omit<YamlFragment, 'path'>;

const OPENING_BRACE = /(?:\s|#.*\r?\n)*\{/y;
const JSON_START = /(?:\s|#.*\r?\n|---)*\{(?:\s|#.*\r?\n)*"/y;

/**
 * The smallest fragment whose value is a map and contains the path.
 * An edit of the fragment must not remove or rename the fragment's own key.
 */
export function smallestFragmentAround(source: SourceDocument, path: YamlPath): YamlFragment {
  const { text, value, outline } = source;
  for (let depth = outline.canParseEntriesAlone && isRecord(value) ? path.length : 0; depth > 0; depth--) {
    const parentSpan = outline.spans.get(valueAtPath(value, path.slice(0, depth - 1)));
    const span = outline.spans.get(valueAtPath(value, path.slice(0, depth)));
    if (!parentSpan || !span || typeof path[depth - 1] !== 'string') continue;
    const isInFlowMap = matchAtPosition(text, parentSpan.start, OPENING_BRACE);
    const bounds = isInFlowMap ? flowEntryBounds(text, span) : blockEntryBounds(text, span);
    if (bounds) return { path: path.slice(0, depth), ...bounds };
  }
  return { path: [], start: 0, end: text.length, prefix: '', suffix: '' };
}

export function fragmentText({ text }: SourceDocument, { start, end, prefix, suffix }: YamlFragment): string {
  return prefix + text.slice(start, end) + suffix;
}

/**
 * The value that the document has after the edits. Only the edited fragments are parsed again.
 * Returns `undefined` if a fragment is no longer one entry with the same key, because it could then change the meaning
 * of the text around it.
 */
export function parseEditedDocument(source: SourceDocument, edits: FragmentEdit[]): unknown {
  const editedValue = new EditableCopy(source.value);
  for (const { fragment, textEdits } of mergeNestedFragments(edits)) {
    const { path, start, end, prefix, suffix } = fragment;
    const edited = applyTextEdits(source.text.slice(start, end), shiftTextEdits(textEdits, -start));
    if (path.length === 0) return parseYaml(edited);

    const staysInside = textEdits.every((edit) => edit.start > start && edit.end <= end);
    const endsBeforeNextEntry = suffix !== '' || end === source.text.length || edited.endsWith('\n');
    const key = String(path.at(-1));
    const parsed = staysInside && endsBeforeNextEntry && parseYaml(prefix + edited + suffix);
    if (!isRecord(parsed) || Object.keys(parsed).length !== 1 || !Object.hasOwn(parsed, key)) return undefined;
    editedValue.editableAt(path.slice(0, -1))[key] = parsed[key];
  }
  return editedValue.finish();
}

/** If one fragment is inside another, its text edits are moved to the outer fragment. */
function mergeNestedFragments(edits: FragmentEdit[]): FragmentEdit[] {
  let outer: YamlFragment | undefined;
  const byOuterFragment = groupBy(
    edits.toSorted((a, b) => a.fragment.start - b.fragment.start || b.fragment.end - a.fragment.end),
    ({ fragment }) => {
      if (!outer || fragment.start >= outer.end) outer = fragment;
      return outer;
    },
  );
  return [...byOuterFragment].map(([fragment, group]) => ({
    fragment,
    textEdits: group.flatMap(({ textEdits }) => textEdits),
  }));
}

/** An indented entry can be a fragment only if nothing but spaces and list dashes comes before its key on the line. */
function blockEntryBounds(text: string, { key: keyStart, start, end }: MapSpan): FragmentBounds | undefined {
  const beforeKey = text.slice(startOfLine(text, keyStart), keyStart);
  if (!/^[ -]*$/.test(beforeKey) || !/^[^?\r\n]*:$/.test(text.slice(keyStart, start))) return undefined;
  const endsAtNextEntry = end < text.length && indentBefore(text, end) !== undefined;
  return {
    start: keyStart,
    end: endsAtNextEntry ? startOfLine(text, end) : startOfNextLine(text, end),
    prefix: lineBreakAt(text, keyStart) + ' '.repeat(beforeKey.length),
    suffix: '',
  };
}

function flowEntryBounds(text: string, { key: keyStart, end }: MapSpan): FragmentBounds | undefined {
  // New text is quoted like the first key that was parsed, so the fragment's key must be quoted like the document's first key.
  const isJsonDocument = matchAtPosition(text, 0, JSON_START) !== undefined;
  if ((text[keyStart] === '"') !== isJsonDocument) return undefined;
  // A one-line entry does not search for the start of its line. In minified JSON, each search would scan the whole file.
  const isMultiline = text.slice(keyStart, end).includes('\n');
  const indent = isMultiline ? matchAtPosition(text, startOfLine(text, keyStart), /[ \t]*/y) : '';
  return { start: keyStart, end, prefix: `{\n${indent}`, suffix: '}' };
}
