import '../../support/seed.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editItems } from '../../../src/edit/parts/edit-items.ts';
import { invocationOf } from '../../support/options.js';
import { annotationsAfter, valueAfter } from '../../support/value-parts.js';

test.for([
  ['--add-item k=a', undefined, 'a'],
  ['--add-item k=a', '', 'a'],
  ['--add-item k=a', 'b , a ', 'b , a '],
  ['--add-item k=c --add-item k=d --add-item k=c', 'a, b', 'a, b, c, d'],
  ['--add-item k=c', 'a,\nb,\n', 'a,\nb,\nc,\n'],
  ['--add-item k=http://a:=b --overwrite=false', 'a', 'a,http://a:=b'],
  ['--remove-item k=a', undefined, undefined],
  ['--remove-item k=a', '', ''],
  ['--remove-item k=a', 'a, aa,  b,a', 'aa,  b'],
  ['--remove-item k=a --add-item k=b', 'a', 'b'],
  ['--remove-item k=a --add-item k=c', 'b, a', 'b, c'],
  ['--remove-item k=a', ' a,', 'last-item'],
  ['--remove-item k=a --remove-item k=b', 'a,b', 'last-item'],
  ['--remove-item k=a --allow-empty', 'a', undefined],
])('%s turns %j into %j', async ([args, before, after]) => {
  expect(await valueAfter(args, before)).toBe(after);
});

const spec = { names: ['a', 'b'], none: [], blank: [' '], commas: ['a,b'], maps: [{}], port: 80 };

test.for([
  ['--add-item k={.spec.names[*]}', 'b', 'b,a'],
  ['--add-item k=x-{.spec.names[*]}:{.spec.port}', undefined, 'x-a:80,x-b:80'],
  ['--remove-item k={.spec.names[*]}', 'a,c,b', 'c'],
  ['--remove-item k={.spec.names[*]} --add-item k={.spec.names[0]}', 'a,c,b', 'a,c'],
  ['--add-item k=x{.spec.none[*]}', undefined, undefined],
  ['--add-item k={.spec.none[*]} --remove-item k=a', 'a', 'last-item'],
  ['--add-item k={.spec.missing}', 'a', 'template-value-unusable'],
  ['--add-item k={.spec.none[0]}', 'a', 'template-value-unusable'],
  ['--add-item k={.spec.maps[*]}', 'a', 'template-value-unusable'],
  ['--add-item k={.spec.blank[*]}', 'a', 'item-unusable'],
  ['--add-item k={.spec.commas[*]}', 'a', 'item-unusable'],
  ['--add-item k={.spec.names[*]}{.spec.names[*]}', 'a', 'item-unusable'],
])('the template of %s turns %j into %j', async ([args, before, after]) => {
  expect(await valueAfter(args, before, { spec })).toBe(after);
});

test("an item template cannot read a Secret's data", async () => {
  const secret = { kind: 'Secret', data: { password: 'eA==' } };
  expect(await valueAfter('--add-item k={.data.*}', 'a', secret)).toBe('template-reads-secret');
});

test.for([
  ['--add-item x/*=2', { 'x/a': '1,2', 'x/b': '1,2' }],
  ['--add-item x/*=2 --add-item x/a=3', { 'x/a': '1,2,3', 'x/b': '1,2' }],
  ['--add-item x/*=2 --remove x/a', { 'x/b': '1,2' }],
  ['--remove x/* --add-item x/a=2', { 'x/a': '1,2' }],
  ['--remove x/* --add-item x/*=2', 'conflicting-edits'],
  ['--add-item y/*=2', { 'x/a': '1', 'x/b': '1' }],
])('with a pattern, %s gives %j', async ([args, after]) => {
  expect(await annotationsAfter(args, { 'x/a': '1', 'x/b': '1' })).toEqual(after);
});

test.for([
  ['--add-item k=', /item is empty/],
  ['--remove-item k= --allow-empty', /item is empty/],
  ['--add-item k=a,b', /has a comma/],
  ['--add-item k={.metadata.name},b', /has a comma/],
  ['--add-item k', /has no '='/],
  ['--add-item *=a', /too wide/],
  ['--add-item k:.a=b', /no JSON path/],
  ['--add-item k=a --remove-item k=a', /both write k/],
  ['--add-item k=a --set k=b', /both write k/],
  ['--add-item k=a --set k:.a=b', /both write k/],
  ['--add-item k={.metadata.name} --rename k=j', /both write k/],
])('%s is a usage error', async ([args, message]) => {
  await expect(invocationOf(`cm --all ${args}`)).rejects.toThrow(message);
});

const item = fc.constantFrom('a', 'aa', 'b', 'a b', '10.0.0.0/8', '.*', '$&', '😀');
const space = fc.constantFrom('', ' ', '  ', '\n', '\t');
const list = fc
  .array(fc.tuple(space, fc.oneof(item, item, fc.constant('')), space))
  .map((cells) => cells.map((cell) => cell.join('')).join(','));
const split = (text) =>
  (text ?? '')
    .split(',')
    .map((cell) => cell.trim())
    .filter(Boolean);
const edit = (value, added, removed) =>
  editItems('k', value, [
    { type: 'remove-item', items: removed, allowsEmpty: true },
    { type: 'add-item', items: added, allowsEmpty: true },
  ]).value;

test('item edits do to the text what they do to an array of items, and a second run changes nothing', () => {
  fc.assert(
    fc.property(list, fc.uniqueArray(item), fc.array(item), (value, added, removed) => {
      const kept = split(value).filter((one) => added.includes(one) || !removed.includes(one));
      const edited = edit(value, added, removed);
      expect(split(edited)).toEqual([...kept, ...added.filter((one) => !kept.includes(one))]);
      expect(edit(edited, added, removed)).toBe(edited);
    }),
  );
});

test('adding a new item and removing it again gives back every byte', () => {
  fc.assert(
    fc.property(
      list.filter((value) => split(value).length > 0),
      (value) => {
        expect(edit(edit(value, ['new'], []), [], ['new'])).toBe(value);
      },
    ),
  );
});
