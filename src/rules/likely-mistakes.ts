import { type Edit, partOf } from '../edit/edit.ts';
import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { formatKeyAndPath } from '../model/member-path.ts';
import { type KeyCondition, looksLikeSeveralConditions } from '../select/match.ts';
import { type FileLocation, UsageError } from '../util/errors.ts';
import type { ParsedClause } from './clauses.ts';

/** The clauses of a rule that can be valid and still contain a typing mistake. */
interface ClausesToCheck {
  edits: ParsedClause<Edit>[];
  conditions: ParsedClause<KeyCondition>[];
  labelSelectors: ParsedClause<KeyCondition[]>[];
  fieldSelectors: ParsedClause<string>[];
}

/** A value that a clause writes to a key, or compares a key with. */
type LiteralValue = ParsedClause<string> & { key: string };

/** An empty value usually comes from a shell variable that is not set, so it needs `--allow-empty`. */
export function checkNoEmptyValues(clauses: ClausesToCheck): void {
  const empty = [...literalValues(clauses), ...valuesExcludedBySelectors(clauses)].find(({ value }) => value === '');
  if (empty) throw emptyValueError(empty.flag, empty.key).at(empty.location);
}

export function emptyValueError(flag: string, key: string): UsageError {
  return new UsageError(`${flag} has an empty value for ${key}`, {
    commandLine: 'Is a shell variable unset? If the value is meant to be empty, add --allow-empty.',
    rulesFile: 'If the value is meant to be empty, add "allow-empty: true" to the rule.',
  });
}

/** Warnings about clauses that are valid, but probably do not do what the user meant. */
export function warningsForLikelyMistakes(clauses: ClausesToCheck): Diagnostic[] {
  const editWarnings = clauses.edits.flatMap(({ value: edit, location }) =>
    withLocation(edit.warnings ?? [], location),
  );
  const conditionWarnings = clauses.conditions.flatMap(({ value: { warning: likelyMistake }, location }) =>
    withLocation(likelyMistake ? [likelyMistake] : [], location),
  );
  const listWarnings = literalValues(clauses)
    .filter(({ value }) => looksLikeSeveralConditions(value))
    .flatMap(({ flag, key, value, location }) =>
      withLocation([warning('value-looks-like-list', { flag, key, value })], location),
    );
  return [...editWarnings, ...conditionWarnings, ...listWarnings];
}

/** A warning keeps a location that it has already, such as a line in the file of a `--map`. */
function withLocation(warnings: Diagnostic[], location: FileLocation | undefined): Diagnostic[] {
  if (!location) return warnings;
  return warnings.map((diagnostic) =>
    diagnostic.locations.length > 0 ? diagnostic : { ...diagnostic, locations: [location] },
  );
}

function literalValues({ conditions, edits }: ClausesToCheck): LiteralValue[] {
  return [
    ...conditions.flatMap(comparedValues),
    ...edits.flatMap(({ value: edit, ...clause }) => {
      if (edit.action === 'set' && typeof edit.value === 'string' && !edit.mayChangeType)
        return { ...clause, key: edit.key, value: edit.value };
      const part = partOf(edit);
      if (part?.type !== 'set-member' || part.text === undefined) return [];
      return { ...clause, key: formatKeyAndPath(edit.key, part.path), value: part.text };
    }),
  ];
}

/** With an unset variable, `-l "app!=$APP"` is still a valid selector, and it matches nearly every object. */
function valuesExcludedBySelectors({ labelSelectors, fieldSelectors }: ClausesToCheck): LiteralValue[] {
  const labelValues = labelSelectors.flatMap(({ value: conditions, ...clause }) =>
    conditions.filter(({ negated }) => negated).flatMap((value) => comparedValues({ ...clause, value })),
  );
  const emptyMetadataValues = fieldSelectors.flatMap(({ value, ...clause }) =>
    [...value.matchAll(/(?:^|,)\s*(metadata\.\w+)!=(?=,|$)/g)].map(([, key = '']) => ({ ...clause, key, value: '' })),
  );
  return [...labelValues, ...emptyMetadataValues];
}

function comparedValues({ value: condition, ...clause }: ParsedClause<KeyCondition>): LiteralValue[] {
  return condition.values.map((value) => ({ ...clause, key: condition.pattern, value }));
}
