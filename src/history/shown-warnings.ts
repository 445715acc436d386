import { stringify } from 'lossless-json';
import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import { shortHash } from '../util/short-hash.ts';
import type { RunFileHeader } from './schema.ts';

/** Keeps the header small. A warning beyond these is only printed in full again. */
const MAX_RECORDED_WARNINGS = 100;
const HASH_DIGITS = 12;

/** For the header of a step's journal: a hash of each warning about objects that the user has now read. */
export function hashesOfShownWarnings(diagnostics: Diagnostic[]): string[] {
  const shown = diagnostics.filter(
    (one) => isWarningAboutObjects(one) && one.redundancy !== 'another warning has the same cause',
  );
  return [...new Set(shown.map(identityOf))]
    .slice(0, MAX_RECORDED_WARNINGS)
    .map((identity) => shortHash(identity, HASH_DIGITS));
}

/** Every step of a run makes the same edit, so most of its warnings are the same too. */
export function markWarningsOfEarlierSteps(diagnostics: Diagnostic[], earlierSteps: RunFileHeader[]): Diagnostic[] {
  const shownHashes = new Set(earlierSteps.flatMap(({ shownWarnings = [] }) => shownWarnings));
  const wasShown = (one: Diagnostic) =>
    shownHashes.size > 0 && isWarningAboutObjects(one) && shownHashes.has(shortHash(identityOf(one), HASH_DIGITS));
  return diagnostics.map((one) => (wasShown(one) ? { redundancy: 'an earlier step showed it', ...one } : one));
}

function isWarningAboutObjects({ severity, objects }: Diagnostic): boolean {
  return severity === 'warning' && objects.length > 0;
}

/** The code is not enough: with other details, such as another field manager, it is a warning that the user has not read. */
function identityOf({ code, details }: Diagnostic): string {
  return stringify({ code, details }) ?? '';
}
