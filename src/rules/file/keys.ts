import { type Flag, flagsByName, nameOfShortFlag, ruleKeys } from '../../flags.ts';
import { closestSpelling, quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';

export const MAX_RULES = 1000;

/** What a key of a rule takes. `several` is one value or a list, and `pairs` is those or a map. */
export type Shape = 'switch' | 'one' | 'several' | 'pairs';

export interface FileKey extends Pick<Flag, 'description' | 'value'> {
  shape: Shape;
}

/** The one definition of a rule's keys, for the reader and for the JSON Schema. */
export const fileKeys: ReadonlyMap<string, FileKey> = new Map<string, FileKey>([
  ['name', { shape: 'one', value: 'TEXT', description: 'What records and the summary call the rule.' }],
  ['types', { shape: 'several', value: 'TYPE', description: "The types to look at, within the command line's." }],
  ...ruleKeys.filter((key) => key !== 'field-selector').map((key) => [key, fileKeyOf(key)] as const),
]);

function fileKeyOf(key: string): FileKey {
  const { description, value, repeats } = flagsByName.get(key) as Flag;
  if (!value) return { description, shape: 'switch' };
  if (['set', 'set-label', 'set-from'].includes(key)) return { description, value, shape: 'pairs' };
  return { description, value, shape: repeats || key === 'namespace' ? 'several' : 'one' };
}

/** Words from manifests and other tools that no spelling check would lead to a key. */
const habits = new Map(
  Object.entries({
    'selector or set-label': ['label', 'labels', 'matchlabels', 'labelselector', 'label-selector'],
    'match or set': ['annotation', 'annotations', 'annotate'],
    'match or where': ['if', 'when', 'filter', 'select'],
    types: ['kind', 'kinds', 'resource', 'resources'],
    remove: ['delete', 'unset', 'drop'],
    namespace: ['ns'],
    'name, or a # comment': ['description', 'comment', 'id'],
  }).flatMap(([meant, words]) => words.map((word) => [word, meant] as const)),
);

export function unknownKey(key: string): UsageError {
  if (key === '<<') {
    return new UsageError(
      "a rule cannot merge another with <<, as its own conditions would silently replace the other's",
      'Share single values instead, as in "match: &ours [owner=a]" and then "match: *ours".',
    );
  }
  const bare = key.replace(/^-+/, '');
  const flag = nameOfShortFlag(bare) ?? bare;
  if (flag === 'field-selector') {
    return new UsageError(
      'a rule cannot have a field-selector, as all rules share one list from the server',
      `Use where, as in "@.status.phase == 'Running'", or put --field-selector on the command line.`,
    );
  }
  if (flag === 'all-namespaces') {
    return new UsageError(
      'a rule cannot have all-namespaces, as only the command line may widen a run to the whole cluster',
      'Put -A on the command line.',
    );
  }
  if (flagsByName.has(flag) && !fileKeys.has(flag)) {
    return new UsageError(`${flag} is about the whole run, not one rule`, `Put --${flag} on the command line.`);
  }
  const meant = habits.get(flag.toLowerCase()) ?? closestSpelling(flag, fileKeys.keys());
  return new UsageError(
    `unknown key ${quoted(key)}`,
    meant ? `Did you mean ${meant}?` : `A rule's keys are ${[...fileKeys.keys()].join(', ')}.`,
  );
}
