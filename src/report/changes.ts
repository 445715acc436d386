import type { Change } from '../model/change.ts';
import { type Outcome, ruleNames } from '../model/decision.ts';
import { holdsSecretData, REDACTED } from '../model/secrets.ts';

/** An outcome's changes as they may be shown. */
export function visibleChanges({ ref, changes }: Outcome): Change[] {
  return changes.map(({ field, key, from, to, source }) => {
    const isSecret = holdsSecretData(ref, key) || holdsSecretData(ref, source);
    return isSecret ? { field, key, from: from && REDACTED, to: to && REDACTED } : { field, key, from, to };
  });
}

/** ` [needs a person]`, for an object that rules with no edit have found. */
export function describeFindings({ steps }: Outcome): string {
  const names = ruleNames(steps.filter(({ isFinding: finds }) => finds));
  return names.length > 0 ? ` [${names.join(', ')}]` : '';
}
