import type { Change } from '../model/change.ts';
import type { Field } from '../model/field.ts';
import { fullName } from '../model/object.ts';
import { holdsSecretData, REDACTED } from '../model/secrets.ts';
import { type Outcome, ruleNames } from '../model/verdict.ts';
import { doubleQuoted, printable } from '../printable.ts';
import type { Paint } from './terminal.ts';

const fieldLabels: Record<Field, string> = {
  annotations: '',
  labels: 'label ',
  'template.annotations': 'pod template ',
  'template.labels': 'pod template label ',
  spec: '.spec.',
};

/** An outcome's changes as they may be shown. */
export function visibleChanges({ ref, changes }: Outcome): Change[] {
  return changes.map(({ field, key, from, to, source }) => {
    const isSecret = holdsSecretData(ref, key) || holdsSecretData(ref, source);
    return isSecret ? { field, key, from: from && REDACTED, to: to && REDACTED } : { field, key, from, to };
  });
}

export function formatDiff(outcome: Outcome, withNamespace: boolean, paint: Paint): string {
  const { ref, result, reason } = outcome;
  const name = paint('bold', printable(fullName(ref, withNamespace)));
  const findings = printable(describeFindings(outcome));
  if (result === 'unchanged') return `${name} unchanged\n`;
  if (result === 'matched') {
    const held = Object.entries(outcome.annotations).map(
      ([key, value]) => `    ${printable(key)}: ${formatValue(value)}\n`,
    );
    return `${name} matched${findings}\n${held.join('')}`;
  }
  if (result !== 'planned' && result !== 'changed') {
    return `${name} ${paint('yellow', result === 'failed' ? 'would fail' : 'skipped')}: ${printable(reason ?? '')}\n`;
  }

  const lines = visibleChanges(outcome).flatMap(({ field, key, from, to }) => {
    const line = (sign: string, value: string) =>
      `  ${sign} ${fieldLabels[field]}${printable(key)}: ${formatValue(value)}`;
    return [
      ...(from === null ? [] : [paint('red', line('-', from))]),
      ...(to === null ? [] : [paint('green', line('+', to))]),
    ];
  });
  return `${[name + findings, ...lines].join('\n')}\n`;
}

/** ` [needs a person]`, for an object that rules with no edit have found. */
export function describeFindings({ steps }: Outcome): string {
  const names = ruleNames(steps.filter(({ finds }) => finds));
  return names.length > 0 ? ` [${names.join(', ')}]` : '';
}

/** A value as it is, or in quotes where it could be misread. */
export function formatValue(value: string): string {
  const isPlain = /^[^\s"](.*\S)?$/.test(value) && value !== '<none>' && printable(value) === value;
  return isPlain ? value : doubleQuoted(value);
}
