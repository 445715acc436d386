import { type Flag, flagsByName, nameOfShortFlag, ruleKeys } from '../../flags.ts';
import { closestSpelling, quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';

export const MAX_RULES = 1000;

/**
 * The form of value that a key of a rule takes. `switch` is true or false, and `one` is one value. `several` is one value
 * or a list. `pairs` is one value, a list or a map. These names are also definitions in the published JSON Schema.
 */
export type RuleValueShape = 'switch' | 'one' | 'several' | 'pairs';

export interface RuleKeyDefinition extends Pick<Flag, 'description' | 'value'> {
  shape: RuleValueShape;
}

/** The keys that a rule in a rules file can have. Both the parser and the JSON Schema use this list. */
export const ruleKeyDefinitions: ReadonlyMap<string, RuleKeyDefinition> = new Map<string, RuleKeyDefinition>([
  ['name', { shape: 'one', value: 'TEXT', description: 'What records and the summary call the rule.' }],
  ['types', { shape: 'several', value: 'TYPE', description: "The types to look at, within the command line's." }],
  ...ruleKeys.filter((key) => key !== 'field-selector').map((key) => [key, definitionFromFlag(key)] as const),
]);

function definitionFromFlag(key: string): RuleKeyDefinition {
  const { description, value, repeats } = flagsByName.get(key) as Flag;
  if (!value) return { description, shape: 'switch' };
  if (['set', 'set-label', 'set-from', 'add-item', 'remove-item'].includes(key))
    return { description, value, shape: 'pairs' };
  return { description, value, shape: repeats || key === 'namespace' ? 'several' : 'one' };
}

/** Words that users know from manifests and other tools, with the key to suggest. A spelling check would not find these. */
const suggestionsByWord = new Map(
  Object.entries({
    'selector or set-label': ['label', 'labels', 'matchlabels', 'labelselector', 'label-selector'],
    'match or set': ['annotation', 'annotations', 'annotate'],
    'match or where': ['if', 'when', 'filter', 'select'],
    types: ['kind', 'kinds', 'resource', 'resources'],
    remove: ['delete', 'unset', 'drop'],
    namespace: ['ns'],
    'name, or a # comment': ['description', 'comment', 'id'],
  }).flatMap(([suggestion, words]) => words.map((word) => [word, suggestion] as const)),
);

export function unknownRuleKeyError(key: string): UsageError {
  if (key === '<<') {
    return new UsageError(
      'a rule cannot merge another with <<, because its conditions would silently replace those of the other rule',
      'Share single values instead, as in "match: &ours [owner=a]" and then "match: *ours".',
    );
  }
  const withoutDashes = key.replace(/^-+/, '');
  const flag = nameOfShortFlag(withoutDashes) ?? withoutDashes;
  if (flag === 'field-selector') {
    return new UsageError(
      'a rule cannot have a field-selector, because all rules share one list from the server',
      `Use where, as in "@.status.phase == 'Running'", or put --field-selector on the command line.`,
    );
  }
  if (flag === 'all-namespaces') {
    return new UsageError(
      'a rule cannot have all-namespaces, because only the command line may widen a run to the whole cluster',
      'Put -A on the command line.',
    );
  }
  if (flagsByName.has(flag) && !ruleKeyDefinitions.has(flag)) {
    return new UsageError(
      `${flag} applies to the whole run, so a rule cannot have it`,
      `Put --${flag} on the command line.`,
    );
  }
  const suggestion = suggestionsByWord.get(flag.toLowerCase()) ?? closestSpelling(flag, ruleKeyDefinitions.keys());
  return new UsageError(
    `unknown key ${quoted(key)}`,
    suggestion ? `Did you mean ${suggestion}?` : `A rule's keys are ${[...ruleKeyDefinitions.keys()].join(', ')}.`,
  );
}
