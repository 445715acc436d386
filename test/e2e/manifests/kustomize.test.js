import { expect } from 'vitest';
import { parseYaml } from '../../../src/formats/yaml.ts';
import { test } from '../../support/fixtures.js';
import { HEAD } from '../../support/manifests.js';
import { useOracles } from '../../support/oracles.js';

const manifest = (annotations) => `${HEAD}metadata:\n  name: a\n  annotations: ${annotations}\n`;
const PATCH = 'repo/overlay/patches/p.yaml';

const overlays = {
  patches: { 'kustomization.yaml': 'patches:\n- path: patches/p.yaml\n' },
  patchesStrategicMerge: { Kustomization: 'patchesStrategicMerge:\n- ./patches/p.yaml\n' },
  'a component': {
    'kustomization.yml': 'components: [patches]\n',
    'patches/kustomization.yaml':
      'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches:\n- path: p.yaml\n',
  },
  'a transformer': {
    'kustomization.yaml': 'transformers: [t.yaml]\n',
    't.yaml': 'apiVersion: builtin\nkind: PatchTransformer\nmetadata:\n  name: t\npath: patches/p.yaml\n',
  },
  'a kustomization that only kustomize parses': {
    Kustomization: 'patches:\n- path: patches/p.yaml\nconfigurations: []\nmetadata:\n  name: "\\\'"\n',
  },
};

/** Writes a base and an overlay, and returns a function that builds the overlay and returns its annotations. */
function writeBaseAndOverlay(local, skip, base, patch, overlay = overlays.patches) {
  useOracles(local, skip, 'kustomize');
  local.write('repo/base/kustomization.yaml', 'resources: [a.yaml]\n');
  local.write('repo/base/a.yaml', manifest(base));
  local.write(PATCH, manifest(patch));
  for (const [name, text] of Object.entries(overlay)) {
    local.write(`repo/overlay/${name}`, /^kustomization/i.test(name) ? `resources: [../base]\n${text}` : text);
  }
  return async () => parseYaml((await local.exec('kustomize build repo/overlay')).stdout).metadata.annotations;
}

test.for(Object.keys(overlays))(
  'a patch in %s is not selected by a missing key, because its base may have the key',
  async (name, { local, skip }) => {
    const build = writeBaseAndOverlay(local, skip, '{owner: a}', '{tier: b}', overlays[name]);
    for (const source of ['repo -R', 'repo/overlay/patches', PATCH]) {
      expect(await local.run(`-f ${source} --in-place --match !owner --set owner=unowned`)).toMatchObject({
        code: 0,
        stderr: expect.stringMatching(/1 object: .*\[patch-not-selected\]/),
      });
    }
    expect(await build()).toEqual({ owner: 'a', tier: 'b' });
  },
);

const OWNER_PATH = '@.metadata.annotations.owner';

test.for([
  ['{tier: b}', '--match owner!=a --set x=z', { owner: 'a', tier: 'b' }],
  ['{tier: b}', '--match !x.io/* --where @.metadata.annotations.tier --set x=z', { owner: 'a', tier: 'b' }],
  ['{tier: b}', `--where !${OWNER_PATH} --set owner=z`, { owner: 'a', tier: 'b' }],
  ['{tier: b}', `--where !(${OWNER_PATH}=='a') --set owner=z`, { owner: 'a', tier: 'b' }],
  ['{tier: b}', `--where !${OWNER_PATH}||@.metadata.annotations.tier --set x=z`, { owner: 'a', tier: 'b', x: 'z' }],
  ['{tier: b}', '--set owner=a', { owner: 'a', tier: 'b' }],
  ['{owner: b}', '--match owner!=a --set owner=z', { owner: 'z' }],
  ['{owner: b}', `--where !(${OWNER_PATH}=='a') --set owner=z`, { owner: 'z' }],
  ['{owner: b}', `--where ${OWNER_PATH}!~/a/ --set owner=z`, { owner: 'z' }],
  ['{tier: b}', '--where @.metadata.annotations.*!~/a/ --set x=z', { owner: 'a', tier: 'b' }],
  ['{owner: b}', '--rename owner=team', { team: 'b' }],
  ['{owner: null, tier: b}', '--match !owner --set owner=z', { owner: 'z', tier: 'b' }],
  ['{owner: null, tier: b}', '--match tier --remove owner --set tier=c', { tier: 'c' }],
  ['{owner: null, tier: b}', '--rename tier=owner --match tier', { owner: 'b' }],
  ['{owner: null, team: null, tier: b}', '--rename owner=team', { tier: 'b' }],
])(
  'with the base {owner: a} and the patch %s, after %s kustomize builds %j',
  async ([patch, args, built], { local, skip }) => {
    const build = writeBaseAndOverlay(local, skip, '{owner: a}', patch);
    expect([(await local.run(`-f repo -R --in-place ${args}`)).code, await build()]).toEqual([0, built]);
  },
);

test.for([
  ['{old.io/k: null}', '--match old.io/k=v --rename old.io/*=new.io/*', 1, 'add "new.io/k: null"'],
  ['null', '--set a=b --overwrite', 1, 'deletes all annotations'],
  ['{tier: b}', '--set old.io/k=other', 0, 'use --overwrite'],
])('the patch %s is not changed by %s', async ([patch, args, code, reason], { local, skip }) => {
  writeBaseAndOverlay(local, skip, '{old.io/k: v}', patch);
  expect(await local.run(`-f ${PATCH} --in-place ${args}`)).toMatchObject({
    code,
    stderr: expect.stringContaining(reason),
  });
  expect(local.read(PATCH)).toBe(manifest(patch));
});

test('removing a key from a patch suggests -k, and -o json keeps the null values of the patch', async ({
  local,
  skip,
}) => {
  writeBaseAndOverlay(local, skip, '{owner: a}', '{owner: b, gone: null}');
  const { stdout, stderr } = await local.run(`-f ${PATCH} --local --remove owner -o json`);
  expect([JSON.parse(stdout).items[0].metadata.annotations, stderr]).toEqual([
    { gone: null },
    expect.stringContaining('To work on the built objects, use -k'),
  ]);
});
