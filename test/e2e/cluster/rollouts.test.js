import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { clusterWithControllers } from '../../support/controller.js';
import { HANDOVER, test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';
import { printedCommand } from '../../support/printed-commands.js';

/** The test cluster has no kubelet, so this marks each new pod as ready or crashing. Returns a function that stops it. */
function simulateKubelet({ api, namespace }, shouldBeReady) {
  const pods = `/api/v1/namespaces/${namespace}/pods`;
  const ready = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  const crashing = {
    phase: 'Running',
    containerStatuses: [{ name: 'app', state: { waiting: { reason: 'CrashLoopBackOff' } } }],
  };
  let isStopped = false;
  const loop = (async () => {
    for (; !isStopped; await sleep(100)) {
      const waiting = (await api('GET', pods)).items.filter((pod) => pod.status.phase !== 'Running');
      // Failures are ignored, because a pod may have been deleted since it was listed.
      await Promise.allSettled(
        waiting.map((pod) =>
          api('PATCH', `${pods}/${pod.metadata.name}/status`, { status: shouldBeReady(pod) ? ready : crashing }),
        ),
      );
    }
  })();
  return () => {
    isStopped = true;
    return loop;
  };
}

test('with the real controller, a failed rollout stops the batches, and the run can be undone', {
  timeout: 180_000,
}, async ({ local, skip, onTestFinished }) => {
  const cluster = await clusterWithControllers('deployment,replicaset', { local, skip, onTestFinished });
  onTestFinished(
    simulateKubelet(cluster, ({ metadata }) => !(metadata.labels.app === 'b' && metadata.annotations.owner === 'new')),
  );

  const spec = (name) => ({ replicas: 2, progressDeadlineSeconds: name === 'b' ? 6 : 600 });
  await cluster.create(
    ...[...'abc'].map((name) => workload('Deployment', name, { template: { owner: 'old' }, spec: spec(name) })),
  );
  await cluster.kubectl('wait deploy --all --for=condition=Available --timeout=60s');
  const rollout = (name) => cluster.kubectl(`rollout status deploy/${name} --watch=false`);

  const { code, results, stderr } = await cluster.records(`deploy --pod-template ${HANDOVER} --batch 1`);
  expect([code, results]).toEqual([1, { a: 'changed', b: 'changed', c: 'skipped' }]);
  expect(stderr).toMatch(/deployment.apps\/b .*: it exceeded its progress deadline; pod b-.*CrashLoopBackOff/);
  expect(await rollout('a')).toContain('successfully rolled out');
  await expect(rollout('b')).rejects.toThrow('progress deadline');

  const undo = await cluster.shell(printedCommand('undo', { stderr }));
  expect([undo.code, undo.stderr]).toEqual([0, expect.stringContaining('Batch 2 of 2')]);
  for (const name of 'ab') expect(await rollout(name)).toContain('successfully rolled out');
});
