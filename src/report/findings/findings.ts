import path from 'node:path';
import type { Diagnostic } from '../../model/diagnostics/diagnostic.ts';
import { type ObjectRef, typeAndNameWithLocation } from '../../model/object.ts';
import type { ObjectResult } from '../../model/object-result.ts';
import type { FileLocation } from '../../util/errors.ts';
import { changesForReaders, describeKey, formatChangedValue } from '../changes.ts';
import { cutToWidth, MAX_COLUMN_WIDTH } from '../columns.ts';
import { hintsForReason, reasonDetailText, reasonText } from '../diagnostics.ts';
import { differingParts } from '../excerpts.ts';
import { messages } from '../messages/catalog.ts';
import { formatValue, selectedEntries } from '../values.ts';

/** One result of `-o sarif` or `-o github`. */
export interface Finding {
  /** The name of a rule, or the code of a diagnostic. */
  ruleId: string;
  /** What that rule or code means. */
  description: string;
  level: 'error' | 'warning' | 'note';
  /** The message, and then its hints. */
  lines: string[];
  location?: FileLocation;
  object?: ObjectRef;
}

/** A match or a pending change is an error in a check, because it fails the check. Otherwise it is only a note. */
export function collectFindings(objects: ObjectResult[], diagnostics: Diagnostic[], isCheck: boolean): Finding[] {
  const level = isCheck ? 'error' : 'note';
  return [
    ...objects.flatMap((object) => [...matchFindings(object, level), ...changeFindings(object, level)]),
    ...diagnostics.flatMap(diagnosticFindings),
  ];
}

function matchFindings({ ref, result, ruleResults, display }: ObjectResult, level: Finding['level']): Finding[] {
  // A run that stops at --max-matches lists its matches, though its rules have edits.
  const hasFinding = ruleResults.some(({ isFinding }) => isFinding);
  const matched = ruleResults.filter(({ isFinding }) => isFinding || (result === 'matched' && !hasFinding));
  const values = Object.entries(selectedEntries(display)).map(([key, value]) => `${key}: ${shortValue(value)}`);
  return matched.map(({ name, location }) => ({
    ruleId: name ?? 'match',
    description: 'The object matches a selection.',
    level,
    lines: [
      `${nameWithoutFile(ref)} matches ${name === undefined ? 'the selection' : `the rule "${name}"`}`,
      ...values,
    ],
    location: location ?? fileLocationOfObject(ref),
    object: ref,
  }));
}

function changeFindings(object: ObjectResult, level: Finding['level']): Finding[] {
  const { ref, result, ruleResults } = object;
  if (result !== 'planned') return [];
  return changesForReaders(object).map((change) => {
    const { field, key, from, to, file = ref.file, line = ref.line } = change;
    const rule = ruleResults.findLast(({ changes }) => changes.some((own) => own.field === field && own.key === key));
    const values = from === null || to === null ? [from, to] : from === to ? [to] : differingParts(from, to);
    const shownValues = values.map((value) => cutToWidth(formatChangedValue(change, value), MAX_COLUMN_WIDTH));
    return {
      ruleId: rule?.name ?? 'pending-change',
      description: 'The edit would change the object.',
      level,
      lines: [`${nameWithoutFile(ref)} would change: ${describeKey(change)}: ${shownValues.join(' → ')}`],
      location: fileLocationOfObject({ ...ref, file, line }),
      object: ref,
    };
  });
}

/** One finding for each object and each location, so that each is marked on its own line. */
function diagnosticFindings(diagnostic: Diagnostic): Finding[] {
  const { code, severity, objects, locations, contexts } = diagnostic;
  const detail = reasonDetailText(diagnostic);
  const text = `${contexts.length > 0 ? `context ${contexts.join(', ')}: ` : ''}${reasonText(diagnostic)}${detail ? ` (${detail})` : ''}`;
  const hints = hintsForReason(diagnostic);
  const finding = { ruleId: code, description: messages[code].meaning, level: severity, lines: [text, ...hints] };
  if (objects.length > 0) {
    return objects.map((ref) => ({
      ...finding,
      lines: [`${nameWithoutFile(ref)}: ${text}`, ...hints],
      location: fileLocationOfObject(ref) ?? locations[0],
      object: ref,
    }));
  }
  return locations.length > 0 ? locations.map((location) => ({ ...finding, location })) : [finding];
}

/**
 * The path with forward slashes, relative to `folder` if the file is inside it. Standard input has no path that a tool
 * could open.
 */
export function pathForTools(file: string, folder: string): string | undefined {
  if (file === '-') return undefined;
  const relative = path.relative(folder, path.resolve(file));
  const isOutside = relative.split(path.sep)[0] === '..' || path.isAbsolute(relative);
  return (isOutside ? path.normalize(file) : relative).replaceAll(path.sep, '/');
}

function fileLocationOfObject({ file, line }: ObjectRef): FileLocation | undefined {
  return file === undefined ? undefined : { file, line };
}

/** A finding has its file as a separate field. A map outside any object has no other name, though. */
function nameWithoutFile(ref: ObjectRef): string {
  return typeAndNameWithLocation(ref.kind && ref.file !== '-' ? { ...ref, file: undefined, line: undefined } : ref);
}

function shortValue(value: string | null): string {
  return cutToWidth(formatValue(value), MAX_COLUMN_WIDTH);
}
