import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { useOracles } from '../../support/oracles.js';
import { repositoryIn } from '../../support/source-trees.js';

const OVERLAY = 'resources:\n- ../base\n';
const service = (spec) => `apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n${spec}`;
const SPEC = '  loadBalancerIP: 192.0.2.1\n  size: 1\n  ports:\n  - port: 80\n  config:\n    a: 1\n    b: 2\n';
const TREE = {
  'base/kustomization.yaml': 'resources:\n- web.yaml\n',
  'base/web.yaml': service(SPEC),
  'dev/kustomization.yaml': `${OVERLAY}namespace: dev\n`,
  'prod/kustomization.yaml': `${OVERLAY}namespace: prod\n`,
};

async function setField(repository, source, field) {
  const args = [...source, '--all', '--overwrite', '--set-field', field];
  const { code, stderr } = await repository.run([...args, '--in-place']);
  expect(code, stderr).toBe(0);
  expect((await repository.run([...args, '--local', '--check'])).code).toBe(0);
  return repository.changedFiles();
}

test.for([
  ['.spec.size:=9007199254740995', 'size: 1', 'size: 9007199254740995'],
  ['.spec.size:="1"', 'size: 1', 'size: "1"'],
  ['.spec.loadBalancerIP:=null', '  loadBalancerIP: 192.0.2.1\n', ''],
  ['.spec.ports:=[{"port":81}]', '\n  - port: 80', ' [{port: 81}]'],
  ['.spec.config:={"a":2}', 'a: 1\n    b: 2', 'a: 2'],
])('%s changes the base for all overlays, and is a patch for one', async ([field, before, after], { local }) => {
  const repository = repositoryIn(local, TREE);
  expect(Object.keys(await setField(repository, ['-k', 'prod'], field))).toEqual(['prod/kustomization.yaml']);
  repository.write('prod/kustomization.yaml', TREE['prod/kustomization.yaml']);
  expect(await setField(repository, ['-k', '.', '-R'], field)).toEqual({
    'base/web.yaml': service(SPEC.replace(before, after)),
  });
});

test('later runs edit the patch that an earlier one added', async ({ local }) => {
  const repository = repositoryIn(local, TREE);
  let text;
  for (const value of ['2', 'null', 'true']) {
    text = (await setField(repository, ['-k', 'prod'], `.spec.config.a:=${value}`))['prod/kustomization.yaml'];
  }
  expect(text.match(/ a: .*/g)).toEqual([' a: true']);
});

test('a map that a base and a patch build together is replaced as a whole', async ({ local }) => {
  const repository = repositoryIn(local, {
    ...TREE,
    'prod/kustomization.yaml': `${OVERLAY}patches:\n- path: patch.yaml\n`,
    'prod/patch.yaml': service('  config:\n    c: 3\n'),
  });
  expect(await setField(repository, ['-k', 'prod'], '.spec.config:={"c":4}')).not.toHaveProperty(['base/web.yaml']);
});

test('a number or a boolean that a chart prints is changed in its values', async ({ local, skip }) => {
  useOracles(local, skip, 'kubernetes-helm');
  const repository = repositoryIn(local, {
    'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'chart/values.yaml': 'size: 1\nsuspend: false\nextra: false\n',
    'chart/templates/web.yaml': service('  size: {{ .Values.size }}\n  suspend: {{ .Values.suspend }}\n'),
  });
  const source = ['--build', 'helm template shop chart'];
  await setField(repository, source, '.spec.size:=2');
  expect(await setField(repository, source, '.spec.suspend:=true')).toEqual({
    'chart/values.yaml': 'size: 2\nsuspend: true\nextra: false\n',
  });
});
