import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { RunFileHeader } from './schema.ts';

/** For the header of a step's journal: the codes of the warnings about objects that the user has now read. */
export function codesOfShownWarnings(diagnostics: Diagnostic[]): string[] {
  const shown = diagnostics.filter(
    (one) => isWarningAboutObjects(one) && one.redundancy !== 'another warning has the same cause',
  );
  return [...new Set(shown.map(({ code }) => code))];
}

/** Every step of a run makes the same edit, so most of its warnings are the same too. */
export function markWarningsOfEarlierSteps(diagnostics: Diagnostic[], earlierSteps: RunFileHeader[]): Diagnostic[] {
  const shownCodes = new Set(earlierSteps.flatMap(({ warningCodes = [] }) => warningCodes));
  return diagnostics.map((one) =>
    isWarningAboutObjects(one) && shownCodes.has(one.code) ? { redundancy: 'an earlier step showed it', ...one } : one,
  );
}

function isWarningAboutObjects({ severity, objects }: Diagnostic): boolean {
  return severity === 'warning' && objects.length > 0;
}
