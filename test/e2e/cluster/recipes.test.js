import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { root } from '../../../scripts/lib/paths.js';
import { test } from '../../support/controller.js';
import { untilRolledOut } from '../../support/deployments.js';
import { configMap, ingress, service, workload } from '../../support/objects.js';

const sections = readFileSync(path.join(root, 'docs/recipes.md'), 'utf8').split(/^## /m);
const recipes = sections.flatMap((section) => {
  const blocks = [...section.matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block);
  return blocks.length > 0 ? [[section.split('\n')[0], blocks.join('')]] : [];
});

const TYPES = 'svc,deploy,cm';
const OLD_MAIL_ADDRESS = 'ops@old.example.com';
const CHECK_RECIPE_TITLE = 'Check owners from CI or a CronJob';

const replicaSetOwners = async (cluster) => Object.values(await cluster.owners('rs'));

const ALLOW_LIST = 'nginx.ingress.kubernetes.io/whitelist-source-range';
const claim = (name) => ({ name, persistentVolumeClaim: { claimName: name } });

/** The objects that only one recipe needs. */
const extraObjectsByTitle = {
  'Replace an address range in every allow-list': [
    ingress('only', { [ALLOW_LIST]: '10.1.0.0/16' }),
    ingress('several', { [ALLOW_LIST]: '10.1.0.0/16, 110.1.0.0/16' }),
    ingress('similar', { [ALLOW_LIST]: '110.1.0.0/16' }),
  ],
  "List each pod's claimed volumes for Velero": [
    {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'db' },
      spec: {
        containers: [{ name: 'db', image: 'db' }],
        volumes: [claim('data'), { name: 'cache', emptyDir: {} }, claim('wal')],
      },
    },
  ],
  'Change a timeout in a JSON value': [
    service('fast', { 'example.com/retry': '{ "timeout": 5, "id": 12345678901234567890 }' }),
    service('slow', { 'example.com/retry': '{"timeout":50}' }),
  ],
};

/** For each heading in docs/recipes.md, a function that checks the result of that recipe. */
const checksByTitle = {
  async 'Reorganise from a spreadsheet'(cluster) {
    expect(await cluster.owners(TYPES)).toEqual({
      api: 'platform',
      mail: OLD_MAIL_ADDRESS,
      web: 'platform',
      settings: 'platform',
    });
    expect(await replicaSetOwners(cluster)).toEqual(['platform', 'platform']);
  },
  async 'Audit owners in a spreadsheet'(cluster, _stdout, script) {
    expect(await cluster.owners('svc,deploy')).toEqual({ api: 'team-one', mail: OLD_MAIL_ADDRESS, web: 'team-one' });

    const lines = cluster.read('owners.csv').split('\n');
    const rows = lines.map((line) => line.split(','));
    const row = rows.find((cells) => cells.some((cell) => /^'?api$/.test(cell)));
    const column = rows[0].indexOf('owner');
    expect(row[column]).toMatch(/^'?team-one$/);
    row[column] = 'payments';
    cluster.write('owners.csv', rows.map((cells) => cells.join(',')).join('\n'));
    const { code, stderr } = await cluster.shell(script.trim().split('\n').at(-1));
    expect(code, stderr).toBe(0);
    expect(await cluster.owners('svc,deploy')).toEqual({ api: 'payments', mail: OLD_MAIL_ADDRESS, web: 'team-one' });
  },
  async 'Roll out to every cluster, and take a part back'(cluster) {
    expect(await cluster.owners(TYPES)).toMatchObject({ api: 'platform', settings: 'team-one' });
  },
  async 'Leave ingress-nginx'(cluster) {
    const { metadata, spec } = await cluster.get('ing front');
    expect([spec.ingressClassName, metadata.annotations]).toEqual([
      'haproxy',
      { 'haproxy.org/timeout-server': '120s' },
    ]);
  },
  async "Give orphans their namespace's owner"(cluster) {
    expect(await cluster.owners('svc,deploy')).toEqual({ api: 'payments', mail: 'payments', web: 'payments' });
  },
  async [CHECK_RECIPE_TITLE](cluster, _stdout, script) {
    expect(await cluster.owners('deploy')).toEqual({ web: 'team-one' });
    await cluster.shell(script.replace('--check', ''));
    expect((await cluster.shell(script)).code).toBe(0);
  },
  async 'Give each object a value of its own'(cluster) {
    expect((await cluster.annotations('ing')).front.dashboard).toBe('https://grafana.example.com/d/front');
  },
  async 'Hand over a Deployment and its ReplicaSets'(cluster) {
    expect(await replicaSetOwners(cluster)).toEqual(['new-team', 'new-team']);
    await cluster.kubectl('rollout undo deploy/web');
    expect(await cluster.owners('deploy')).toEqual({ web: 'new-team' });
  },
  async 'Change a mail domain'(cluster) {
    expect(await cluster.owners(TYPES)).toMatchObject({ api: 'team-one', mail: 'ops@new.example.com' });
  },
  async 'Replace an address range in every allow-list'(cluster) {
    expect(await cluster.annotations('ing')).toMatchObject({
      only: { [ALLOW_LIST]: '10.2.0.0/16' },
      several: { [ALLOW_LIST]: '110.1.0.0/16, 10.2.0.0/16' },
      similar: { [ALLOW_LIST]: '110.1.0.0/16' },
    });
  },
  async "List each pod's claimed volumes for Velero"(cluster) {
    const annotated = Object.entries(await cluster.annotations('pods')).filter(
      ([, keys]) => 'backup.velero.io/backup-volumes' in keys,
    );
    expect(annotated).toEqual([['db', { 'backup.velero.io/backup-volumes': 'data,wal' }]]);
  },
  async 'Change a timeout in a JSON value'(cluster) {
    expect(await cluster.annotations('svc')).toMatchObject({
      fast: { 'example.com/retry': '{ "timeout": 10, "id": 12345678901234567890 }' },
      slow: { 'example.com/retry': '{"timeout":50}' },
    });
  },
  async 'Change a key prefix'(cluster) {
    expect(await cluster.annotations('svc')).toEqual({
      api: { owner: 'team-one', 'new.io/tier': '1' },
      mail: { owner: OLD_MAIL_ADDRESS },
    });
  },
  async "Suspend a team's CronJobs for a maintenance window"(cluster, _stdout, script) {
    const cronJob = (name, owner, suspend) => workload('CronJob', name, { annotations: { owner }, spec: { suspend } });
    await cluster.create(cronJob('a', 'team-one'), cronJob('b', 'team-one', true), cronJob('c', 'other'));
    const suspended = async (command) => {
      const { code, stderr } = await cluster.shell(command.replace('window', 'second'));
      expect(code, stderr).toBe(0);
      return (await cluster.get('cronjob')).items.map(({ spec }) => spec.suspend);
    };
    const [suspend, resume] = script.split('\n');
    expect(await suspended(suspend)).toEqual([true, true, false, true]);
    expect(await suspended(resume)).toEqual([false, true, false, false]);
  },
  async "Move a load balancer's address to MetalLB's annotation"(cluster) {
    const { metadata, spec } = await cluster.get('svc lb');
    expect([metadata.annotations, spec.loadBalancerIP]).toEqual([
      { 'metallb.io/loadBalancerIPs': '192.0.2.1' },
      undefined,
    ]);
  },
  async 'Let Helm adopt objects'(cluster) {
    expect(await cluster.annotations(`${TYPES} -l app.kubernetes.io/managed-by=Helm`)).toEqual({
      api: expect.objectContaining({ 'meta.helm.sh/release-name': 'shop' }),
    });
  },
  'Make owners selectable by the server'(_cluster, stdout) {
    expect(stdout).toBe('configmap/settings annotated\nconfigmap/settings\n');
  },
  async "Move Istio's switch to a pod label"(cluster) {
    const { labels, annotations = {} } = (await cluster.get('deploy web')).spec.template.metadata;
    expect([labels, annotations]).toEqual([{ app: 'web', 'sidecar.istio.io/inject': 'false' }, {}]);
  },
  async 'Migrate from CI'(cluster, _stdout, script) {
    expect(await cluster.owners(TYPES)).toMatchObject({ api: 'new-team', settings: 'new-team', web: 'team-one' });
    expect((await cluster.shell(`set -e\n${script}`)).code).toBe(3);
  },
  async 'Run another command on the matches'(cluster) {
    expect((await cluster.get('deploy web')).spec.replicas).toBe(2);
  },
  async 'Leave ingress-nginx in a repository'(cluster) {
    expect(await cluster.kubectl('kustomize shop/staging')).toContain('ingressClassName: haproxy');
    expect(await cluster.kubectl('kustomize shop/prod')).toMatch(/auth-url.*ingressClassName: nginx/s);
  },
  'Migrate a repository'(cluster) {
    expect(cluster.read('shop/base/service.yaml')).toContain('owner: platform');
    expect(cluster.read('shop/prod/pager.yaml')).toContain('pager: platform@example.com');
  },
  'Migrate plain manifests'(cluster) {
    expect(cluster.read('deploy/services.yaml')).toContain('owner: "new-team"');
  },
};

test.for(recipes)('the recipe "%s" works while the controllers are running', async ([title, script], { cluster }) => {
  const annotations = { owner: 'team-one', 'old.io/tier': '1' };
  await cluster.create(
    service('api', annotations),
    service('mail', { owner: OLD_MAIL_ADDRESS }),
    ingress('front', { 'nginx.ingress.kubernetes.io/proxy-read-timeout': '120' }, 'nginx'),
    workload('Deployment', 'web', { annotations, template: { 'sidecar.istio.io/inject': 'false' } }),
    configMap('settings', { owner: 'team-one' }),
  );
  if (script.includes('cronjob --match')) await cluster.create(workload('CronJob', 'd', { annotations }));
  if (script.includes('loadBalancerIP')) {
    await cluster.create({
      ...service('lb'),
      spec: { type: 'LoadBalancer', loadBalancerIP: '192.0.2.1', ports: [{ port: 80 }] },
    });
  }
  await untilRolledOut(cluster);
  // A second revision leaves an old ReplicaSet, to which the controller copies nothing.
  await cluster.kubectl('set image deploy/web app=example.com/app:2');
  await untilRolledOut(cluster);
  for (const object of extraObjectsByTitle[title] ?? []) await cluster.create(object);
  await cluster.kubectl(`annotate namespace ${cluster.namespace} owner=payments`);
  cluster.write(
    'rendered.yaml',
    [service('api'), service('not-yet')].map((item) => JSON.stringify(item)).join('\n---\n'),
  );
  cpSync(path.join(root, 'examples'), cluster.folder, { recursive: true });

  const { code, stdout, stderr } = await cluster.shell(`set -e\n${script}`);
  expect(code, stderr).toBe(title === CHECK_RECIPE_TITLE ? 3 : 0);
  await untilRolledOut(cluster);
  await checksByTitle[title](cluster, stdout, script);
});
