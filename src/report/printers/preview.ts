import { typeAndNameWithLocation } from '../../model/object.ts';
import type { ObjectResult } from '../../model/object-result.ts';
import { escapeForTerminal } from '../../text/printable.ts';
import {
  changesForReaders,
  describeFindings,
  describeIndirectSpecChanges,
  describeKey,
  formatChangedValue,
  type ReadableChange,
} from '../changes.ts';
import { cutToWidth, MAX_COLUMN_WIDTH } from '../columns.ts';
import { reasonText } from '../diagnostics.ts';
import { changedLines, differingParts } from '../excerpts.ts';
import type { StyleText } from '../terminal.ts';
import { formatValue, selectedEntries, valueAsWritten } from '../values.ts';

/** One object in a preview: its name, and its changes as a diff. `isPast` is for `--inspect`. */
export function formatPreview(object: ObjectResult, withNamespace: boolean, paint: StyleText, isPast = false): string {
  const { ref, result, reason, display } = object;
  const name = paint('bold', escapeForTerminal(typeAndNameWithLocation(ref, withNamespace)));
  const findings = escapeForTerminal(describeFindings(object));
  const valueLines = Object.keys({
    ...(result === 'matched' ? selectedEntries(display) : {}),
    ...display.shown,
  }).map(
    (key) => `    ${escapeForTerminal(key)}: ${cutToWidth(formatValue(valueAsWritten(object, key)), MAX_COLUMN_WIDTH)}`,
  );
  const block = (...lines: string[]) => `${[...lines, ...valueLines].join('\n')}\n`;

  if (result === 'unchanged' || result === 'matched') return block(`${name} ${result}${findings}`);
  if (result === 'failed' || result === 'skipped') {
    const label = paint('yellow', result === 'failed' && !isPast ? 'would fail' : result);
    return block(`${name} ${label}: ${escapeForTerminal(reason ? reasonText(reason) : '')}`);
  }
  const changeLines = changesForReaders(object).flatMap((change) => diffLinesOf(change, paint));
  return block(
    name + findings,
    ...changeLines,
    ...describeIndirectSpecChanges(object).map((line) => paint('yellow', line)),
  );
}

function diffLinesOf(change: ReadableChange, paint: StyleText): string[] {
  const { oldKey, from, to } = change;
  const key = describeKey(change);

  function minusAndPlusLines(label: string, removed: string[], added: string[]): string[] {
    const isOneForOne = removed.length === 1 && added.length === 1;
    const [before = [], after = []] = isOneForOne
      ? differingParts(removed.join(), added.join()).map((part) => [part])
      : [removed, added];
    return [
      ...before.map((value) => paint('red', `  - ${label}: ${formatChangedValue(change, value)}`)),
      ...after.map((value) => paint('green', `  + ${label}: ${formatChangedValue(change, value)}`)),
    ];
  }

  if (from === null || to === null) return minusAndPlusLines(key, from === null ? [] : [from], to === null ? [] : [to]);
  if (oldKey !== undefined) {
    const values =
      from === to ? [cutToWidth(formatValue(to), MAX_COLUMN_WIDTH)] : differingParts(from, to).map(formatValue);
    return [paint('yellow', `  ~ ${key}: ${values.join(' → ')}`)];
  }
  const hunks = changedLines(from, to);
  if (!hunks) return minusAndPlusLines(key, [from], [to]);
  return hunks.flatMap(({ line, removed, added }) => minusAndPlusLines(`${key}, line ${line}`, removed, added));
}
