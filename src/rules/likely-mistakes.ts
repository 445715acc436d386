import type { Edit } from '../edit/edit.ts';
import { type KeyCondition, looksLikeConditions } from '../select/match.ts';
import { quoted } from '../text/wording.ts';
import { type Notice, UsageError } from '../util/errors.ts';
import type { ParsedClause } from './clauses.ts';
import { placed } from './rule.ts';

/** The parts of a rule in which a slip still parses. */
interface Parts {
  edits: ParsedClause<Edit>[];
  conditions: ParsedClause<KeyCondition>[];
  labelSelectors: ParsedClause<KeyCondition[]>[];
  fieldSelectors: ParsedClause<string>[];
}

type Literal = ParsedClause<string> & { key: string };

export function refuseEmptyValues(parts: Parts): void {
  const empty = [...literalsIn(parts), ...exclusionsIn(parts)].find(({ value }) => value === '');
  if (!empty) return;
  throw new UsageError(
    placed(empty.location, `${empty.name} has an empty value for ${empty.key}`),
    empty.location
      ? 'If the value is meant to be empty, add "allow-empty: true" to the rule.'
      : 'Is a shell variable unset? If the value is meant to be empty, add --allow-empty.',
  );
}

/** Reasons to think that a rule does not say what was meant. */
export function doubtsAbout(parts: Parts): Notice[] {
  const doubts = [
    ...parts.edits.flatMap(({ value, location }) => (value.warnings ?? []).map((notice) => ({ notice, location }))),
    ...parts.conditions.flatMap(({ value: { doubt }, location }) => (doubt ? { notice: doubt, location } : [])),
    ...literalsIn(parts)
      .filter(({ value }) => looksLikeConditions(value))
      .map(({ name, key, value, location }) => ({
        location,
        notice: {
          message: `${name} takes ${quoted(value)} as one value for ${key}`,
          hints: [`For several keys, give each its own ${location ? 'item in a list' : name}.`],
        },
      })),
  ];
  return doubts.map(({ notice, location }) => ({ ...notice, message: placed(location, notice.message) }));
}

function literalsIn({ conditions, edits }: Parts): Literal[] {
  return [
    ...conditions.flatMap(comparedValues),
    ...edits.flatMap(({ value: edit, ...clause }) =>
      edit.action === 'set' ? { ...clause, key: edit.key, value: edit.value } : [],
    ),
  ];
}

/** `-l "app!=$UNSET"` is a valid selector, and holds for nearly everything. */
function exclusionsIn({ labelSelectors, fieldSelectors }: Parts): Literal[] {
  const labels = labelSelectors.flatMap(({ value: conditions, ...clause }) =>
    conditions.filter(({ negated }) => negated).flatMap((value) => comparedValues({ ...clause, value })),
  );
  const names = fieldSelectors.flatMap(({ value, ...clause }) =>
    [...value.matchAll(/(?:^|,)\s*(metadata\.\w+)!=(?=,|$)/g)].map(([, key = '']) => ({ ...clause, key, value: '' })),
  );
  return [...labels, ...names];
}

function comparedValues({ value: condition, ...clause }: ParsedClause<KeyCondition>): Literal[] {
  return condition.values.map((value) => ({ ...clause, key: condition.pattern, value }));
}
