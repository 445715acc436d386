import { expect, vi } from 'vitest';
import { HANDOVER, many, test, uniqueName } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';
import { printedCommand } from '../../support/printed-commands.js';

const annotations = { owner: 'old' };
const readyStatus = (observedGeneration) => ({ conditions: [{ type: 'Ready', status: 'True', observedGeneration }] });

/** Defines a kind with a status subresource, and creates an object of it for each name in `statuses`. */
async function createCustomObjects(
  cluster,
  statuses,
  { group = `${uniqueName()}.example.com`, kind = 'Widget', spec } = {},
) {
  const plural = `${kind.toLowerCase()}s`;
  const type = `${plural}.${group}`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }];
  await cluster.api('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: type },
    spec: { group, scope: 'Namespaced', names: { plural, kind }, versions },
  });
  await vi.waitFor(() => cluster.kubectl(`get ${type}`), 20_000);
  const collection = `/apis/${group}/v1/namespaces/${cluster.namespace}/${plural}`;
  const setStatus = (name, status) => cluster.api('PATCH', `${collection}/${name}/status`, { status });
  for (const [name, status] of Object.entries(statuses)) {
    const metadata = { name, annotations };
    await cluster.api('POST', collection, { apiVersion: `${group}/v1`, kind, metadata, spec: { size: 's', ...spec } });
    await setStatus(name, status);
  }
  return { type, setStatus };
}

async function createPod(cluster, name, labels, status) {
  const pods = `/api/v1/namespaces/${cluster.namespace}/pods`;
  const { spec } = workload('Deployment', name).spec.template;
  await cluster.exec('kubectl create serviceaccount default');
  await cluster.api('POST', pods, { metadata: { name, labels, annotations }, spec });
  await cluster.api('PATCH', `${pods}/${name}/status`, { status });
}

const waitForStderr = (output, text) => vi.waitUntil(() => output.stderr.includes(text), 30_000);

test('a Degraded Argo Rollout stops the run without waiting for the timeout', async ({ cluster }) => {
  const degraded = { phase: 'Degraded', message: 'RolloutAborted', observedGeneration: '1' };
  const { type } = await createCustomObjects(
    cluster,
    { a: degraded, b: degraded },
    { group: 'argoproj.io', kind: 'Rollout' },
  );
  const { code, results, stderr } = await cluster.records(`${type} ${HANDOVER} --batch 1`);
  expect([code, results]).toEqual([1, { a: 'changed', b: 'skipped' }]);
  expect(stderr).toMatch(/not healthy after the change \[batch-unhealthy\]\n.*\/a .*Degraded: RolloutAborted/);
});

test('a NotReady condition stops the run, and control characters in its message are escaped', async ({ cluster }) => {
  const notReady = { conditions: [{ type: 'NotReady', status: 'True', message: 'no \x1b[2Jbrokers' }] };
  const { type } = await createCustomObjects(cluster, { a: notReady, b: readyStatus(1) });
  const { code, results, stderr } = await cluster.records(`${type} ${HANDOVER} --batch 1 --timeout 1s`);
  expect([code, results]).toEqual([1, { a: 'changed', b: 'skipped' }]);
  expect(stderr).toMatch(/after 1s, NotReady is True: no .*brokers/);
  expect(stderr).not.toContain('\x1b');
});

test('a Pod that cannot be scheduled stops the run', async ({ cluster }) => {
  const conditions = [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }];
  for (const name of 'ab') await createPod(cluster, name, {}, { conditions });
  const { code, results, records } = await cluster.records(`pods ${HANDOVER} --batch 1 --timeout 1s`);
  expect([code, results]).toEqual([1, { a: 'changed', b: 'skipped' }]);
  expect(records[0].reason).toContain('Unschedulable');
});

test('the run does not wait for a suspended object to become healthy', async ({ cluster }) => {
  const { type } = await createCustomObjects(cluster, { a: readyStatus(1) }, { spec: { suspend: true } });
  const { code, stderr } = await cluster.run(`${type} --all --overwrite --set-field .spec.size=l --batch 1`);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/\[health-not-checked\]\n.*it is suspended/)]);
});

test('if the health of an object cannot be known, there is a warning and no message about waiting for it', async ({
  cluster,
}) => {
  await cluster.seed(many(1));
  const { type } = await createCustomObjects(cluster, { a: readyStatus(1) });
  for (const mode of ['--dry-run', '']) {
    const { code, stderr } = await cluster.run(`cm,${type} ${HANDOVER} --batch 1 ${mode}`);
    expect([code, stderr]).toEqual([0, expect.stringMatching(/cannot know the health of 2 objects.*--wait-for/s)]);
    expect(stderr).toMatch(/configmap\/item-000 .*does not report health/);
    expect(stderr).toMatch(/\/a .*does not raise the generation/);
    expect(stderr).not.toMatch(/waiting|: healthy/);
  }
});

test('an edit of the spec waits until the controller has seen it', async ({ cluster }) => {
  const { type, setStatus } = await createCustomObjects(cluster, { a: readyStatus(1) });
  const { output, done } = cluster.launch(`${type} --all --overwrite --set-field .spec.size=l --batch 1`);
  await waitForStderr(output, 'Batch 1 of 1: waiting for');
  await setStatus('a', readyStatus(2));
  expect(await done).toMatchObject({ code: 0, stderr: expect.not.stringContaining('[health-unknown]') });
});

test('--wait-for replaces the built-in health checks, and the next batch starts only when its filter is true', async ({
  cluster,
}) => {
  const stalled = { conditions: [{ type: 'Stalled', status: 'True' }] };
  const { type, setStatus } = await createCustomObjects(cluster, { a: stalled, b: stalled });
  const filter = '@.status.lastHandled==@.metadata.annotations.sync-now';
  const { output, done } = cluster.launch(`${type} --all --set sync-now=t1 --batch 1 --wait-for ${filter}`);
  await waitForStderr(output, 'Batch 1 of 2: waiting for');
  expect(await cluster.kubectl(`get ${type} b -o yaml`)).not.toContain('sync-now');
  await setStatus('a', { lastHandled: 't1' });
  await waitForStderr(output, 'Batch 2 of 2: waiting for');
  await setStatus('b', { lastHandled: 't1' });
  expect(await done).toMatchObject({ code: 0, stderr: expect.not.stringMatching(/unhealthy|health-unknown/) });
});

test('a --wait-for timeout prints the filter but no Secret data, and the command that finishes the run uses the same filter', async ({
  cluster,
}) => {
  const data = { password: btoa('hunter2') };
  await cluster.create(
    ...[...'ab'].map((name) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name, annotations }, data })),
  );
  const run = await cluster.records(`secrets ${HANDOVER} --batch 1 --timeout 1s --wait-for @.data.rotated`);
  expect([run.code, run.results]).toEqual([1, { a: 'changed', b: 'skipped' }]);
  expect(run.stderr).toContain('after 1s, --wait-for @.data.rotated is not true');
  expect(run.stdout + run.stderr).not.toContain(data.password);

  const finishCommand = printedCommand('finish', run);
  expect(await cluster.shell(finishCommand)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('earlier step'),
  });
  for (const name of 'ab') {
    await cluster.api('PATCH', `/api/v1/namespaces/${cluster.namespace}/secrets/${name}`, {
      data: { rotated: 'eQ==' },
    });
  }
  expect((await cluster.shell(finishCommand)).code).toBe(0);
});

test('the failure of an unhealthy Deployment says why its pod is failing, if the user may list pods', async ({
  cluster,
}) => {
  await cluster.create(workload('Deployment', 'a', { annotations }));
  const waiting = (reason) => ({ containerStatuses: [{ name: 'app', state: { waiting: { reason } } }] });
  await createPod(cluster, 'a-1', { app: 'a' }, waiting('ImagePullBackOff'));
  await createPod(cluster, 'other', { app: 'other' }, waiting('CrashLoopBackOff'));
  const allowed = await cluster.records(`deploy ${HANDOVER} --batch 1 --timeout 1s`);
  expect(allowed.records[0].reason).toMatch(/; pod a-1: container app is waiting: ImagePullBackOff$/);

  const proxy = await cluster.proxy((request) => request.name === 'pods' && request.refuse(403));
  const refused = await cluster.records('deploy --all --set team=x --batch 1 --timeout 1s');
  expect([refused.code, proxy.faults().length]).toEqual([1, 1]);
  expect(refused.records[0].reason).toMatch(/has not seen the latest change$/);
  expect(refused.stderr).not.toContain('injected');
});
