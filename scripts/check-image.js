// Builds the Dockerfile with buildah, and runs the example CronJob's container against a real API server on loopback.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { buildahIn, createLocalImages } from './image/buildah.js';
import { createPod } from './image/pod.js';
import { findBinaries } from './lib/binaries.js';
import { startControlPlane } from './lib/control-plane.js';
import { createTemporaryFolder, runScript } from './lib/lifetime.js';
import { findOnPath, platformOf, root } from './lib/paths.js';
import { createWorkspace } from './lib/workspace.js';

const IMAGE = 'localhost/kubectl-annotate-where';
const NAMESPACE = 'annotate-where';
const { version } = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));

await runScript(async () => {
  const { values } = parseArgs({ options: { pull: { type: 'boolean' } } });
  if (!findOnPath('buildah')) throw new Error('buildah is not on PATH; install it from your Linux distribution');
  if (process.getuid() !== 0) throw new Error('this check mounts file systems, so run it as root');
  const archive = `release/kubectl-annotate-where-v${version}-${platformOf(process)}.tar.gz`;
  if (!existsSync(path.join(root, archive))) throw new Error(`${archive} is missing; run "npm run package" first`);

  const folder = createTemporaryFolder();
  const binaries = await findBinaries();
  const buildah = buildahIn(folder);
  buildImage(buildah, values.pull ? undefined : createLocalImages(buildah, path.join(binaries, 'kubectl')));

  const plane = await startControlPlane({ binaries, folder: path.join(folder, 'plane') });
  const env = createWorkspace(path.join(folder, 'workspace'), plane);
  const kubectl = (words) =>
    execFileSync('kubectl', words.split(' '), { env, cwd: path.join(root, 'examples'), encoding: 'utf8' });
  kubectl('apply -f owners-cronjob.yaml');
  kubectl(`create configmap owners -n ${NAMESPACE} --from-file owners.yaml --from-file teams.txt`);
  const getOwners = (type) => JSON.parse(kubectl(`get ${type} owners -n ${NAMESPACE} -o json`));
  const { serviceAccountName, containers } = getOwners('cronjob').spec.jobTemplate.spec.template.spec;

  const runInPod = createPod({
    buildah,
    image: IMAGE,
    folder,
    server: plane.server,
    serviceAccount: {
      token: kubectl(`create token ${serviceAccountName} -n ${NAMESPACE}`).trim(),
      namespace: NAMESPACE,
      'ca.crt': readFileSync(plane.ca),
    },
    volumes: {
      '/rules': getOwners('configmap').data,
      '/repository': {
        'kustomization.yaml': 'resources: [service.yaml]\n',
        'service.yaml': 'apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n  annotations:\n    owner: nobody\n',
      },
    },
  });
  const { Entrypoint } = JSON.parse(buildah.run('inspect', '--type=image', IMAGE)).OCIv1.config;
  checkContainer({ runInPod, entrypoint: Entrypoint, jobArgs: containers[0].args, kubectl });
});

/** Without `localImages`, the Dockerfile's default images are pulled. */
function buildImage(buildah, localImages) {
  const buildArguments = Object.entries({ VERSION: version, ...localImages });
  buildah.run(
    'build',
    '--isolation=chroot',
    `--platform=${platformOf(process).replace('-', '/')}`,
    `--tag=${IMAGE}`,
    ...(localImages ? ['--pull-never'] : []),
    ...buildArguments.map(([name, value]) => `--build-arg=${name}=${value}`),
    root,
  );
  console.log(`ok: the image builds (${buildah.run('images', '--format={{.Size}}', IMAGE)})`);
}

function checkContainer({ runInPod, entrypoint, jobArgs, kubectl }) {
  function check(title, command, expectedStatus, expectedOutput) {
    const { status, stdout, stderr } = runInPod(command);
    const output = stdout + stderr;
    const isAsExpected = status === expectedStatus && output.includes(expectedOutput);
    assert(
      isAsExpected,
      `${title}: expected exit ${expectedStatus} and "${expectedOutput}", got ${status}:\n${output}`,
    );
    console.log(`ok: ${title}`);
  }
  const plugin = (words) => [...entrypoint, ...words.split(' ')];
  const job = [...entrypoint, ...jobArgs];
  const owner = () => kubectl('get service web -o jsonpath={.metadata.annotations.owner}');

  check('the plugin starts', plugin('--version'), 0, version);
  check('the user is not root', ['node', '-p', '"uid " + process.getuid()'], 0, 'uid 65532');
  check('the root file system is read-only', ['node', '-e', 'fs.writeFileSync("/var/tmp/a", "")'], 1, 'EROFS');
  const findNobody = '-k /repository --local --match owner=nobody --check -o github';
  check('a check of a build marks the line', plugin(findNobody), 3, 'service.yaml,line=6');

  kubectl('annotate namespace default owner=platform');
  kubectl('create service clusterip web --tcp=80');
  check('the job with --check finds a Service with no owner', [...job, '--check'], 3, 'web');
  check('the job repairs it', job, 0, 'web annotated');
  assert.equal(owner(), 'platform');
  check('the job with --check then passes', [...job, '--check'], 0, '');

  // The job's /tmp is gone, and this machine has another name for the cluster, so only the cluster knows the run.
  const history = `annotate-where --history-namespace ${NAMESPACE}`;
  const run = JSON.parse(kubectl(`${history} --history -o jsonl`));
  assert.equal(run.user, `system:serviceaccount:${NAMESPACE}:owners`);
  kubectl(`${history} --undo ${run.id}`);
  assert.equal(owner(), '');
  console.log("ok: the job's run is listed and undone from outside the container");
}
