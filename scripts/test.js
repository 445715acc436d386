import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import path from 'node:path';
import { BinariesUnavailableError, findBinaries, findCondaPackage, HOW_TO_GET_BINARIES } from './lib/binaries.js';
import { startControlPlane, startControlPlaneWithControllers } from './lib/control-plane.js';
import { createTemporaryFolder, runScript, startProcess } from './lib/lifetime.js';
import { root } from './lib/paths.js';
import { installAndBuild } from './lib/setup.js';

const VERSION_WITHOUT_AGGREGATED_DISCOVERY = '1.25';
/** Tests run these real programs on edited files, to check that the files still decrypt, build or render correctly. */
const VERIFICATION_TOOLS = { 'go-sops': '3.13.1', age: '1.3.1', kustomize: '5.8.1', 'kubernetes-helm': '4.2.0' };

await runScript(async () => {
  await installAndBuild();
  const folder = createTemporaryFolder();
  const skipped = [];
  const skipIfUnavailable = (tests) => (error) => {
    if (!(error instanceof BinariesUnavailableError)) throw error;
    skipped.push(`SKIPPED ${tests}\nWhy: ${error.message}`);
  };

  const binaries = await findBinaries().catch(
    skipIfUnavailable('every test in test/e2e/cluster and test/e2e/install: there is no control plane.'),
  );
  if (!binaries && process.env.CI) throw new Error(`CI needs a control plane.\n${skipped[0]}\n${HOW_TO_GET_BINARIES}`);
  const oldBinaries =
    binaries &&
    (await findCondaPackage('kubernetes-server', VERSION_WITHOUT_AGGREGATED_DISCOVERY).catch(
      skipIfUnavailable('the test on an old API server, which needs conda-forge.'),
    ));
  const [first, second] = binaries
    ? await Promise.all([
        startMainControlPlane(binaries, folder),
        startControlPlane({ binaries, folder: path.join(folder, 'second') }),
      ])
    : [];
  const controllersSocket = binaries && (await servePlanesWithControllers(binaries, folder));
  const plane = binaries && { ...first, oldBinaries, second, controllersSocket };
  const toolFolders = {};
  for (const [name, version] of Object.entries(VERIFICATION_TOOLS)) {
    toolFolders[name] = await findCondaPackage(name, version).catch(
      skipIfUnavailable(`the tests with ${name}, which need conda-forge.`),
    );
  }

  const env = {
    ...process.env,
    TMPDIR: folder,
    KUBECONFIG: path.join(folder, 'none'),
    TEST_CONTROL_PLANE: JSON.stringify(plane ?? null),
    TEST_ORACLES: JSON.stringify(toolFolders),
  };
  const vitest = path.join(root, 'node_modules', 'vitest', 'vitest.mjs');
  const runner = startProcess(process.execPath, [vitest, 'run', ...process.argv.slice(2)], {
    cwd: root,
    env,
    detached: true,
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  const [status] = await once(runner, 'exit');

  if (skipped.length > 0) console.error(['!'.repeat(80), ...skipped, HOW_TO_GET_BINARIES, '!'.repeat(80)].join('\n'));
  return status ?? 1;
});

/** Starts the control plane that most tests use. Its API server also accepts one self-signed client certificate. */
async function startMainControlPlane(binaries, folder) {
  const client = { certificate: path.join(folder, 'client.crt'), key: path.join(folder, 'client.key') };
  const opensslArgs = [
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
  execFileSync('openssl', [...opensslArgs, '-keyout', client.key, '-out', client.certificate], { stdio: 'ignore' });
  const flags = [`--client-ca-file=${client.certificate}`];
  return { ...(await startControlPlane({ binaries, folder: path.join(folder, 'plane'), flags })), client };
}

/**
 * Listens on a Unix socket, and sends each test that connects the addresses of two shared control planes that run the
 * default controllers. They are started at the first connection, so no time is spent on them if no test needs them.
 */
async function servePlanesWithControllers(binaries, folder) {
  const startNamedPlane = (name) => startControlPlaneWithControllers({ binaries, folder: path.join(folder, name) });
  let planesOrError;
  const server = createServer(async (connection) => {
    // The test may time out and close its connection before the control planes are ready.
    connection.on('error', () => {});
    planesOrError ??= Promise.all(['controllers-1', 'controllers-2'].map(startNamedPlane)).then(
      (planes) => ({ planes }),
      (error) => ({ error: error.message }),
    );
    connection.end(JSON.stringify(await planesOrError));
  });
  await once(server.listen(path.join(folder, 'socket')), 'listening');
  return server.address();
}
