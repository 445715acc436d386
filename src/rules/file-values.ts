import { isMap, isScalar, isSeq, type Node, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { quoted } from '../wording.ts';
import type { FileKey } from './file-keys.ts';
import { type Entry, refusal, type Syntax } from './file-syntax.ts';
import type { Clause, Place } from './rule.ts';

type Value = Required<Pick<Clause, 'value' | 'place'>>;

const AFTER_HASH = 'If it begins with #, put it in quotes: YAML takes that for a comment.';

/** What a key of a rule holds, as the command line would have it. */
export function valuesIn(syntax: Syntax, { key, place, value: node }: Entry, { shape, value: form }: FileKey): Value[] {
  if (!node || ((isSeq(node) || isMap(node)) && node.items.length === 0)) {
    throw refusal(place, `${key} has no value`, `Write "${key}: ${form ?? 'true'}", or leave the key out.`, AFTER_HASH);
  }
  if (isMap(node) && shape === 'pairs') return pairsIn(syntax, key, node);
  if (isSeq(node) && (shape === 'several' || shape === 'pairs')) return itemsIn(syntax, key, node);
  if (!isScalar(node)) {
    const takes = shape === 'one' || shape === 'switch' ? 'one value' : 'one value or a list';
    throw refusal(
      place,
      `${key} takes ${takes}, not a ${isMap(node) ? 'map' : 'list'}`,
      `Write "${key}: ${form ?? 'true'}".`,
      syntax.sourceOf(node).match(/^[{[]/) ? 'Put a value that begins with { or [ in quotes.' : undefined,
    );
  }
  const value = textOf(syntax, key, node);
  return [shape === 'switch' ? switchOf(key, value) : value];
}

function itemsIn(syntax: Syntax, key: string, list: YAMLSeq): Value[] {
  return list.items.map((item) => {
    const node = syntax.resolve(item);
    const place = syntax.placeOf(item as Node);
    if (!node) throw refusal(place, `an item of ${key} has no value`, 'Type one, or remove the dash.', AFTER_HASH);
    if (!isScalar(node)) {
      throw refusal(
        place,
        `an item of ${key} is a ${isMap(node) ? 'map' : 'list'}, and must be text`,
        'Write it as on the command line, in quotes if it holds ": " or begins with { or [.',
      );
    }
    const text = textOf(syntax, key, node);
    if (list.flow && node.type === 'PLAIN' && /(?<!\\)\([^)]*$/.test(text.value.slice(-1000))) {
      throw refusal(place, `a comma in [ ] ends the item at ${quoted(text.value)}`, 'Put the whole item in quotes.');
    }
    return text;
  });
}

function pairsIn(syntax: Syntax, name: string, map: YAMLMap): Value[] {
  return syntax.entriesOf(map).map(({ key, place, value: node }) => {
    if (key === '<<') throw refusal(place, `${name} cannot merge maps with <<`, 'Give each map a rule of its own.');
    if (key.includes('=')) {
      throw refusal(
        place,
        `${name} has the key ${quoted(key)}, and no key can hold '='`,
        'Write "KEY: VALUE" in a map, or KEY=VALUE in a list. Put a value that holds ": " in quotes.',
      );
    }
    if (!node) {
      const hint = map.flow ? 'Inside { }, put a value that holds a comma in quotes.' : AFTER_HASH;
      throw refusal(place, `${name} has no value for ${quoted(key)}`, hint, 'Write an empty value as "".');
    }
    if (!isScalar(node)) {
      throw refusal(
        place,
        `${name} has a ${isMap(node) ? 'map' : 'list'} for ${quoted(key)}, and a value must be text`,
        'Put a value that begins with { or [ in quotes.',
      );
    }
    return { value: `${key}=${node.value}`, place };
  });
}

function textOf(syntax: Syntax, key: string, node: Scalar): Value {
  const [value, place] = [String(node.value), syntax.placeOf(node)];
  if (value.trim() === '') throw refusal(place, `${key} has an empty value`, 'Type one, or leave it out.');
  const isPlain = node.type === 'PLAIN';
  // A list without its dashes is one value, and `owner!=a` with a line break after it holds for every object.
  const hasLines = isPlain ? syntax.sourceOf(node).includes('\n') : node.type?.startsWith('BLOCK') && /\n/.test(value);
  if (hasLines && key !== 'where') {
    throw refusal(
      place,
      `${key} has a line break in its value`,
      'Begin each item of a list with "- ". For a value of several lines, use a map, as in "set: {KEY: VALUE}".',
    );
  }
  if (isPlain && /^[^=]*=$/.test(value) && /^\S/.test(node.comment ?? '')) {
    throw refusal(place, `${key} has no value after ${quoted(value)}`, AFTER_HASH);
  }
  return { value, place };
}

function switchOf(key: string, { value, place }: { value: string; place: Place }): Value {
  if (/^(1|t|true)$/i.test(value)) return { value: 'true', place };
  if (/^(0|f|false)$/i.test(value)) return { value: 'false', place };
  throw refusal(place, `${key} cannot be ${quoted(value)}`, 'Use true or false.');
}
