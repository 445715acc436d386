import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { service } from '../../support/objects.js';

const annotations = { allow: 'a, b', config: '{"timeout": 5}', 'ad.io/app.logs': '[{"service":"old"}]' };
const spec = {
  type: 'LoadBalancer',
  loadBalancerIP: '192.0.2.1',
  ports: [80, 443].map((port) => ({ name: `p${port}`, port })),
};
const SET = ['--set', 'x=1'];
const WEB = ['svc', 'web'];

test.concurrent.for([
  [3, 1, ['svc', '--match', 'allow has a', ...SET]],
  [3, 1, ['svc', '--match', 'allow lacks c', ...SET]],
  [3, 1, ['svc', '--match', 'config:.timeout=5', ...SET]],
  [3, 1, ['svc', '--match', 'ad.io/*.logs', ...SET]],
  [3, 1, ['svc', '--match', 'ad.io/* except (ad.io/other)', ...SET]],
  [3, 1, ['svc', '--all', '--namespace-selector', 'kubernetes.io/metadata.name=NAMESPACE', ...SET]],
  [2, 2, ['svc', '--table', 'members.csv']],
  [3, 2, [...WEB, '--add-item', 'allow={.spec.ports[*].name}']],
  [3, 3, [...WEB, '--set-field', '.spec.publishNotReadyAddresses:=true']],
  [
    3,
    3,
    [...WEB, '--set-field', '.spec.allocateLoadBalancerNodePorts:=null', '--set-field', '.spec.selector:={"a":"b"}'],
  ],
  [2, 2, [...WEB, '--add-item', 'allow={.metadata.name}']],
  [1, 1, ['svc', '--match', 'allow!=a has b:.c*', ...SET]],
  [1, 1, [...WEB, '--add-item', 'allow=c', '--remove-item', 'allow=a']],
  [1, 1, [...WEB, '--set', 'config:.timeout:=10', '--overwrite']],
  [1, 1, [...WEB, '--replace', 'ad.io/*.logs:[0].service=/old/new/']],
  [1, 1, [...WEB, '--remove', 'ad.io/*.logs']],
  [2, 2, [...WEB, '--set-field', '.spec.loadBalancerIP:=null']],
  [2, 2, [...WEB, '--set-field', '.spec.loadBalancerIP:="192.0.2.2"', '--overwrite']],
])('a run gets version %i, and its undo version %i: %j', async ([version, undoVersion, args], { cluster }) => {
  await cluster.create({ ...service('web', annotations), spec });
  cluster.write('members.csv', 'match config:.timeout,x\n5,1\n');
  const edit = args.map((arg) => arg.replace('NAMESPACE', cluster.namespace));
  for (const step of [
    [...edit, '--save-plan', 'plan'],
    '--apply-plan plan --journal edit',
    '--undo edit --journal undo',
  ]) {
    const { code, stderr } = await cluster.run(step);
    expect(code, stderr).toBe(0);
  }
  const versions = ['plan', 'edit', 'undo'].map((file) => JSON.parse(cluster.read(file).split('\n')[0]).version);
  expect(versions).toEqual([version, version, undoVersion]);
});
