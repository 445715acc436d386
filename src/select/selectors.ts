import { checkKey, labelValueProblem } from '../model/keys.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import { type KeyCondition, oneOf } from './match.ts';

const REQUIREMENT = /^(!?)\s*([^\s=!<>(),]+)(?:\s*(==|!=|=|<|>)\s*([^\s=!<>(),]*)|\s+(in|notin)\s*\(([^()]*)\))?$/;

/** A server evaluates it in a list. Here it is asked of manifests, and of objects that were read or edited since. */
export function parseLabelSelector(selector: string, name = '-l'): KeyCondition[] {
  return selector.split(/,(?![^()]*\))/).map((requirement) => {
    const [, bang, key, operator, value = '', setOperator, list = ''] = REQUIREMENT.exec(requirement.trim()) ?? [];
    const isOrdering = operator === '<' || operator === '>';
    if (key === undefined || (bang && (operator || setOperator)) || (isOrdering && !/^\d+$/.test(value))) {
      throw new UsageError(
        `${name} ${quoted(selector)} is not a label selector`,
        "Join KEY, !KEY, KEY=V, KEY!=V, 'KEY in (a,b)' or 'KEY notin (a,b)' with commas.",
      );
    }

    const pattern = checkKey(key, name, 'label');
    if (isOrdering) {
      const sign = operator === '>' ? 1 : -1;
      const accepts = (label: string) => /^\d+$/.test(label) && Math.sign(Number(label) - Number(value)) === sign;
      return { pattern, negated: false, accepts, values: [] };
    }
    if (!operator && !setOperator) return { pattern, negated: bang === '!', accepts: () => true, values: [] };

    const values = setOperator ? list.split(',').map((item) => item.trim()) : [value];
    const problem = values.map(labelValueProblem).find(Boolean);
    if (problem) {
      throw new UsageError(`${name} ${quoted(requirement)}: ${problem}`, 'To select on an annotation, use --match.');
    }
    return oneOf(pattern, values, operator === '!=' || setOperator === 'notin');
  });
}

/** The server skips an empty term, so `--field-selector "$A,$B"` could select everything. */
export function checkFieldSelector(selector: string, name = '--field-selector'): string {
  const terms = selector.replace(/\\[\\,=]/g, '_').split(',');
  if (terms.every((term) => /^[^=!\s]+\s*(==|!=|=)[^=\\]*$/.test(term.trim()))) return selector;
  throw new UsageError(
    `${name} ${quoted(selector)} is not a field selector`,
    'Join FIELD=V or FIELD!=V with commas, as in metadata.name!=api.',
  );
}
