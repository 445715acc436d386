import path from 'node:path';
import { expect, test } from 'vitest';
import {
  includedKustomizations,
  readKustomizations,
  transformOrders,
} from '../../../src/manifests/kustomize/kustomization-graph.ts';
import { listFiles } from '../../../src/manifests/read/files.ts';
import { scratchFiles } from '../../support/scratch.js';

const nameOf = ({ folder }) => path.basename(folder);

/** Reads the graph from the first `count` files, and returns its kustomizations by the names of their folders. */
async function readGraph(files, count) {
  const kustomizations = await readKustomizations(listFiles(scratchFiles(files).slice(0, count), false).files);
  return Object.fromEntries(kustomizations.map((kustomization) => [nameOf(kustomization), kustomization]));
}

test('bases and components are followed from the overlays, and are in the order of the build', async () => {
  const { prod, dev, base, first } = await readGraph(
    {
      'prod/kustomization.yaml': 'resources: [../base]\ncomponents: [../first, ../second]\n',
      'dev/Kustomization': 'bases: [../base, git@example:remote]\n',
      'base/kustomization.yml': '---\nresources: [web.txt]\n',
      'base/web.txt': '',
      'first/kustomization.yaml': 'kind: Component\n',
      'second/kustomization.yaml': 'kind: Component\n',
    },
    2,
  );
  const orders = (kustomization) => transformOrders(kustomization).map((order) => order.map(nameOf).join(' '));
  expect([...includedKustomizations(prod)].map(nameOf)).toEqual(['prod', 'base', 'first', 'second']);
  expect(base.resourceFiles).toEqual([path.join(base.folder, 'web.txt')]);
  expect(orders(base)).toEqual(['base first second prod', 'base dev']);
  expect(orders(first)).toEqual(['first second prod']);
  expect([prod.hasUnknownObjects, dev.hasUnknownObjects]).toEqual([false, true]);
});

test('the entry that closes a circle is left out', async () => {
  const { a, b } = await readGraph({
    'a/kustomization.yaml': 'resources: [../b, .]\n',
    'b/kustomization.yaml': 'resources: [../a]\n',
  });
  expect(a.bases.length + b.bases.length).toBe(1);
});
