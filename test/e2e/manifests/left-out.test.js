import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { configMap } from '../../support/objects.js';

test('with two --map flags, a warning names an object that has a row in only one of the files', async ({ local }) => {
  local.write('owners.csv', 'a,b\n');
  local.write('tiers.csv', '1,2\n');
  const items = [
    configMap('both', { owner: 'a', tier: '1' }),
    configMap('half', { owner: 'a', tier: '9' }),
    configMap('neither', { owner: 'z' }),
    configMap('excluded', { owner: 'a', skip: 'yes' }),
  ];
  local.write('all.json', { apiVersion: 'v1', kind: 'List', items });
  const { code, results, stderr } = await local.records(
    '-f all.json --in-place --match !skip --map owner=owners.csv --map tier=tiers.csv',
  );
  expect([code, results]).toEqual([0, { both: 'changed' }]);
  expect(stderr).toMatch(/1 object: .*\[partly-mapped\]\n.*configmap\/half \(all.json:1\), key tier/);
});
