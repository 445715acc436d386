import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import path from 'node:path';
import { findBinaries, findCondaPackage, HOW_TO_GET_BINARIES, NoControlPlane } from './lib/binaries.js';
import { startControlPlane, startControlPlaneWithControllers } from './lib/control-plane.js';
import { script, start, temporaryFolder } from './lib/lifetime.js';
import { root } from './lib/paths.js';
import { installAndBuild } from './lib/setup.js';

const BEFORE_AGGREGATED_DISCOVERY = '1.25';
/** The programs that judge what an edited repository means. */
const ORACLES = { 'go-sops': '3.13.1', age: '1.3.1', kustomize: '5.8.1', 'kubernetes-helm': '4.2.0' };

await script(async () => {
  await installAndBuild();
  const folder = temporaryFolder();
  const skipped = [];
  const orSkip = (what) => (error) => {
    if (!(error instanceof NoControlPlane)) throw error;
    skipped.push(`SKIPPED ${what}\nWhy: ${error.message}`);
  };

  const binaries = await findBinaries().catch(
    orSkip('every test in test/cluster and test/install: there is no control plane.'),
  );
  if (!binaries && process.env.CI) throw new Error(`CI needs a control plane.\n${skipped[0]}\n${HOW_TO_GET_BINARIES}`);
  const oldBinaries =
    binaries &&
    (await findCondaPackage('kubernetes-server', BEFORE_AGGREGATED_DISCOVERY).catch(
      orSkip('the test on an old API server, which needs conda-forge.'),
    ));
  const [first, second] = binaries
    ? await Promise.all([
        startPlane(binaries, folder),
        startControlPlane({ binaries, folder: path.join(folder, 'second') }),
      ])
    : [];
  const controllersSocket = binaries && (await servePlanesWithControllers(binaries, folder));
  const plane = binaries && { ...first, oldBinaries, second, controllersSocket };
  const oracles = {};
  for (const [name, version] of Object.entries(ORACLES)) {
    oracles[name] = await findCondaPackage(name, version).catch(
      orSkip(`the tests with ${name}, which need conda-forge.`),
    );
  }

  const env = {
    ...process.env,
    TMPDIR: folder,
    KUBECONFIG: path.join(folder, 'none'),
    TEST_CONTROL_PLANE: JSON.stringify(plane ?? null),
    TEST_ORACLES: JSON.stringify(oracles),
  };
  const vitest = path.join(root, 'node_modules', 'vitest', 'vitest.mjs');
  const runner = start(process.execPath, [vitest, 'run', ...process.argv.slice(2)], {
    cwd: root,
    env,
    detached: true,
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  const [status] = await once(runner, 'exit');

  if (skipped.length > 0) console.error(['!'.repeat(80), ...skipped, HOW_TO_GET_BINARIES, '!'.repeat(80)].join('\n'));
  return status ?? 1;
});

/** The server also trusts one self-signed client certificate. */
async function startPlane(binaries, folder) {
  const client = { certificate: path.join(folder, 'client.crt'), key: path.join(folder, 'client.key') };
  const request = [
    'req',
    '-x509',
    '-newkey',
    'rsa:2048',
    '-nodes',
    '-days',
    '1',
    '-subj',
    '/CN=certified/O=system:masters',
  ];
  execFileSync('openssl', [...request, '-keyout', client.key, '-out', client.certificate], { stdio: 'ignore' });
  const flags = [`--client-ca-file=${client.certificate}`];
  return { ...(await startControlPlane({ binaries, folder: path.join(folder, 'plane'), flags })), client };
}

/**
 * Listens on a socket, and answers each connection with the same two control planes, whose default controllers run.
 * They start at the first connection, so a run whose tests need no controller does not pay for them.
 */
async function servePlanesWithControllers(binaries, folder) {
  const startOne = (name) => startControlPlaneWithControllers({ binaries, folder: path.join(folder, name) });
  let answer;
  const server = createServer(async (connection) => {
    // The test may have timed out and gone by the time that the answer is ready.
    connection.on('error', () => {});
    answer ??= Promise.all(['controllers-1', 'controllers-2'].map(startOne)).then(
      (planes) => ({ planes }),
      (error) => ({ error: error.message }),
    );
    connection.end(JSON.stringify(await answer));
  });
  await once(server.listen(path.join(folder, 'socket')), 'listening');
  return server.address();
}
