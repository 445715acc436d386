import fc from 'fast-check';
import { expect, test } from 'vitest';
import { previewFromEvaluation } from '../../src/model/object-result.ts';
import { summarizeChanges } from '../../src/report/change-summary.ts';
import { formatPreview } from '../../src/report/printers/preview.ts';
import { formatMatchTable } from '../../src/report/printers/tables.ts';
import { configMap } from '../support/objects.js';
import { evaluatorOf } from '../support/options.js';

async function previewsOf(args, ...all) {
  const { evaluate } = await evaluatorOf(['cm', '--all', ...args.split(' ').filter(Boolean)]);
  return all.map((annotations, index) => {
    const name = `c${index}`;
    return previewFromEvaluation({ apiVersion: 'v1', kind: 'ConfigMap', name }, evaluate(configMap(name, annotations)));
  });
}

const linesOf = (preview) =>
  formatPreview(preview, false, (_, text) => text)
    .split('\n')
    .slice(1, -1);
const asStored = (preview) => ({
  ...preview,
  changes: preview.changes.map(({ field, key, from, to }) => ({ field, key, from, to })),
});

test('a rename is one line, also in a stored plan, and a removal beside the same value is not one', async () => {
  const [moved] = await previewsOf('--rename x/*=y/*', { 'x/a': 'on', 'x/b': 'on' });
  for (const preview of [moved, asStored(moved)])
    expect(linesOf(preview)).toEqual(['  ~ x/a → y/a: on', '  ~ x/b → y/b: on']);
  const [other] = await previewsOf('--remove a --set b=on', { a: 'on' });
  expect(linesOf(other)).toEqual(['  - a: on', '  + b: on']);
});

test('small changes in a long value, or in one of many lines, are shown as those changes', async () => {
  const filler = 'word '.repeat(50);
  const [long, lines] = await previewsOf(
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
    const lines = linesOf({
      ref: { kind: 'X', apiVersion: 'v1', name: 'a' },
      result: 'planned',
      ruleResults: [],
      display: {},
      changes,
    });
    const side = (sign) => lines.filter((line) => line[2] === sign).map((line) => line.slice(3));
    expect(side('-')).not.toEqual(side('+'));
    expect(lines.join('')).not.toMatch(/[\p{Cc}\p{Surrogate}]/u);
  });
  fc.assert(property);
});

test('the summary counts equal changes on one line, and folds a value that differs in every object', async () => {
  const objects = Array.from({ length: 500 }, (_, index) => ({
    owner: index < 27 ? 'billing' : 'x',
    'old/k': `${index}`,
  }));
  const previews = await previewsOf(
    '--replace owner=/billing/money/ --rename old/k=new/k --set-from id={.metadata.name}',
    ...objects,
  );
  const summary = summarizeChanges(previews, false);
  expect(summary.length).toBeLessThanOrEqual(17);
  expect(summary).toEqual(
    expect.arrayContaining([
      '   27  owner: billing → money',
      '  500  old/k → new/k',
      '  500  id: added, with a different value each time',
    ]),
  );
  expect(summary.slice(1).reduce((sum, line) => sum + Number.parseInt(line, 10), 0)).toBe(1027);
});

const summaryOf = (...changes) =>
  summarizeChanges(
    changes.map(([key, from, to]) => ({ result: 'planned', changes: [{ field: 'annotations', key, from, to }] })),
    false,
  ).map((line) => line.trim());
const times = (length, make) => Array.from({ length }, (_, index) => make(index));

test('the summary shows a rare change among many common ones, and among many keys', () => {
  const summary = summaryOf(
    ...times(200, (index) => ['owner', `old-${index % 20}`, `new-${index % 20}`]),
    ...times(60, (index) => [`key-${index % 30}`, 'a', 'b']),
    ['owner', 'old-0', 'split'],
    ['rare', 'a', 'b'],
  );
  expect(summary).toEqual(expect.arrayContaining(['1  owner: old-0 → split', '1  rare: a → b']));
  expect(summary).toHaveLength(53);
});

test('folded additions and removals do not hide an overwritten value', () => {
  expect(
    summaryOf(
      ...times(40, (index) => ['pager', null, `new-${index}`]),
      ...times(30, (index) => ['pager', `old-${index}`, null]),
      ['pager', 'mine', 'new-0'],
    ),
  ).toEqual([
    'Changes:',
    '40  pager: added, with a different value each time',
    '30  pager: removed, with a different value each time',
    '1  pager: mine → new-0',
  ]);
});

test('values that occur once are not folded when they are the exception', () => {
  const summary = summaryOf(...times(120, (index) => ['pager', null, index < 100 ? 'usual' : `own-${index}`]));
  expect(summary).toHaveLength(22);
});

test('on a screen, a wide table names its prefix once, or becomes a block for each object', async () => {
  const prefix = 'nginx.ingress.kubernetes.io/';
  const keyed = (count) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`${prefix}proxy-option-${index}`, 'on']));
  const shown = async (count, width) =>
    formatMatchTable(await previewsOf(`--match ${prefix}*`, keyed(count)), {
      columns: [`${prefix}*`],
      namespaces: false,
      headers: true,
      width,
    });
  expect(await shown(3, 100)).toMatch(/^\* is nginx.*\/\nNAME +\*PROXY-OPTION-0 /);
  expect(await shown(9, 100)).toMatch(/^configmap\/c0\n {2}nginx.*option-0: on\n/);
  expect(await shown(9, undefined)).toMatch(/^NAME +NGINX.*OPTION-8\nc0 /);
});
