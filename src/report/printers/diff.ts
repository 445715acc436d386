import type { Outcome } from '../../model/decision.ts';
import { fullName } from '../../model/object.ts';
import { printable } from '../../text/printable.ts';
import { describeFindings } from '../changes.ts';
import { cut, WIDEST_COLUMN } from '../columns.ts';
import { changedLines, excerpts } from '../excerpts.ts';
import { describeKey, type Pair, pairsOf } from '../pairs.ts';
import { describeOtherChanges } from '../server-changes.ts';
import type { Paint } from '../terminal.ts';
import { formatValue, foundValue } from '../values.ts';

/** An object in a preview. */
export function formatDiff(outcome: Outcome, withNamespace: boolean, paint: Paint, isPast = false): string {
  if (outcome.isDeferred) return '';
  const { ref, result, reason, annotations, shown } = outcome;
  const name = paint('bold', printable(fullName(ref, withNamespace)));
  const findings = printable(describeFindings(outcome));
  const held = Object.keys({ ...(result === 'matched' ? annotations : {}), ...shown }).map(
    (key) => `    ${printable(key)}: ${cut(formatValue(foundValue(outcome, key)), WIDEST_COLUMN)}`,
  );
  const block = (...lines: string[]) => `${[...lines, ...held].join('\n')}\n`;

  if (result === 'unchanged' || result === 'matched') return block(`${name} ${result}${findings}`);
  if (result === 'failed' || result === 'skipped') {
    return block(
      `${name} ${paint('yellow', result === 'failed' && !isPast ? 'would fail' : result)}: ${printable(reason ?? '')}`,
    );
  }
  const others = describeOtherChanges(outcome).map((line) => paint('yellow', line));
  return block(name + findings, ...pairsOf(outcome).flatMap((pair) => linesOf(pair, paint)), ...others);
}

function linesOf(pair: Pair, paint: Paint): string[] {
  const { old, from, to } = pair;
  const key = describeKey(pair);
  const sides = (label: string, removed: string[], added: string[]) => {
    const [before, after] =
      removed.length === 1 && added.length === 1
        ? excerpts(removed.join(), added.join()).map((one) => [one])
        : [removed, added];
    return [
      ...(before ?? []).map((value) => paint('red', `  - ${label}: ${formatValue(value)}`)),
      ...(after ?? []).map((value) => paint('green', `  + ${label}: ${formatValue(value)}`)),
    ];
  };
  if (from === null || to === null) return sides(key, from === null ? [] : [from], to === null ? [] : [to]);
  if (old !== undefined) {
    const values = from === to ? [cut(formatValue(to), WIDEST_COLUMN)] : excerpts(from, to).map(formatValue);
    return [paint('yellow', `  ~ ${key}: ${values.join(' → ')}`)];
  }
  const hunks = changedLines(from, to);
  return (
    hunks?.flatMap(({ line, removed, added }) => sides(`${key}, line ${line}`, removed, added)) ??
    sides(key, [from], [to])
  );
}
