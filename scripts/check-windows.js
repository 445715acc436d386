// Builds the archive for Windows, and runs its executable under Wine against a real API server on loopback.
import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { apiOf } from './lib/api.js';
import { findBinaries, findCondaPackage } from './lib/binaries.js';
import { startControlPlane } from './lib/control-plane.js';
import { createTemporaryFolder, runScript } from './lib/lifetime.js';
import { root } from './lib/paths.js';
import { installAndBuild } from './lib/setup.js';
import { windowsPath, windowsRunner } from './lib/wine.js';
import { kubeconfigFor } from './lib/workspace.js';

const NODE_VERSION = '22.22.2';
const AWKWARD_VALUE = 'say "a & b", 100% of %OS% for $me @home ^ é\\';
const MANIFEST =
  'apiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\r\n  name: a\r\n  annotations:\r\n    owner: old # kept\r\n';

await runScript(async () => {
  const { values } = parseArgs({ options: { node: { type: 'string' }, archive: { type: 'string' } } });
  const node = values.node ? path.resolve(values.node) : await installWindowsNode();
  const { version } = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
  const runOnWindows = windowsRunner(node);
  const archive = values.archive ?? (await buildArchive(node, version, runOnWindows));

  const folder = createTemporaryFolder();
  const inFolder = (name) => path.join(folder, name);
  const write = (name, content) => {
    mkdirSync(path.dirname(inFolder(name)), { recursive: true });
    writeFileSync(inFolder(name), content);
  };
  const read = (name) => readFileSync(inFolder(name), 'utf8');
  const { unzipSync } = await import('fflate');
  for (const [name, content] of Object.entries(unzipSync(readFileSync(archive)))) {
    if (!name.endsWith('/')) write(`my krew/store/${name}`, content);
  }
  const executable = inFolder('my krew/store/kubectl-annotate_where.exe');
  mkdirSync(inFolder('my krew/bin'));
  symlinkSync(executable, inFolder('my krew/bin/kubectl-annotate_where.exe'));

  const plane = await startControlPlane({ binaries: await findBinaries(), folder: inFolder('plane') });
  const api = apiOf(plane);
  const configMaps = '/api/v1/namespaces/default/configmaps';
  await api('POST', configMaps, { metadata: { name: 'a', annotations: { owner: 'old' } } });
  const owner = async () => (await api('GET', `${configMaps}/a`)).metadata.annotations.owner;
  const writeKubeconfig = (name, user) =>
    write(name, JSON.stringify(kubeconfigFor({ ...plane, ca: windowsPath(plane.ca) }, { user })));
  writeKubeconfig('kubeconfig');
  write('my repo/base/a.yaml', MANIFEST);

  const options = (env) => ({
    cwd: windowsPath(inFolder('my repo')),
    env: {
      KUBECONFIG: windowsPath(inFolder('kubeconfig')),
      XDG_STATE_HOME: windowsPath(inFolder('my state, @home')),
      KUBECACHEDIR: windowsPath(inFolder('my cache')),
      PATH: `${windowsPath(inFolder('my tools'))};C:\\windows\\system32`,
      ...env,
    },
  });
  const expectStatus = (result, status) => {
    assert.equal(result.status, status, `exit code ${result.status}\n${result.stdout}${result.stderr}`);
    return result;
  };
  const run = (args, status = 0, env = {}) =>
    expectStatus(runOnWindows(windowsPath(executable), args, options(env)), status);
  const runPrinted = (label, { stderr }, env) => {
    const [, words] = new RegExp(`^${label}(?: \\(cmd.exe\\))?: kubectl annotate-where (.*)`, 'm').exec(stderr) ?? [];
    assert.ok(words, stderr);
    console.log(`  kubectl annotate-where ${words}`);
    // conda-forge has no kubectl for Windows, so the executable takes the place of `kubectl annotate-where`.
    const command = `"${windowsPath(executable)}" ${words}`;
    return expectStatus(runOnWindows(command, [], { ...options(env), shell: true }), 0);
  };
  const handover = ['--match', 'owner=old', '--set', 'owner=new'];

  const checks = {
    'arguments and exit codes pass through'() {
      assert.equal(run(['--version']).stdout, `${version}\n`);
      run(['--no-such-flag'], 2);
      run(['cm', ...handover, '--max-matches', '0'], 3);
    },
    'a query'() {
      assert.equal(run(['cm', '--match', 'owner=old', '-o', 'name']).stdout, 'configmap/a\n');
    },
    async 'an edit, and its printed undo in cmd'() {
      const edit = run(['cm', '--match', 'owner=old', '--set', `owner=${AWKWARD_VALUE}`]);
      assert.equal(await owner(), AWKWARD_VALUE);
      runPrinted('To undo', edit);
      assert.equal(await owner(), 'old');
    },
    async 'a plan, and printed commands with awkward values and a token in cmd'() {
      const flags = ['--field-manager', AWKWARD_VALUE, '--token', plane.tokens.engineer];
      const env = { TOKEN: plane.tokens.engineer };
      const plan = run(['cm', ...handover, '--save-plan', 'my $plan, %OS%.jsonl', ...flags]);
      const applied = runPrinted('To apply it', plan, env);
      const { metadata } = await api('GET', `${configMaps}/a`);
      assert.equal(metadata.annotations.owner, 'new');
      assert.ok(
        metadata.managedFields.some(({ manager }) => manager === AWKWARD_VALUE),
        JSON.stringify(metadata),
      );
      runPrinted('To undo', applied, env);
      assert.equal(await owner(), 'old');
      assert.match(run(['--history']).stdout, /--apply-plan/);
    },
    async 'a run with its history in the cluster, finished and undone by printed commands'() {
      await api('POST', configMaps, { metadata: { name: 'b', annotations: { step: '1' } } });
      await api('POST', configMaps, { metadata: { name: 'c', annotations: { step: '1' } } });
      const atStep = (step) => run(['cm', '--match', `step=${step}`, '-o', 'name']).stdout;
      const first = run([
        'cm',
        '--match',
        'step=1',
        '--set',
        'step=2',
        '--limit',
        '1',
        '--history-namespace',
        'default',
      ]);
      assert.equal(atStep(2), 'configmap/b\n');
      const second = runPrinted('To finish', first);
      assert.equal(atStep(2), 'configmap/b\nconfigmap/c\n');
      runPrinted('To undo', second);
      assert.equal(atStep(1), 'configmap/b\nconfigmap/c\n');
    },
    'a credential plugin that is a .cmd file'() {
      const status = { token: plane.tokens.engineer };
      const apiVersion = 'client.authentication.k8s.io/v1';
      write('my tools/a token.json', JSON.stringify({ apiVersion, kind: 'ExecCredential', status }));
      write('my tools/login', '#!/bin/sh\n');
      write('my tools/login.cmd', '@type %1\r\n');
      const args = [windowsPath(inFolder('my tools/a token.json'))];
      writeKubeconfig('with-plugin', { exec: { apiVersion, command: 'login', args, interactiveMode: 'Never' } });
      const query = ['cm', '--match', 'owner', '-o', 'name', '--kubeconfig', windowsPath(inFolder('with-plugin'))];
      assert.equal(run(query).stdout, 'configmap/a\n');
    },
    '--in-place'() {
      run(['-f', '.\\base', ...handover, '--in-place']);
      assert.equal(read('my repo/base/a.yaml'), MANIFEST.replace('old', 'new'));
    },
    '--build with --in-place, by a relative and by an absolute path'() {
      for (const file of ['base\\a.yaml', `"${windowsPath(inFolder('my repo/base/a.yaml'))}"`]) {
        write('my repo/base/a.yaml', MANIFEST);
        run(['--build', `type ${file}`, ...handover, '--in-place']);
        assert.equal(read('my repo/base/a.yaml'), MANIFEST.replace('old', 'new'));
      }
      assert.match(run(['--build', 'exit 7', '--match', 'owner'], 1).stderr, /exit code 7/);
    },
    '-k with --in-place, with a batch file in place of kubectl'() {
      write('my tools/kubectl.cmd', '@type "%~2\\a.yaml"\r\n');
      write('my repo/base/kustomization.yaml', 'resources:\r\n- a.yaml\r\n');
      write('my repo/base/a.yaml', MANIFEST);
      run(['-k', 'base', ...handover, '--in-place']);
      assert.equal(read('my repo/base/a.yaml'), MANIFEST.replace('old', 'new'));
    },
    'a start through a symlink, as krew makes one'() {
      const link = windowsPath(inFolder('my krew/bin/kubectl-annotate_where.exe'));
      assert.equal(expectStatus(runOnWindows(link, ['--version'], options()), 0).stdout, `${version}\n`);
    },
  };
  let exitCode = 0;
  for (const [name, check] of Object.entries(checks)) {
    try {
      await check();
      console.log(`ok: ${name}`);
    } catch (error) {
      console.log(`FAILED: ${name}: ${error.message}`);
      exitCode = 1;
    }
  }
  return exitCode;
});

async function buildArchive(node, version, runOnWindows) {
  await installAndBuild();
  const { writeWindowsArchive } = await import('./package/windows-archive.js');
  const folder = path.join(root, 'release');
  mkdirSync(folder, { recursive: true });
  return writeWindowsArchive(node, version, folder, runOnWindows);
}

/** Returns the path of conda-forge's node.exe, with its licence beside it as in an official release. */
async function installWindowsNode() {
  const prefix = path.dirname(
    await findCondaPackage('nodejs', NODE_VERSION, { ...process.env, CONDA_SUBDIR: 'win-64' }),
  );
  if (!readdirSync(prefix).includes('LICENSE')) {
    const record = readdirSync(path.join(prefix, 'conda-meta')).find((name) => name.startsWith('nodejs-'));
    const { extracted_package_dir } = JSON.parse(readFileSync(path.join(prefix, 'conda-meta', record), 'utf8'));
    copyFileSync(path.join(extracted_package_dir, 'info/licenses/LICENSE'), path.join(prefix, 'LICENSE'));
  }
  return path.join(prefix, 'node.exe');
}
