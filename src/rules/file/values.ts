import { isMap, isScalar, isSeq, type Node, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { quoted } from '../../text/wording.ts';
import type { Clause, FileLocation } from '../rule.ts';
import type { FileKey } from './keys.ts';
import { type RulesYaml, refusal, type YamlEntry } from './syntax.ts';

type Value = Required<Pick<Clause, 'value' | 'location'>>;

const AFTER_HASH = 'If it begins with #, put it in quotes: YAML takes that for a comment.';

/** What a key of a rule holds, as the command line would have it. */
export function valuesIn(
  syntax: RulesYaml,
  { key, location, value: node }: YamlEntry,
  { shape, value: form }: FileKey,
): Value[] {
  if (!node || ((isSeq(node) || isMap(node)) && node.items.length === 0)) {
    throw refusal(
      location,
      `${key} has no value`,
      `Write "${key}: ${form ?? 'true'}", or leave the key out.`,
      AFTER_HASH,
    );
  }
  if (isMap(node) && shape === 'pairs') return pairsIn(syntax, key, node);
  if (isSeq(node) && (shape === 'several' || shape === 'pairs')) return itemsIn(syntax, key, node);
  if (!isScalar(node)) {
    const takes = shape === 'one' || shape === 'switch' ? 'one value' : 'one value or a list';
    throw refusal(
      location,
      `${key} takes ${takes}, not a ${isMap(node) ? 'map' : 'list'}`,
      `Write "${key}: ${form ?? 'true'}".`,
      syntax.sourceOf(node).match(/^[{[]/) ? 'Put a value that begins with { or [ in quotes.' : undefined,
    );
  }
  const value = textOf(syntax, key, node);
  return [shape === 'switch' ? switchOf(key, value) : value];
}

function itemsIn(syntax: RulesYaml, key: string, list: YAMLSeq): Value[] {
  return list.items.map((item) => {
    const node = syntax.resolve(item);
    const location = syntax.placeOf(item as Node);
    if (!node) throw refusal(location, `an item of ${key} has no value`, 'Type one, or remove the dash.', AFTER_HASH);
    if (!isScalar(node)) {
      throw refusal(
        location,
        `an item of ${key} is a ${isMap(node) ? 'map' : 'list'}, and must be text`,
        'Write it as on the command line, in quotes if it holds ": " or begins with { or [.',
      );
    }
    const text = textOf(syntax, key, node);
    if (list.flow && node.type === 'PLAIN' && /(?<!\\)\([^)]*$/.test(text.value.slice(-1000))) {
      throw refusal(location, `a comma in [ ] ends the item at ${quoted(text.value)}`, 'Put the whole item in quotes.');
    }
    return text;
  });
}

function pairsIn(syntax: RulesYaml, name: string, map: YAMLMap): Value[] {
  return syntax.entriesOf(map).map(({ key, location, value: node }) => {
    if (key === '<<') throw refusal(location, `${name} cannot merge maps with <<`, 'Give each map a rule of its own.');
    if (key.includes('=')) {
      throw refusal(
        location,
        `${name} has the key ${quoted(key)}, and no key can hold '='`,
        'Write "KEY: VALUE" in a map, or KEY=VALUE in a list. Put a value that holds ": " in quotes.',
      );
    }
    if (!node) {
      const hint = map.flow ? 'Inside { }, put a value that holds a comma in quotes.' : AFTER_HASH;
      throw refusal(location, `${name} has no value for ${quoted(key)}`, hint, 'Write an empty value as "".');
    }
    if (!isScalar(node)) {
      throw refusal(
        location,
        `${name} has a ${isMap(node) ? 'map' : 'list'} for ${quoted(key)}, and a value must be text`,
        'Put a value that begins with { or [ in quotes.',
      );
    }
    return { value: `${key}=${node.value}`, location };
  });
}

function textOf(syntax: RulesYaml, key: string, node: Scalar): Value {
  const [value, location] = [String(node.value), syntax.placeOf(node)];
  if (value.trim() === '') throw refusal(location, `${key} has an empty value`, 'Type one, or leave it out.');
  const isPlain = node.type === 'PLAIN';
  // A list without its dashes is one value, and `owner!=a` with a line break after it holds for every object.
  const hasLines = isPlain ? syntax.sourceOf(node).includes('\n') : node.type?.startsWith('BLOCK') && /\n/.test(value);
  if (hasLines && key !== 'where') {
    throw refusal(
      location,
      `${key} has a line break in its value`,
      'Begin each item of a list with "- ". For a value of several lines, use a map, as in "set: {KEY: VALUE}".',
    );
  }
  if (isPlain && /^[^=]*=$/.test(value) && /^\S/.test(node.comment ?? '')) {
    throw refusal(location, `${key} has no value after ${quoted(value)}`, AFTER_HASH);
  }
  return { value, location };
}

function switchOf(key: string, { value, location }: { value: string; location: FileLocation }): Value {
  if (/^(1|t|true)$/i.test(value)) return { value: 'true', location };
  if (/^(0|f|false)$/i.test(value)) return { value: 'false', location };
  throw refusal(location, `${key} cannot be ${quoted(value)}`, 'Use true or false.');
}
