import { expect, test } from 'vitest';
import { describeValuePath, parseValuePath } from '../../../src/model/annotation-maps/path.ts';

test.for([
  ['.spec.items[10].annotations', ['spec', 'items', 10, 'annotations']],
  ['.spec.0[0][1].annotations', ['spec', '0', 0, 1, 'annotations']],
  ['["a.b"]["\\"][0]"][""].annotations', ['a.b', '"][0]', '', 'annotations']],
])('%s is read back as the same path', ([text, path]) => {
  expect([describeValuePath(path), parseValuePath(text)]).toEqual([text, path]);
});
