import { parseYaml } from '../../formats/yaml.ts';
import { isRecord } from '../../model/object.ts';
import { type ValuePath, valueAtPath } from '../../model/value-path.ts';
import type { SourceDocument } from '../read/documents.ts';
import type { MapSpan } from '../read/outline.ts';
import { applyTextEdits, shiftTextEdits, type TextEdit } from './text-edits.ts';
import { indentBefore, lineBreakAt, matchAtPosition, startOfLine, startOfNextLine } from './text-positions.ts';

/**
 * A part of a YAML document that can be parsed without the rest, which is much faster for a large document.
 * A fragment is either one map entry, such as `metadata` with its value, or the whole document.
 */
export interface YamlFragment {
  /** The path to the entry's value. It is empty for the whole document. */
  path: ValuePath;
  start: number;
  end: number;
  /** With `prefix` before it and `suffix` after it, the entry is a valid one-entry map with its original indentation. */
  prefix: string;
  suffix: string;
}

type FragmentBounds = Omit<YamlFragment, 'path'>;

const OPENING_BRACE = /(?:\s|#.*\r?\n)*\{/y;
const JSON_START = /(?:\s|#.*\r?\n|---)*\{(?:\s|#.*\r?\n)*"/y;

/** The smallest fragment whose value is a map and contains the path. */
export function smallestFragmentAround(source: SourceDocument, path: ValuePath): YamlFragment {
  return fragmentAt(source, path) ?? smallestFragmentAround(source, path.slice(0, -1));
}

/** The fragment whose value is at the path, if that value can be parsed alone. */
export function fragmentAt({ text, value, outline }: SourceDocument, path: ValuePath): YamlFragment | undefined {
  if (path.length === 0) return { path, start: 0, end: text.length, prefix: '', suffix: '' };
  if (!outline.canParseEntriesAlone || !isRecord(value) || typeof path.at(-1) !== 'string') return undefined;
  const parentSpan = outline.spans.get(valueAtPath(value, path.slice(0, -1)));
  const span = outline.spans.get(valueAtPath(value, path));
  if (!parentSpan || !span) return undefined;
  const isInFlowMap = matchAtPosition(text, parentSpan.start, OPENING_BRACE);
  const bounds = isInFlowMap ? flowEntryBounds(text, span) : blockEntryBounds(text, span);
  return bounds && { path, ...bounds };
}

export function fragmentText({ text }: SourceDocument, { start, end, prefix, suffix }: YamlFragment): string {
  return prefix + text.slice(start, end) + suffix;
}

/**
 * The value that a fragment has after the edits, whose positions are counted from the start of the document.
 * Returns `undefined` if the fragment is no longer one entry with the same key, because it could then change the meaning
 * of the text around it.
 */
export function parseEditedFragment({ text }: SourceDocument, fragment: YamlFragment, edits: TextEdit[]): unknown {
  const { path, start, end, prefix, suffix } = fragment;
  const edited = applyTextEdits(text.slice(start, end), shiftTextEdits(edits, -start));
  if (path.length === 0) return parseYaml(edited);

  const staysInside = edits.every((edit) => edit.start > start && edit.end <= end);
  const endsBeforeNextEntry = suffix !== '' || end === text.length || edited.endsWith('\n');
  const parsed = staysInside && endsBeforeNextEntry && parseYaml(prefix + edited + suffix);
  return isRecord(parsed) && Object.keys(parsed).length === 1 ? valueAtPath(parsed, path.slice(-1)) : undefined;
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
