import { describe, expect } from 'vitest';
import { parseYaml } from '../../../src/formats/yaml.ts';
import { test } from '../../support/fixtures.js';
import { HEAD } from '../../support/manifests.js';
import { useOracles } from '../../support/oracles.js';

const manifest = (entries) =>
  `${HEAD}metadata:\n  name: a\n  annotations:\n${entries.map((entry) => `    ${entry}\n`).join('')}`;
const PATCH = 'repo/overlay/p.yaml';

function writeRepository(local, base, patch) {
  local.write('repo/base/kustomization.yaml', 'resources: [a.yaml]\n');
  local.write('repo/base/a.yaml', manifest(base));
  local.write('repo/overlay/kustomization.yaml', 'resources: [../base]\npatches:\n- path: p.yaml\n');
  local.write(PATCH, manifest(patch));
}

const builtAnnotations = async (local) =>
  parseYaml((await local.exec('kustomize build repo/overlay')).stdout).metadata.annotations;

describe.for([
  ['without --nested', ''],
  ['with --nested', ' --nested'],
])('%s', ([, mode]) => {
  test.for([
    ['--match old --rename old=new', ['old: null # why'], ['new: null # why']],
    ['--match old* --rename old*=new*', ['old: ~', 'tier: b'], ['new: ~', 'tier: b']],
    ['--match old --copy old=new', ['old: null'], ['old: null', 'new: null']],
    ['--match old --match !new --copy old=new', ['old: null'], ['old: null', 'new: null']],
    ['--match old --rename old=new', ['old: null', 'new: null'], ['new: null']],
  ])('after %s on the patch %j, the overlay builds as before', async ([args, before, after], { local, skip }) => {
    useOracles(local, skip, 'kustomize');
    writeRepository(local, ['old: v', 'kept: v'], before);
    const built = await builtAnnotations(local);
    expect(await local.run(`-f repo -R --in-place ${args}${mode} --warnings-as-errors`)).toMatchObject({ code: 0 });
    expect(local.read('repo/base/a.yaml')).toContain('new: v');
    expect(local.read(PATCH)).toBe(manifest(after));
    expect(await builtAnnotations(local)).toEqual(built);
  });

  test('a rename that depends on the value in the base fails the patch', async ({ local }) => {
    writeRepository(local, ['old: v'], ['old: null']);
    const { code, stderr } = await local.run(`-f repo -R --in-place --match old=v --rename old=new${mode}`);
    expect([code, local.read(PATCH)]).toEqual([1, manifest(['old: null'])]);
    expect(stderr).toContain('deletes old');
    expect(stderr).toContain('The base is edited all the same');
  });

  test('-o jsonl prints a deletion as "null"', async ({ local }) => {
    writeRepository(local, ['kept: v'], ['old: null']);
    const { stdout } = await local.run(`-f ${PATCH} --in-place --match old --rename old=new -o jsonl${mode}`);
    expect(JSON.parse(stdout).changes).toEqual([
      { field: 'annotations', key: 'new', from: null, to: 'null' },
      { field: 'annotations', key: 'old', from: 'null', to: null },
    ]);
  });

  test.for(['--match old=~.', '--match tier --where @.metadata.annotations.old=~/./'])(
    'a deleted key has no value for %s',
    async (args, { local }) => {
      writeRepository(local, ['kept: v'], ['old: null', 'tier: b']);
      expect((await local.run(`-f ${PATCH} --local -o jsonl ${args}${mode}`)).stdout).toBe('');
    },
  );

  test('--show, --count-by and a sheet find no value for a deleted key', async ({ local }) => {
    writeRepository(local, ['kept: v'], ['old: null', 'tier: b']);
    const print = async (args) => (await local.run(`-f ${PATCH} --local --match tier ${args}${mode}`)).stdout;
    expect(JSON.parse(await print('--show old,.metadata.annotations -o jsonl')).shown).toEqual({
      '.metadata.annotations': { tier: 'b' },
    });
    expect(await print('--count-by old')).toMatch(/^<none> +1$/m);
    expect(await print('--show old -o sheet')).toMatch(/,b,b,,,/);
  });

  test.for([
    ['--match tier --set-from contact={.metadata.annotations.old}@x', 1],
    ['--match old --set-from contact={.metadata.annotations.old}@x', 0],
    ['--match tier --replace old=/.+/x/', 0],
  ])('%s writes nothing from a deleted key', async ([args, code], { local }) => {
    writeRepository(local, ['kept: v'], ['old: null', 'tier: b']);
    expect(await local.run(`-f ${PATCH} --in-place ${args}${mode}`)).toMatchObject({ code });
    expect(local.read(PATCH)).toBe(manifest(['old: null', 'tier: b']));
  });
});

test.for([
  ['--rename', '- {op: remove, path: /metadata/annotations/old}'],
  ['--copy', '- {op: remove, path: /metadata/annotations/old}'],
  ['--rename', '{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {old: null}}}'],
  ['--copy', '{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {old: null}}}'],
])('after %s, an overlay with the inline patch %s builds as before', async ([edit, patch], { local, skip }) => {
  useOracles(local, skip, 'kustomize');
  writeRepository(local, ['old: v', 'kept: v'], ['unused: v']);
  const target = patch.startsWith('-') ? '  target: {kind: ConfigMap}\n' : '';
  const patches = `patches:\n- patch: |-\n    ${patch}\n${target}`;
  local.write('repo/overlay/kustomization.yaml', `resources: [../base]\n${patches}`);
  expect(await builtAnnotations(local)).toEqual({ kept: 'v' });
  const args = `--in-place --nested --match old ${edit} old=new --warnings-as-errors`;
  expect(await local.run(`-f repo -R ${args}`)).toMatchObject({ code: 0 });
  expect(local.read('repo/base/a.yaml')).toContain('new: v');
  expect(await builtAnnotations(local)).toEqual({ kept: 'v' });
});
