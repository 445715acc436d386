import { chmodSync, copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTemporaryFolder } from '../lib/lifetime.js';
import { dist, root } from '../lib/paths.js';
import { startBenchCluster } from './bench-cluster.js';
import { kubectlQuery, pluginEdit } from './cluster-suites.js';
import { printTable, runBenchmarks } from './measure.js';

const ROUND_TRIP_MS = 60;
const CRD_GROUPS = 40;
const CRDS_PER_GROUP = 10;
const CRD_COUNT = CRD_GROUPS * CRDS_PER_GROUP;
const DISCOVERY_TIMEOUT_MS = 300_000;
const DISCOVERY_HEADERS = { accept: 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList' };

const pluginQuery = (owner) => `kubectl annotate-where svc --match owner=${owner}`;
const editWithOneKubectlPerObject = (from, to) =>
  `${kubectlQuery('svc', from)} | xargs -I {} kubectl annotate --overwrite svc {} owner=${to}`;

/** A query and an edit of 2 of 20 Services. Nearly all of their time is start-up and round trips. */
export async function smallSuite(sizes, binaries) {
  // These times are short and their differences are small, so they need more runs than the other suites.
  const runs = sizes.runs * 15;
  const cluster = await startBenchCluster(binaries, 'services', { ...sizes, rtt: ROUND_TRIP_MS });
  await cluster.addObjects(20, 2);
  const krewBin = installLauncher();

  async function compare(setting, env) {
    const krewEnv = { ...env, PATH: `${krewBin}${path.delimiter}${env.PATH}` };
    const results = await runBenchmarks(
      {
        'query: kubectl jsonpath': cluster.queryBenchmark((owner) => kubectlQuery('svc', owner), env),
        'query: plugin from npm': cluster.queryBenchmark(pluginQuery, env),
        'query: plugin from krew': cluster.queryBenchmark(pluginQuery, krewEnv),
        'edit: pipeline': cluster.editBenchmark(editWithOneKubectlPerObject, env),
        'edit: plugin from npm': cluster.editBenchmark(pluginEdit('svc'), env),
        'edit: plugin from krew': cluster.editBenchmark(pluginEdit('svc'), krewEnv),
      },
      runs,
    );
    const ratio = (row, otherRow) => results[row].seconds / results[otherRow].seconds;
    printTable(`2 of 20 Services, ${setting}, ${runs} runs`, results, {
      'query, plugin from npm ÷ kubectl': ratio('query: plugin from npm', 'query: kubectl jsonpath'),
      'query, plugin from krew ÷ kubectl': ratio('query: plugin from krew', 'query: kubectl jsonpath'),
      'edit, pipeline ÷ plugin from npm': ratio('edit: pipeline', 'edit: plugin from npm'),
      'edit, pipeline ÷ plugin from krew': ratio('edit: pipeline', 'edit: plugin from krew'),
    });
  }

  await compare('loopback', cluster.loopbackEnv);
  await compare(`${ROUND_TRIP_MS} ms round trip`, cluster.delayedEnv);
  await addCrds(cluster.api);
  // The caches of the first workspace do not have the CRDs, so this needs a new one.
  await compare(`loopback, with ${CRD_COUNT} CRDs`, await cluster.addWorkspace('with-crds'));
  await cluster.stop();
}

/** Lays out the files of a release archive, links its launcher as krew does, and returns the folder of the link. */
function installLauncher() {
  const folder = createTemporaryFolder();
  const launcher = path.join(folder, 'kubectl-annotate_where');
  copyFileSync(path.join(root, 'scripts/package/launcher.sh'), launcher);
  chmodSync(launcher, 0o755);
  symlinkSync(process.execPath, path.join(folder, 'node'));
  symlinkSync(dist, path.join(folder, 'lib'));
  const bin = path.join(folder, 'bin');
  mkdirSync(bin);
  symlinkSync(launcher, path.join(bin, 'kubectl-annotate_where'));
  return bin;
}

/** Creates the CRDs, and waits until discovery lists all of them. */
async function addCrds(api) {
  for (let index = 0; index < CRD_COUNT; index++) {
    const group = `group${index % CRD_GROUPS}.bench.example.com`;
    const names = { kind: `Widget${index}`, plural: `widget${index}s` };
    const schema = { openAPIV3Schema: { type: 'object' } };
    await api('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
      metadata: { name: `${names.plural}.${group}` },
      spec: { group, names, scope: 'Namespaced', versions: [{ name: 'v1', served: true, storage: true, schema }] },
    });
  }

  const deadline = Date.now() + DISCOVERY_TIMEOUT_MS;
  while ((await countDiscoveredCrds(api)) < CRD_COUNT) {
    if (Date.now() > deadline) throw new Error(`discovery does not list all ${CRD_COUNT} CRDs`);
    await sleep(1000);
  }
}

async function countDiscoveredCrds(api) {
  const { items } = await api('GET', '/apis', undefined, DISCOVERY_HEADERS);
  return items
    .filter(({ metadata }) => metadata.name.endsWith('.bench.example.com'))
    .flatMap(({ versions }) => versions.flatMap(({ resources = [] }) => resources)).length;
}
