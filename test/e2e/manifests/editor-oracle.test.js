import { expect } from 'vitest';
import { parseYaml } from '../../../src/formats/yaml.ts';
import { test } from '../../support/fixtures.js';
import { HEAD } from '../../support/manifests.js';
import { useOracles } from '../../support/oracles.js';

const configMap = (metadata) => `${HEAD}metadata:\n  name: a\n${metadata}`;
const kustomization = (header, patch) =>
  `resources: [base.yaml]\npatches:\n- target: {kind: ConfigMap}\n  patch: ${header}\n${patch.replace(/^(?=.)/gm, '    ')}`;
const mergePatch = (entries) => configMap(`  annotations:\n${entries}`);
const addOperation = '- op: add\n  path: /metadata/annotations/k\n  value: x\n';

test.for(
  [
    ['--copy k=j', mergePatch('    k: |\n      x\n'), { k: 'x', j: 'x' }],
    ['--remove k', mergePatch('    j: |\n      z\n    k: x\n'), { j: 'z\n' }],
    ['--copy k=j', addOperation, { k: 'x', j: 'x' }],
    ['--remove k', addOperation, {}],
  ].flatMap((row) => ['|', '|-'].map((header) => [header, ...row])),
)(
  'kustomize builds the intended annotations from a %s patch after %s of %j',
  async ([header, edit, patch, expected], { local, skip }) => {
    useOracles(local, skip, 'kustomize');
    local.write('app/base.yaml', configMap('  annotations: {base: b}\n'));
    local.write('app/kustomization.yaml', kustomization(header, patch));
    expect((await local.run(`-f app --in-place --nested --match k ${edit}`)).code).toBe(0);
    const { stdout } = await local.exec('kustomize build app');
    expect(parseYaml(stdout).metadata.annotations).toEqual({ base: 'b', ...expected });
  },
);

test('kubectl and kustomize read the same values after an alias has become a merge', async ({ local, skip }) => {
  useOracles(local, skip, 'kustomize');
  local.write('app/base.yaml', configMap('  labels: &l {k: x, other: z}\n  annotations: *l\n'));
  local.write('app/kustomization.yaml', 'resources: [base.yaml]\n');
  expect((await local.run('-f app --in-place --match k=x --set k=new')).code).toBe(0);
  expect(local.read('app/base.yaml')).toContain('<<: *l');
  for (const command of ['kustomize build app', 'kubectl label --local -f app/base.yaml absent- -o yaml']) {
    const { labels, annotations } = parseYaml((await local.exec(command)).stdout).metadata;
    expect([labels, annotations]).toEqual([
      { k: 'x', other: 'z' },
      { k: 'new', other: 'z' },
    ]);
  }
});
