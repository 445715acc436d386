import { matchesWildcards } from '../../text/wildcards.ts';
import { didYouMean, quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';

/**
 * Returns the context names that match the patterns of `--contexts`, without duplicates, in the order of the patterns.
 * `sourceOfNames` is for the error message, as in `the kubeconfig`.
 */
export function matchContexts(patterns: string[], contextNames: string[], sourceOfNames: string): string[] {
  const chosen = patterns.flatMap((pattern) => {
    if (contextNames.includes(pattern)) return [pattern];
    const matching = contextNames.filter((name) => matchesWildcards(pattern, name));
    if (matching.length > 0) return matching;
    throw new UsageError(
      `--contexts: ${quoted(pattern)} matches no context in ${sourceOfNames}`,
      didYouMean(pattern, contextNames) ?? `The available contexts are: ${contextNames.join(', ') || 'none'}`,
    );
  });
  return [...new Set(chosen)];
}
