import { mkdirSync, readdirSync } from 'node:fs';
import { expect, vi } from 'vitest';
import { copyCheckout } from '../../support/checkout.js';
import { plane, test } from '../../support/fixtures.js';

const MIGRATION = /--rules haproxy\.yaml --dry-run\n.*→ haproxy\.org\/timeout-server: 120 → 120s/s;

/** Starts a script of the project, with a temporary folder that shows what it leaves behind. */
function startScript(sandbox, args, env) {
  const cwd = copyCheckout(sandbox);
  const TMPDIR = sandbox.path('tmp');
  mkdirSync(TMPDIR);
  const started = sandbox.start(['node', ...args.split(' ')], {
    cwd,
    env: { TMPDIR, KUBEBUILDER_ASSETS: plane?.binaries, ...env },
  });
  const leftovers = async () => [
    ...readdirSync(TMPDIR),
    ...(await sandbox.exec('ps -A -ww -o args')).stdout.split('\n').filter((line) => line.includes(TMPDIR)),
  ];
  return { ...started, leftovers };
}

test('the demo queries, previews, edits and undoes, and cleans up', async ({ cluster }) => {
  const { done, leftovers } = startScript(cluster, 'scripts/demo.js');
  const { code, stdout } = await done;
  expect([code, await leftovers()]).toEqual([0, []]);
  expect(stdout).toMatch(
    /\+ owner: new-team.*\napi +new-team\n.*\$ kubectl annotate-where --undo last\nservice\/api annotated/s,
  );
  expect(stdout).toMatch(MIGRATION);
});

test('the demo cleans up after Ctrl-C', async ({ cluster }) => {
  const { child, output, done, leftovers } = startScript(cluster, 'scripts/demo.js');
  await vi.waitUntil(() => output.stdout.includes('$ kubectl'), 100_000);
  child.kill('SIGINT');
  expect([(await done).code, await leftovers()]).toEqual([130, []]);
});

test('with no control plane the demo says so, and edits the example manifests', async ({ local }) => {
  const { code, stdout } = await startScript(local, 'scripts/demo.js', { KUBEBUILDER_ASSETS: local.folder }).done;
  expect([code, stdout]).toEqual([0, expect.stringMatching(/no control plane.*owner: new-team # paged/s)]);
  expect(stdout).toMatch(MIGRATION);
});

test.for([
  ['', 0, /SKIPPED.*micromamba/s],
  ['true', 1, /CI needs a control plane/],
])('with no control plane and CI=%j, npm test exits %i', async ([CI, exitCode, message], { local }) => {
  const { code, stderr } = await startScript(local, 'scripts/test.js test/e2e/cluster/races test/select/match', {
    CI,
    KUBEBUILDER_ASSETS: local.folder,
  }).done;
  expect([code, stderr]).toEqual([exitCode, expect.stringMatching(message)]);
});
