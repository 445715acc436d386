import type { Outcome } from '../../model/decision.ts';
import { fullName, shortName } from '../../model/object.ts';
import { printable } from '../../text/printable.ts';
import { describeFindings } from '../changes.ts';
import type { ResultLayout } from '../output-options.ts';
import { describeOtherChanges } from '../server-changes.ts';
import { formatValue, foundValue } from '../values.ts';

/** What a write did to an object, as in `service/api annotated`. */
export function formatResult(outcome: Outcome, { namespaces }: ResultLayout): string {
  if (outcome.isDeferred) return '';
  const { ref, result, reason } = outcome;
  const name = shortName(ref);
  const place = fullName(ref, namespaces).slice(name.length);
  const shown = Object.keys(outcome.shown ?? {}).map((key) => ` ${key}=${formatValue(foundValue(outcome, key))}`);
  const why = result === 'skipped' ? `: ${reason}` : '';
  const line = `${name} ${result === 'changed' ? 'annotated' : result}${place}${why}${describeFindings(outcome)}${shown.join('')}`;
  return `${[printable(line), ...describeOtherChanges(outcome)].join('\n')}\n`;
}
