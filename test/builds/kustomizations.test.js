import { realpathSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { buildsAffectedBy, rootBuildsBelow } from '../../src/builds/kustomizations.ts';
import { scratchFiles } from '../support/scratch.js';

async function readTree() {
  const [first] = scratchFiles({
    'README.md': '',
    'base/kustomization.yaml': 'resources: [a.yaml]',
    'base/a.yaml': '',
    'component/kustomization.yaml': 'kind: Component',
    'flux/kustomization.yaml': 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization',
    'labels/kustomization.yaml': 'resources: [transformer.yaml]',
    'node_modules/x/kustomization.yaml': 'resources: []',
    'outside/Kustomization': 'resources: [../base/a.yaml]',
    'prod/kustomization.yml': 'resources: [../base]\ntransformers: [../labels]',
    'remote/kustomization.yaml': 'resources: [https://example.com/base]',
    'unparsed/kustomization.yaml': 'resources: [',
  });
  const root = realpathSync(path.dirname(first));
  return { root, builds: await rootBuildsBelow(root) };
}
const folderNames = (builds) => builds.map(({ kustomization }) => path.basename(kustomization.folder));

test('a root is no Component, Flux resource or cache, and nothing includes it', async () => {
  expect(folderNames((await readTree()).builds)).toEqual(['outside', 'prod', 'remote', 'unparsed']);
});

test('a base is a root if only kustomizations elsewhere include it', async () => {
  const { root } = await readTree();
  expect(folderNames(await rootBuildsBelow(path.join(root, 'base')))).toEqual(['base']);
});

test.for([
  ['base/a.yaml', ['outside', 'prod', 'unparsed']],
  ['labels/transformer.yaml', ['prod', 'unparsed']],
  ['README.md', ['unparsed']],
])('%s may affect %j', async ([file, names]) => {
  const { root, builds } = await readTree();
  expect(folderNames(await buildsAffectedBy([path.join(root, file)], builds))).toEqual(names);
});
