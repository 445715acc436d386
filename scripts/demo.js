import { findBinaries, HOW_TO_GET_BINARIES, NoControlPlane } from './lib/binaries.js';
import { run, script } from './lib/lifetime.js';
import { installAndBuild } from './lib/setup.js';
import { copyExamples, HANDOVER, openShop } from './lib/shop.js';
import { createWorkspace } from './lib/workspace.js';

const MIGRATION = 'A whole migration is one file: preview examples/haproxy.yaml, which leaves ingress-nginx.';

await script(async () => {
  await installAndBuild();
  try {
    await onCluster(await findBinaries());
  } catch (error) {
    if (!(error instanceof NoControlPlane)) throw error;
    console.log(`There is no control plane to be had (${error.message}).\n${HOW_TO_GET_BINARIES}`);
    await onManifests();
  }
});

async function onCluster(binaries) {
  console.log('Starting etcd and kube-apiserver on loopback, with the objects in examples/deploy.');
  await show(await openShop(binaries), [
    ['Who owns what?', 'kubectl annotate-where svc --match owner'],
    ['Preview a handover.', `kubectl annotate-where svc ${HANDOVER} --dry-run`],
    ['Do it.', `kubectl annotate-where svc ${HANDOVER}`],
    ['kubectl agrees.', 'kubectl get svc -o custom-columns=NAME:.metadata.name,OWNER:.metadata.annotations.owner'],
    ['Take it back.', 'kubectl annotate-where --undo last'],
    [MIGRATION, 'kubectl annotate-where --rules haproxy.yaml --dry-run'],
  ]);
}

async function onManifests() {
  console.log('Here is the same demo on a copy of examples/deploy, with the plugin run by its own name.');
  const folder = copyExamples();
  await show({ folder, env: createWorkspace(folder) }, [
    ['Who owns what?', 'kubectl-annotate_where -f deploy --local --match owner'],
    ['Preview a handover.', `kubectl-annotate_where -f deploy --in-place ${HANDOVER} --dry-run`],
    ['Do it.', `kubectl-annotate_where -f deploy --in-place ${HANDOVER}`],
    ['Comments and quotes are as they were.', 'grep -n owner: deploy/services.yaml'],
    [MIGRATION, 'kubectl-annotate_where -f deploy --in-place --rules haproxy.yaml --dry-run'],
  ]);
}

async function show({ env, folder }, steps) {
  const { TERM, NO_COLOR } = process.env;
  for (const [comment, command] of steps) {
    console.log(`\n# ${comment}\n$ ${command}`);
    const [program, ...args] = command.split(' ');
    await run(program, args, { cwd: folder, env: { ...env, TERM, NO_COLOR } });
  }
}
