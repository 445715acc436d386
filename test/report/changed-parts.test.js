import { expect, test } from 'vitest';
import { changedParts } from '../../src/report/changed-parts.ts';

test.for([
  ['a, b', 'a, b, c', [['item', null, 'c']]],
  ['a,b,c', 'a,c,d', [['item', 'b', 'd']]],
  ['a,c,d', 'a,b,c', [['item', 'd', 'b']]],
  ['{"a":5,"b":1}', '{"a":"5","b":1}', [[['a'], '5', '"5"']]],
  ['[1,2,3]', '[2,3]', [[[0], '1', null]]],
  ['{"a":{\n  "b": 1\n}}', '{}', [[['a'], '{ "b": 1 }', null]]],
  ['[9007199254740992]', '[9007199254740993]', [[[0], '9007199254740992', '9007199254740993']]],
])('the change from %j to %j is shown by its parts', ([from, to, parts]) => {
  expect(changedParts(from, to).map(Object.values)).toEqual(parts);
});

test.for([
  ['a', 'b'],
  ['a,b', 'b,a'],
  ['a,b', 'b,a,c'],
  ['a,b', 'a, b'],
  ['{"a":1}', '{"a": 1}'],
  ['{"a":1,"b":2}', '{"a":1,"b":2'],
  ['{"a":1,"a":2}', '{"a":3,"a":2}'],
  ['{}', '[]'],
])('the change from %j to %j is shown whole', ([from, to]) => {
  expect(changedParts(from, to)).toBeUndefined();
});
