import { expect, vi } from 'vitest';
import { clusterWithControllers } from '../../support/controller.js';
import { HANDOVER, test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';

test('the warnings about ReplicaSets and rollbacks agree with what the real controller does', {
  timeout: 120_000,
}, async ({ local, skip, onTestFinished }) => {
  const cluster = await clusterWithControllers('deployment', { local, skip, onTestFinished });

  const replicaSetsByRevision = async () =>
    Object.fromEntries(
      (await cluster.get('rs')).items.map(({ metadata: { name, annotations } }) => [
        annotations['deployment.kubernetes.io/revision'],
        { name, owner: annotations.owner },
      ]),
    );
  const waitForOwners = (owners, revision) =>
    vi.waitFor(async () => {
      const sets = await replicaSetsByRevision();
      expect(Object.values(sets).map(({ owner }) => owner)).toEqual(owners);
      expect((await cluster.annotations('deploy')).web['deployment.kubernetes.io/revision']).toBe(revision);
      return sets;
    }, 30_000);

  await cluster.create(workload('Deployment', 'web', { annotations: { owner: 'old' }, spec: { replicas: 0 } }));
  await waitForOwners(['old'], '1');
  expect((await cluster.run(`deploy ${HANDOVER} --dry-run`)).stderr).not.toContain('Warning');
  await cluster.kubectl('set image deploy/web app=example.com/app:2');
  const sets = await waitForOwners(['old', 'old'], '2');

  // The controller reverts an edit of the current ReplicaSet, but not an edit of the old one.
  expect((await cluster.run(`rs ${sets[1].name} --match owner --set owner=kept`)).stderr).not.toContain('Warning');
  expect((await cluster.run(`rs ${sets[2].name} --match owner --set owner=lost`)).stderr).toContain(
    '[key-copied-from-owner]',
  );
  await waitForOwners(['kept', 'old'], '2');

  // A rollback copies the "owner" annotation of the old ReplicaSet to the Deployment.
  expect((await cluster.run(`deploy ${HANDOVER}`)).stderr).toContain('[rollback-reverts-edit]');
  await waitForOwners(['kept', 'new'], '2');
  await cluster.kubectl('rollout undo deploy/web');
  await waitForOwners(['new', 'kept'], '3');
  expect(await cluster.owners('deploy')).toEqual({ web: 'kept' });

  // If the Deployment and its ReplicaSets are all edited, a rollback keeps the new value.
  const both = await cluster.run('deploy,rs --match owner --set owner=final');
  expect([both.code, both.stderr]).toEqual([0, expect.not.stringContaining('Warning')]);
  await cluster.kubectl('rollout undo deploy/web');
  await waitForOwners(['final', 'final'], '4');
  expect(await cluster.owners('deploy')).toEqual({ web: 'final' });
});
