import type { Code, Diagnostic, Reason, Severity } from '../model/diagnostics/diagnostic.ts';
import { nounForMatch, typeAndNameWithLocation } from '../model/object.ts';
import type { ObjectResult } from '../model/object-result.ts';
import { countWithNoun, listFirstFew } from '../text/wording.ts';
import { describeLocation, type FileLocation, type Hint } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';
import { messages } from './messages/catalog.ts';
import type { Message } from './messages/message.ts';

/** How many objects or locations a message lists, unless `-v 1` asks for all. */
const MAX_LISTED = 30;
const MAX_REASON_LENGTH = 600;

/** One or more diagnostics in words: a message, and the lines to print below it. */
export interface FormattedDiagnostic {
  severity: Severity;
  code?: Code;
  message: string;
  hints: string[];
}

/** Words the diagnostics. Those with the same words become one, which says how many objects it is about. */
export function formatDiagnostics(diagnostics: Diagnostic[], { listsEverything = false } = {}): FormattedDiagnostic[] {
  const byRedundancy = groupBy(diagnostics, ({ redundancy }) => (listsEverything ? undefined : redundancy));
  const groups = groupBy(byRedundancy.get(undefined) ?? [], (diagnostic) => {
    const { severity, code, details, rule } = diagnostic;
    const { text, listsAll } = messageFor(diagnostic);
    const location = listsAll ? undefined : locationForPrefix(diagnostic);
    return JSON.stringify([severity, code, rule, text(details, 0), hintsForReason(diagnostic), location]);
  });
  const repeated = byRedundancy.get('an earlier step showed it');
  return [
    ...(repeated ? [formatRepeatedWarnings(repeated)] : []),
    ...[...groups.values()].map((group) => formatGroup(group, listsEverything)),
  ];
}

function formatRepeatedWarnings(warnings: Diagnostic[]): FormattedDiagnostic {
  const counts = [...groupBy(warnings, ({ code }) => code)].map(
    ([code, group]) => `${code} (${countWithNoun(countObjects(group), 'object')})`,
  );
  const message = `as in an earlier step of this run: ${counts.join(', ')}. To read more, add -v 1.`;
  return { severity: 'warning', message, hints: [] };
}

function countObjects(diagnostics: Diagnostic[]): number {
  return new Set(diagnostics.flatMap(({ objects }) => objects)).size;
}

function formatGroup(group: Diagnostic[], listsEverything: boolean): FormattedDiagnostic {
  const first = group[0] as Diagnostic;
  const { severity, code } = first;
  const contexts = new Set(
    group.flatMap((one) => [...one.contexts, ...one.objects.flatMap(({ context }) => context ?? [])]),
  );
  const prefix = contexts.size > 0 ? `context${contexts.size > 1 ? 's' : ''} ${[...contexts].join(', ')}: ` : '';
  const hints = hintsForReason(first);

  if (messageFor(first).listsAll) {
    const lines = [...new Set(group.flatMap(affectedObjectLines))];
    const listed = listsEverything ? lines : lines.slice(0, MAX_LISTED);
    const more = lines.length > listed.length ? [`and ${lines.length - listed.length} more; -v 1 lists all`] : [];
    return { severity, code, message: prefix + reasonText(first, lines.length), hints: [...listed, ...more, ...hints] };
  }

  const withObject = group.find(({ objects }) => objects.length > 0);
  const example = withObject?.objects[0];
  if (withObject && example) {
    const count = countWithNoun(countObjects(group), nounForMatch(example));
    const exampleLine = `For example: ${[typeAndNameWithLocation(example), reasonDetailText(withObject)].filter(Boolean).join(', ')}`;
    return { severity, code, message: `${prefix}${count}: ${reasonText(first)}`, hints: [exampleLine, ...hints] };
  }

  const location = locationForPrefix(first);
  return {
    severity,
    code,
    message: `${prefix}${location ? `${describeLocation(location)}: ` : ''}${reasonText(first)}`,
    hints,
  };
}

/** One message for each different reason among the objects that failed, or that were skipped. */
export function formatReasons(
  objects: ObjectResult[],
  result: 'failed' | 'skipped',
  withNamespace: boolean,
): FormattedDiagnostic[] {
  const withReason = objects.flatMap(({ ref, result: own, reason }) =>
    own === result && reason ? { ref, reason } : [],
  );
  // The server puts the object's name into messages that are otherwise the same.
  const groups = groupBy(withReason, ({ ref, reason }) => reasonText(reason).replaceAll(`"${ref.name}"`, '"…"'));
  return [...groups].map(([sharedText, group]) => {
    const { ref, reason } = group[0] as (typeof group)[number];
    const contexts = [...new Set(group.flatMap((object) => object.ref.context ?? []))];
    const where =
      contexts.length > 0 ? ` in context${contexts.length > 1 ? 's' : ''} ${listFirstFew(contexts, 5)}` : '';
    const text = shortenInMiddle(group.length === 1 ? reasonText(reason) : sharedText);
    const names = group.map((object) => typeAndNameWithLocation(object.ref, withNamespace));
    return {
      severity: result === 'failed' ? 'error' : 'warning',
      code: reason.code,
      message: `${countWithNoun(group.length, nounForMatch(ref))} ${result}${where}: ${text}`,
      hints: [listFirstFew(names, 5), ...hintsForReason(reason)],
    };
  });
}

/** The sentence for a reason or a diagnostic, without its objects and locations. */
export function reasonText(reason: Reason, count = 1): string {
  const text = messageFor(reason).text(reason.details, count);
  return reason.rule ? `${reason.rule}: ${text}` : text;
}

export function reasonDetailText(reason: Reason): string | undefined {
  return messageFor(reason).detail?.(reason.details);
}

export function hintsForReason(reason: Reason & { locations?: FileLocation[] }): string[] {
  return chooseHints(messageFor(reason).hints?.(reason.details) ?? [], Boolean(reason.locations?.length));
}

export function chooseHints(hints: (Hint | undefined)[], isInFile: boolean): string[] {
  return hints.flatMap(
    (hint) => (typeof hint === 'object' ? (isInFile ? hint.rulesFile : hint.commandLine) : hint) ?? [],
  );
}

function messageFor({ code }: Reason): Message<unknown> {
  return messages[code] as Message<unknown>;
}

function locationForPrefix({ objects, locations }: Diagnostic): FileLocation | undefined {
  return objects.length === 0 ? locations[0] : undefined;
}

function affectedObjectLines(diagnostic: Diagnostic): string[] {
  const names = [
    ...diagnostic.objects.map((ref) => typeAndNameWithLocation(ref)),
    ...diagnostic.locations.map(({ file, line }) =>
      [file === '-' ? 'standard input' : file, line].filter(Boolean).join(':'),
    ),
  ];
  const detail = reasonDetailText(diagnostic);
  if (detail === undefined) return names;
  return names.length > 0 ? names.map((name) => `${name}: ${detail}`) : [detail];
}

/** The server's validation error can quote a whole spec, and it gives the cause at the end. */
function shortenInMiddle(text: string): string {
  const half = MAX_REASON_LENGTH / 2;
  return text.length > MAX_REASON_LENGTH ? `${text.slice(0, half)} … ${text.slice(-half)}` : text;
}
