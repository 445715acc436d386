import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';

const LOGS = '[{"service": "old",  "source": "java", "port": 80}]';
const configMap = (name) =>
  JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, annotations: { logs: LOGS } } });

test('columns of a table set and remove members of one JSON value, and keep the rest of its text', async ({
  local,
}) => {
  local.write('all.json', ['a', 'b'].map(configMap).join('\n'));
  local.write('t.csv', 'name,logs:[0].service,set logs:[0].source\na,shop,\nb,10,<none>\n');
  const { code, stdout } = await local.run('-f all.json --local --table t.csv -o json');
  expect([code, ...JSON.parse(stdout).items.map(({ metadata }) => metadata.annotations.logs)]).toEqual([
    0,
    '[{"service": "shop",  "source": "java", "port": 80}]',
    expect.stringMatching(/^\[\{"service": "10", +"port": 80\}\]$/),
  ]);
});

test.for([
  ['name,logs:[0].port\na,81\n', 1],
  ['name,logs,logs:[0].service\na,x,y\n', 2],
  ['name,logs:[0].service,was logs\na,x,y\n', 2],
  ['name,label logs:[0].service\na,x\n', 2],
])('the table %j is refused, and the file stays as it is', async ([table, expectedCode], { local }) => {
  local.write('all.json', configMap('a'));
  local.write('t.csv', table);
  const { code } = await local.run('-f all.json --in-place --table t.csv');
  expect([code, local.read('all.json')]).toEqual([expectedCode, configMap('a')]);
});
