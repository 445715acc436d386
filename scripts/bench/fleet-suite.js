import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { apiOf } from '../lib/api.js';
import { startControlPlane } from '../lib/control-plane.js';
import { createTemporaryFolder } from '../lib/lifetime.js';
import { createWorkspace, kubeconfigFor } from '../lib/workspace.js';
import { startDelayProxy } from './delay-proxy.js';
import { expectCount, measureCommand, printTable, runBenchmarks } from './measure.js';

const CONTEXTS = 20;
const SERVERS = 2;
const ROUND_TRIP_MS = 100;
const QUERY = 'kubectl annotate-where cm --match owner=team';

/**
 * Compares one query with --contexts to a shell loop over the contexts. Each context has its own address, namespace and objects.
 * @param {{ objects: number, matches: number, bytes: number, runs: number }} sizes `objects` and `matches` are totals over all contexts.
 * @param {string} binaries
 */
export async function fleetSuite({ objects, matches, bytes, runs }, binaries) {
  const { default: pLimit } = await import('p-limit');
  const folder = createTemporaryFolder();
  const planes = await Promise.all(
    Array.from({ length: SERVERS }, (_, index) =>
      startControlPlane({ binaries, folder: path.join(folder, `plane-${index}`) }),
    ),
  );
  const perContext = { objects: Math.ceil(objects / CONTEXTS), matches: Math.ceil(matches / CONTEXTS) };
  const names = Array.from({ length: CONTEXTS }, (_, index) => `fleet-${index}`);

  const configs = [];
  for (const [index, name] of names.entries()) {
    const plane = planes[index % SERVERS];
    const api = apiOf(plane);
    await api('POST', '/api/v1/namespaces', { metadata: { name } });
    await pLimit(16).map(Array(perContext.objects).keys(), async (item) => {
      await api('POST', `/api/v1/namespaces/${name}/configmaps`, {
        metadata: { name: `item-${item}`, annotations: { owner: item < perContext.matches ? 'team' : 'other' } },
        data: { payload: randomBytes(bytes / 2).toString('hex') },
      });
    });
    const server = await startDelayProxy(plane.server, ROUND_TRIP_MS);
    configs.push(kubeconfigFor({ ...plane, server }, { name, namespace: name }));
  }
  const env = createWorkspace(path.join(folder, 'user'), planes[0]);
  const kubeconfig = {
    ...configs[0],
    clusters: configs.flatMap(({ clusters }) => clusters),
    users: configs.flatMap(({ users }) => users),
    contexts: configs.flatMap(({ contexts }) => contexts),
  };
  writeFileSync(env.KUBECONFIG, JSON.stringify(kubeconfig));

  /** @param {string} command */
  const query = (command) => async () => {
    const sample = await measureCommand(command, env);
    expectCount(command, sample.stdout.match(/item-\d+/g)?.length, perContext.matches * CONTEXTS);
    return sample;
  };
  const results = await runBenchmarks(
    {
      'shell loop': query(`for context in ${names.join(' ')}; do ${QUERY} --context $context || exit; done`),
      '--contexts': query(`${QUERY} --contexts 'fleet-*'`),
    },
    runs,
  );
  printTable(
    `${perContext.matches} of ${perContext.objects} ConfigMaps in each of ${CONTEXTS} contexts, on ${SERVERS} real API servers, ${ROUND_TRIP_MS} ms round trip`,
    results,
    { 'loop ÷ --contexts': results['shell loop'].seconds / results['--contexts'].seconds },
  );
  await Promise.all(planes.map((plane) => plane.stop()));
}
