import { expect, vi } from 'vitest';
import { clusterWithControllers } from '../../support/controller.js';
import { HANDOVER, test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';

test('what is said of ReplicaSets and rollbacks holds on the real controller', { timeout: 120_000 }, async ({
  local,
  skip,
  onTestFinished,
}) => {
  const cluster = await clusterWithControllers('deployment', { local, skip, onTestFinished });

  const byRevision = async () =>
    Object.fromEntries(
      (await cluster.get('rs')).items.map(({ metadata: { name, annotations } }) => [
        annotations['deployment.kubernetes.io/revision'],
        { name, owner: annotations.owner },
      ]),
    );
  const settlesAt = (owners, revision) =>
    vi.waitFor(async () => {
      const sets = await byRevision();
      expect(Object.values(sets).map(({ owner }) => owner)).toEqual(owners);
      expect((await cluster.annotations('deploy')).web['deployment.kubernetes.io/revision']).toBe(revision);
      return sets;
    }, 30_000);

  await cluster.create(workload('Deployment', 'web', { annotations: { owner: 'old' }, spec: { replicas: 0 } }));
  await settlesAt(['old'], '1');
  expect((await cluster.run(`deploy ${HANDOVER} --dry-run`)).stderr).not.toContain('Warning');
  await cluster.kubectl('set image deploy/web app=example.com/app:2');
  const sets = await settlesAt(['old', 'old'], '2');

  // The controller overwrites the current ReplicaSet, and leaves the old one.
  expect((await cluster.run(`rs ${sets[1].name} --match owner --set owner=kept`)).stderr).not.toContain('Warning');
  expect((await cluster.run(`rs ${sets[2].name} --match owner --set owner=lost`)).stderr).toContain('will not last');
  await settlesAt(['kept', 'old'], '2');

  // A rollback brings the old ReplicaSet's owner back.
  expect((await cluster.run(`deploy ${HANDOVER}`)).stderr).toContain('kubectl rollout undo restores');
  await settlesAt(['kept', 'new'], '2');
  await cluster.kubectl('rollout undo deploy/web');
  await settlesAt(['new', 'kept'], '3');
  expect(await cluster.owners('deploy')).toEqual({ web: 'kept' });

  // With both types edited, it does not.
  const both = await cluster.run('deploy,rs --match owner --set owner=final');
  expect([both.code, both.stderr]).toEqual([0, expect.not.stringContaining('Warning')]);
  await cluster.kubectl('rollout undo deploy/web');
  await settlesAt(['final', 'final'], '4');
  expect(await cluster.owners('deploy')).toEqual({ web: 'final' });
});
