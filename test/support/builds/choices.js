import { createHash } from 'node:crypto';
import { stringify } from 'yaml';

export const ANNOTATION_KEYS = ['owner', 'pager', 'old.io/size', 'old.io/auth'];
export const LABEL_KEYS = ['team', 'tier'];

/** Few values, so that layers often agree. The last three are strings only in quotes. */
const ANNOTATION_VALUES = ['ada', 'ada', 'ada', 'bob', 'bob', 'cy', 'true', '0080', '#ops'];
const LABEL_VALUES = ['red', 'red', 'blue'];

/** A sequence of random choices that depends only on the seed. */
export function choicesOf(...seed) {
  let count = 0;
  const roll = () => createHash('sha256').update([seed, count++].join()).digest().readUInt32BE() / 2 ** 32;
  const chance = (share) => roll() < share;
  const pick = (items) => items[Math.floor(roll() * items.length)];
  const some = (items, share = 0.5) => items.filter(() => chance(share));
  const oneOrMore = (items, share) => {
    const certain = pick(items);
    return items.filter((item) => item === certain || chance(share));
  };
  const mapOf = (keys, values, share) => Object.fromEntries(oneOrMore(keys, share).map((key) => [key, pick(values)]));
  return {
    chance,
    pick,
    some,
    oneOrMore,
    annotations: (share = 0.3) => mapOf(ANNOTATION_KEYS, ANNOTATION_VALUES, share),
    labels: (share = 0.3) => mapOf(LABEL_KEYS, LABEL_VALUES, share),
    /** The result of `make`, or undefined, which leaves a field out of the YAML. */
    maybe: (share, make) => (chance(share) ? make() : undefined),
  };
}

const ENTRY = new RegExp(`^( *)(${[...ANNOTATION_KEYS, ...LABEL_KEYS].join('|')}): `);

/** YAML in one of several styles. `withComments` numbers its comments, so that each can be found again. */
export function yamlWriter(choose) {
  let comments = 0;
  const comment = () => `# note ${++comments}.`;
  const withComments = (text) =>
    text.replace(/^.*$/gm, (line) => {
      const indent = ENTRY.exec(line)?.[1];
      if (indent === undefined || choose.chance(0.5)) return line;
      return choose.chance(0.6) ? `${line} ${comment()}` : `${indent}${comment()}\n${line}`;
    });
  return (value) => {
    const options = { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false, indentSeq: choose.chance(0.5) };
    const block = stringify(value, { ...options, singleQuote: choose.chance(0.3) });
    // A string that holds YAML has its comments already.
    const text = block.includes(': |') ? block : withComments(choose.chance(0.15) ? withFlowMaps(block) : block);
    return choose.chance(0.4) ? `${comment()}\n${text}` : text;
  };
}

function withFlowMaps(text) {
  return text.replace(
    /^( *)(annotations|labels):\n((?:\1 {2}\w.*\n)+)/gm,
    (_, indent, name, entries) => `${indent}${name}: {${entries.trim().split(/\n */).join(', ')}}\n`,
  );
}
