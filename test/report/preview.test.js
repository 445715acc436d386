import fc from 'fast-check';
import { expect, test } from 'vitest';
import { digestOf } from '../../src/report/change-summary.ts';
import { formatDiff } from '../../src/report/printers/diff.ts';
import { formatMatches } from '../../src/report/printers/tables.ts';
import { configMap } from '../support/objects.js';
import { judgeOf } from '../support/options.js';

async function outcomesOf(args, ...all) {
  const { verdictOn } = await judgeOf(['cm', '--all', ...args.split(' ').filter(Boolean)]);
  return all.map((annotations, index) => ({
    ...verdictOn(configMap(`c${index}`, annotations)),
    ref: { apiVersion: 'v1', kind: 'ConfigMap', name: `c${index}` },
  }));
}

const linesOf = (outcome) =>
  formatDiff(outcome, false, (_, text) => text)
    .split('\n')
    .slice(1, -1);
const asStored = (outcome) => ({
  ...outcome,
  changes: outcome.changes.map(({ field, key, from, to }) => ({ field, key, from, to })),
});

test('a rename is one line, also in a stored plan, and a removal beside the same value is not one', async () => {
  const [moved] = await outcomesOf('--rename x/*=y/*', { 'x/a': 'on', 'x/b': 'on' });
  for (const outcome of [moved, asStored(moved)])
    expect(linesOf(outcome)).toEqual(['  ~ x/a → y/a: on', '  ~ x/b → y/b: on']);
  const [other] = await outcomesOf('--remove a --set b=on', { a: 'on' });
  expect(linesOf(other)).toEqual(['  - a: on', '  + b: on']);
});

test('small changes in a long value, or in one of many lines, are shown as those changes', async () => {
  const filler = 'word '.repeat(50);
  const [long, lines] = await outcomesOf(
    '--replace k=/8m/1g/g',
    { k: `${filler}8m ${filler}8m` },
    { k: `${'same\n'.repeat(9)}size 8m;\nend\n` },
  );
  expect(linesOf(long)).toEqual([
    '  - k: …word word word word 8m word word word word…word word word word 8m',
    '  + k: …word word word word 1g word word word word…word word word word 1g',
  ]);
  expect(linesOf(lines)).toEqual(['  - k, line 10: size 8m;', '  + k, line 10: size 1g;']);
});

test('two values that differ never look the same, and hold no control character', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '\r', '\u001b', '😀', '😁', 'long '.repeat(9)) });
  const property = fc.property(text, text, text, text, (before, old, added, after) => {
    fc.pre(old !== added);
    const changes = [{ field: 'annotations', key: 'k', from: before + old + after, to: before + added + after }];
    const lines = linesOf({ ref: { kind: 'X', apiVersion: 'v1', name: 'a' }, result: 'planned', steps: [], changes });
    const side = (sign) => lines.filter((line) => line[2] === sign).map((line) => line.slice(3));
    expect(side('-')).not.toEqual(side('+'));
    expect(lines.join('')).not.toMatch(/[\p{Cc}\p{Surrogate}]/u);
  });
  fc.assert(property);
});

test('the digest groups changes that are alike, and folds those that are not by key', async () => {
  const objects = Array.from({ length: 500 }, (_, index) => ({
    owner: index < 27 ? 'billing' : 'x',
    'old/k': `${index}`,
  }));
  const outcomes = await outcomesOf(
    '--replace owner=/billing/money/ --rename old/k=new/k --set-from id={.metadata.name}',
    ...objects,
  );
  const digest = digestOf(outcomes, true);
  expect(digest.length).toBeLessThanOrEqual(17);
  expect(digest).toEqual(
    expect.arrayContaining([
      '   27  owner: billing → money',
      '  500  old/k → new/k',
      expect.stringMatching(/ id: \d+ other changes$/),
    ]),
  );
  expect(digest.slice(1).reduce((sum, line) => sum + Number.parseInt(line, 10), 0)).toBe(1027);
});

test('on a screen, a wide table names its prefix once, or becomes a block for each object', async () => {
  const prefix = 'nginx.ingress.kubernetes.io/';
  const keyed = (count) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`${prefix}proxy-option-${index}`, 'on']));
  const shown = async (count, width) =>
    formatMatches(await outcomesOf(`--match ${prefix}*`, keyed(count)), {
      asked: [`${prefix}*`],
      namespaces: false,
      headers: true,
      width,
    });
  expect(await shown(3, 100)).toMatch(/^\* is nginx.*\/\nNAME +\*PROXY-OPTION-0 /);
  expect(await shown(9, 100)).toMatch(/^configmap\/c0\n {2}nginx.*option-0: on\n/);
  expect(await shown(9, undefined)).toMatch(/^NAME +NGINX.*OPTION-8\nc0 /);
});
