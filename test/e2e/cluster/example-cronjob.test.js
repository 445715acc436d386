import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { startControlPlane } from '../../../scripts/lib/control-plane.js';
import { root } from '../../../scripts/lib/paths.js';
import { kubeconfigFor } from '../../../scripts/lib/workspace.js';
import { openCluster, plane, test } from '../../support/fixtures.js';
import { service, workload } from '../../support/objects.js';

const NAMESPACE = 'annotate-where';

/** Follows the instructions at the top of the example, on a server of its own, because the job edits every namespace. */
async function installCronJob(sandbox) {
  const ownPlane = await startControlPlane({ binaries: plane.binaries, folder: sandbox.path('plane') });
  sandbox.onClose(ownPlane.stop);
  const cluster = await openCluster(ownPlane);
  sandbox.onClose(cluster.close);
  cpSync(path.join(root, 'examples'), cluster.folder, { recursive: true });
  const commands = readFileSync(cluster.path('owners-cronjob.yaml'), 'utf8').match(
    /(?<=^# {3})kubectl (apply|create) .*/gm,
  );
  // The server warns if the pod breaks the namespace's Pod Security level.
  expect(await cluster.shell(commands.join(' && '))).toMatchObject({ code: 0, stderr: '' });

  const pod = (await cluster.get(`cronjob owners -n ${NAMESPACE}`)).spec.jobTemplate.spec.template.spec;
  const [container] = pod.containers;
  const { name: volumeName, configMap } = pod.volumes.find((volume) => volume.configMap);
  const { mountPath } = container.volumeMounts.find(({ name }) => name === volumeName);
  const { data } = await cluster.get(`configmap ${configMap.name} -n ${NAMESPACE}`);
  for (const [name, content] of Object.entries(data)) cluster.write(`pod${mountPath}/${name}`, content);

  const token = (await cluster.kubectl(`create token ${pod.serviceAccountName} -n ${NAMESPACE}`)).trim();
  const env = {
    KUBECONFIG: cluster.write('pod/kubeconfig', kubeconfigFor(ownPlane, { name: 'pod', user: { token } })),
    XDG_STATE_HOME: cluster.path('pod/state'),
  };
  const args = container.args.map((arg) => arg.replace(mountPath, cluster.path(`pod${mountPath}`)));
  return { cluster, env, runJob: (...extraArgs) => cluster.run([...args, ...extraArgs], { env }) };
}

test('the example CronJob repairs owners as its service account, and a teammate can undo that', async ({
  cluster: sandbox,
}) => {
  const { cluster, env, runJob } = await installCronJob(sandbox);
  await cluster.kubectl(`annotate namespace default ${cluster.namespace} owner=platform`);
  await cluster.create(
    service('kept', { owner: 'payments' }),
    service('outdated', { owner: 'team-one' }),
    workload('Deployment', 'unowned'),
  );

  expect(await runJob('--check')).toMatchObject({ code: 3 });
  const repair = await runJob();
  expect(repair.code, repair.stderr).toBe(0);
  expect(repair.stderr).not.toMatch(/forbidden|warning/i);
  expect(await cluster.owners('svc,deploy')).toEqual({ kept: 'payments', outdated: 'platform', unowned: 'platform' });
  expect(await runJob('--check')).toMatchObject({ code: 0 });

  // A teammate has neither the job's state folder nor its context.
  const { records: runs } = await cluster.records(`--history --history-namespace ${NAMESPACE}`);
  expect(runs).toMatchObject([{ user: `system:serviceaccount:${NAMESPACE}:owners` }]);
  const undo = await cluster.run(`--undo ${runs[0].id} --history-namespace ${NAMESPACE}`);
  expect(undo.code, undo.stderr).toBe(0);
  expect(await cluster.owners('svc,deploy')).toEqual({ kept: 'payments', outdated: 'team-one', unowned: undefined });

  for (const request of ['get secrets -n default', 'delete deploy -A', `delete secrets -n ${NAMESPACE}`]) {
    expect((await cluster.exec(`kubectl auth can-i ${request}`, { env })).stdout, request).toBe('no\n');
  }

  // As the example says, a job that only checks needs fewer permissions.
  const role = await cluster.get('clusterrole annotate-where-owners');
  for (const rule of role.rules) rule.verbs = rule.verbs.filter((verb) => verb !== 'patch');
  await cluster.kubectl('replace -f -', JSON.stringify(role));
  await cluster.kubectl(`delete role history-writer -n ${NAMESPACE}`);
  expect(await runJob('--check')).toMatchObject({ code: 3 });
});
