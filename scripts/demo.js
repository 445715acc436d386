import { BinariesUnavailableError, findBinaries, HOW_TO_GET_BINARIES } from './lib/binaries.js';
import { CHANGE_OWNER_FLAGS, copyExamples, startExampleCluster } from './lib/example-cluster.js';
import { runCommand, runScript } from './lib/lifetime.js';
import { installAndBuild } from './lib/setup.js';
import { createWorkspace } from './lib/workspace.js';

const RULES_FILE_COMMENT =
  'One rules file can hold a whole migration. Preview examples/haproxy.yaml, which moves from ingress-nginx to HAProxy.';

await runScript(async () => {
  await installAndBuild();
  try {
    await runClusterDemo(await findBinaries());
  } catch (error) {
    if (!(error instanceof BinariesUnavailableError)) throw error;
    console.log(
      `There is no control plane for the demo, because its programs are not available (${error.message}).\n${HOW_TO_GET_BINARIES}`,
    );
    await runManifestDemo();
  }
});

async function runClusterDemo(binaries) {
  console.log('Starting etcd and kube-apiserver on loopback, with the objects in examples/deploy.');
  await runDemoCommands(await startExampleCluster(binaries), [
    ['List the objects that have an "owner" annotation.', 'kubectl annotate-where svc --match owner'],
    ['Preview a change of owner.', `kubectl annotate-where svc ${CHANGE_OWNER_FLAGS} --dry-run`],
    ['Make the change.', `kubectl annotate-where svc ${CHANGE_OWNER_FLAGS}`],
    [
      'Check the result with kubectl.',
      'kubectl get svc -o custom-columns=NAME:.metadata.name,OWNER:.metadata.annotations.owner',
    ],
    ['Undo the change.', 'kubectl annotate-where --undo last'],
    [RULES_FILE_COMMENT, 'kubectl annotate-where --rules haproxy.yaml --dry-run'],
  ]);
}

async function runManifestDemo() {
  console.log(
    'The demo will edit a copy of the manifests in examples/deploy instead, and run the plugin without kubectl.',
  );
  const folder = copyExamples();
  await runDemoCommands({ folder, env: createWorkspace(folder) }, [
    ['List the objects that have an "owner" annotation.', 'kubectl-annotate_where -f deploy --local --match owner'],
    ['Preview a change of owner.', `kubectl-annotate_where -f deploy --in-place ${CHANGE_OWNER_FLAGS} --dry-run`],
    ['Make the change.', `kubectl-annotate_where -f deploy --in-place ${CHANGE_OWNER_FLAGS}`],
    ['The comments and quotes in the file are unchanged.', 'grep -n owner: deploy/services.yaml'],
    [RULES_FILE_COMMENT, 'kubectl-annotate_where -f deploy --in-place --rules haproxy.yaml --dry-run'],
  ]);
}

async function runDemoCommands({ env, folder }, commands) {
  const { TERM, NO_COLOR } = process.env;
  for (const [comment, command] of commands) {
    console.log(`\n# ${comment}\n$ ${command}`);
    const [program, ...args] = command.split(' ');
    await runCommand(program, args, { cwd: folder, env: { ...env, TERM, NO_COLOR } });
  }
}
