import { isMap, isScalar, isSeq, type Node, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { quoted } from '../../text/wording.ts';
import type { Clause } from '../rule.ts';
import type { RuleKeyDefinition } from './keys.ts';
import { type RulesYaml, type RulesYamlEntry, rulesFileError } from './syntax.ts';

type LocatedValue = Required<Pick<Clause, 'value' | 'location'>>;

const COMMENT_HINT = 'If the value begins with #, put it in quotes. Otherwise YAML reads it as a comment.';

/** Returns the values of one key of a rule. Each value is the text that the same flag would get on the command line. */
export function readRuleValues(
  yaml: RulesYaml,
  { key, location, value: node }: RulesYamlEntry,
  { shape, value: placeholder }: RuleKeyDefinition,
): LocatedValue[] {
  if (!node || ((isSeq(node) || isMap(node)) && node.items.length === 0)) {
    throw rulesFileError(
      location,
      `${key} has no value`,
      `Write "${key}: ${placeholder ?? 'true'}", or leave the key out.`,
      COMMENT_HINT,
    );
  }
  if (isMap(node) && shape === 'pairs') return readMapValues(yaml, key, node);
  if (isSeq(node) && (shape === 'several' || shape === 'pairs')) return readListValues(yaml, key, node);
  if (!isScalar(node)) {
    const takes = shape === 'one' || shape === 'switch' ? 'one value' : 'one value or a list';
    throw rulesFileError(
      location,
      `${key} takes ${takes}, not a ${isMap(node) ? 'map' : 'list'}`,
      `Write "${key}: ${placeholder ?? 'true'}".`,
      yaml.sourceTextOf(node).match(/^[{[]/) ? 'Put a value that begins with { or [ in quotes.' : undefined,
    );
  }
  const value = readScalarValue(yaml, key, node);
  return [shape === 'switch' ? parseSwitch(key, value) : value];
}

function readListValues(yaml: RulesYaml, key: string, list: YAMLSeq): LocatedValue[] {
  return list.items.map((item) => {
    const node = yaml.resolve(item);
    const location = yaml.locationOf(item as Node);
    if (!node)
      throw rulesFileError(
        location,
        `an item of ${key} has no value`,
        'Give a value, or remove the dash.',
        COMMENT_HINT,
      );
    if (!isScalar(node)) {
      throw rulesFileError(
        location,
        `an item of ${key} is a ${isMap(node) ? 'map' : 'list'}, but it must be text`,
        'Write the item as on the command line. Put it in quotes if it contains ": " or begins with { or [.',
      );
    }
    const text = readScalarValue(yaml, key, node);
    // In `[owner in (a,b)]`, YAML splits the item at the comma. The first part then has an unclosed parenthesis.
    if (list.flow && node.type === 'PLAIN' && /(?<!\\)\([^)]*$/.test(text.value.slice(-1000))) {
      throw rulesFileError(
        location,
        `a comma in [ ] ends the item at ${quoted(text.value)}`,
        'Put the whole item in quotes.',
      );
    }
    return text;
  });
}

function readMapValues(yaml: RulesYaml, ruleKey: string, map: YAMLMap): LocatedValue[] {
  return yaml.entriesOf(map).map(({ key, location, value: node }) => {
    if (key === '<<')
      throw rulesFileError(location, `${ruleKey} cannot merge maps with <<`, 'Give each map a rule of its own.');
    if (key.includes('=')) {
      throw rulesFileError(
        location,
        `${ruleKey} has the key ${quoted(key)}, but no key can hold '='`,
        'Write "KEY: VALUE" in a map, or KEY=VALUE in a list. Put a value that contains ": " in quotes.',
      );
    }
    if (!node) {
      const hint = map.flow ? 'Inside { }, put a value that contains a comma in quotes.' : COMMENT_HINT;
      throw rulesFileError(location, `${ruleKey} has no value for ${quoted(key)}`, hint, 'Write an empty value as "".');
    }
    if (!isScalar(node)) {
      throw rulesFileError(
        location,
        `${ruleKey} has a ${isMap(node) ? 'map' : 'list'} for ${quoted(key)}, but a value must be text`,
        'Put a value that begins with { or [ in quotes.',
      );
    }
    return { value: `${key}=${node.value}`, location };
  });
}

function readScalarValue(yaml: RulesYaml, key: string, node: Scalar): LocatedValue {
  const [value, location] = [String(node.value), yaml.locationOf(node)];
  if (value.trim() === '')
    throw rulesFileError(location, `${key} has an empty value`, 'Give a value, or leave it out.');
  const isUnquoted = node.type === 'PLAIN';
  // If the user forgets the dashes of a list, YAML reads the lines as one value. A line break at the end is dangerous too:
  // no owner equals "a\n", so `owner!=a` would match every object.
  const hasLineBreak = isUnquoted
    ? yaml.sourceTextOf(node).includes('\n')
    : node.type?.startsWith('BLOCK') && /\n/.test(value);
  if (hasLineBreak && key !== 'where') {
    throw rulesFileError(
      location,
      `${key} has a line break in its value`,
      'Begin each item of a list with "- ". For a value of several lines, use a map, as in "set: {KEY: VALUE}".',
    );
  }
  if (isUnquoted && /^[^=]*=$/.test(value) && /^\S/.test(node.comment ?? '')) {
    throw rulesFileError(location, `${key} has no value after ${quoted(value)}`, COMMENT_HINT);
  }
  return { value, location };
}

function parseSwitch(key: string, { value, location }: LocatedValue): LocatedValue {
  if (/^(1|t|true)$/i.test(value)) return { value: 'true', location };
  if (/^(0|f|false)$/i.test(value)) return { value: 'false', location };
  throw rulesFileError(location, `${key} cannot be ${quoted(value)}`, 'Use true or false.');
}
