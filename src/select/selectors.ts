import { checkKey, describeLabelValueProblem } from '../model/keys.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import { type KeyCondition, valueInCondition } from './match.ts';

const REQUIREMENT = /^(!?)\s*([^\s=!<>(),]+)(?:\s*(==|!=|=|<|>)\s*([^\s=!<>(),]*)|\s+(in|notin)\s*\(([^()]*)\))?$/;

/**
 * The API server evaluates a label selector in a list request. The parsed form is for the other cases: manifests, and
 * objects that are read or edited after the list.
 */
export function parseLabelSelector(selector: string, flag = '-l'): KeyCondition[] {
  return selector.split(/,(?![^()]*\))/).map((requirement) => {
    const [, negation, key, operator, value = '', setOperator, list = ''] = REQUIREMENT.exec(requirement.trim()) ?? [];
    const isNumericComparison = operator === '<' || operator === '>';
    if (key === undefined || (negation && (operator || setOperator)) || (isNumericComparison && !/^\d+$/.test(value))) {
      throw new UsageError(
        `${flag} ${quoted(selector)} is not a label selector`,
        "Join KEY, !KEY, KEY=V, KEY!=V, 'KEY in (a,b)' or 'KEY notin (a,b)' with commas.",
      );
    }

    const pattern = checkKey(key, flag, 'label');
    if (isNumericComparison) {
      const sign = operator === '>' ? 1 : -1;
      const accepts = (label: string) => /^\d+$/.test(label) && Math.sign(Number(label) - Number(value)) === sign;
      return { pattern, negated: false, acceptsValue: accepts, values: [] };
    }
    if (!operator && !setOperator) return { pattern, negated: negation === '!', acceptsValue: () => true, values: [] };

    const values = setOperator ? list.split(',').map((item) => item.trim()) : [value];
    const problem = values.map(describeLabelValueProblem).find(Boolean);
    if (problem) {
      throw new UsageError(`${flag} ${quoted(requirement)}: ${problem}`, {
        commandLine: 'To select on an annotation, use --match.',
        rulesFile: 'To select on an annotation, use match.',
      });
    }
    return valueInCondition(pattern, values, operator === '!=' || setOperator === 'notin');
  });
}

/** The API server ignores an empty term, so `--field-selector "$A,$B"` with unset variables would select everything. */
export function checkFieldSelector(selector: string, flag = '--field-selector'): string {
  const terms = selector.replace(/\\[\\,=]/g, '_').split(',');
  if (terms.every((term) => /^[^=!\s]+\s*(==|!=|=)[^=\\]*$/.test(term.trim()))) return selector;
  throw new UsageError(
    `${flag} ${quoted(selector)} is not a field selector`,
    'Join FIELD=V or FIELD!=V with commas, as in metadata.name!=api.',
  );
}
