import type { Edit } from '../edit/edit.ts';
import { type Notice, UsageError } from '../errors.ts';
import { type Condition, looksLikeConditions } from '../select/match.ts';
import { quoted } from '../wording.ts';
import type { Written } from './clauses.ts';
import { placed } from './rule.ts';

/** The parts of a rule in which a slip still parses. */
interface Parts {
  edits: Written<Edit>[];
  conditions: Written<Condition>[];
  labelSelectors: Written<Condition[]>[];
  fieldSelectors: Written<string>[];
}

type Literal = Written<string> & { key: string };

export function refuseEmptyValues(parts: Parts): void {
  const empty = [...literalsIn(parts), ...exclusionsIn(parts)].find(({ value }) => value === '');
  if (!empty) return;
  throw new UsageError(
    placed(empty.place, `${empty.name} has an empty value for ${empty.key}`),
    empty.place
      ? 'If the value is meant to be empty, add "allow-empty: true" to the rule.'
      : 'Is a shell variable unset? If the value is meant to be empty, add --allow-empty.',
  );
}

/** Reasons to think that a rule does not say what was meant. */
export function doubtsAbout(parts: Parts): Notice[] {
  const doubts = [
    ...parts.edits.flatMap(({ value, place }) => (value.warnings ?? []).map((notice) => ({ notice, place }))),
    ...parts.conditions.flatMap(({ value: { doubt }, place }) => (doubt ? { notice: doubt, place } : [])),
    ...literalsIn(parts)
      .filter(({ value }) => looksLikeConditions(value))
      .map(({ name, key, value, place }) => ({
        place,
        notice: {
          message: `${name} takes ${quoted(value)} as one value for ${key}`,
          hints: [`For several keys, give each its own ${place ? 'item in a list' : name}.`],
        },
      })),
  ];
  return doubts.map(({ notice, place }) => ({ ...notice, message: placed(place, notice.message) }));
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

function comparedValues({ value: condition, ...clause }: Written<Condition>): Literal[] {
  return condition.values.map((value) => ({ ...clause, key: condition.pattern, value }));
}
