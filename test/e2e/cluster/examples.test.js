import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { root } from '../../../scripts/lib/paths.js';
import { test } from '../../support/fixtures.js';
import { configMap, ingress, service, workload } from '../../support/objects.js';

const NGINX = 'nginx.ingress.kubernetes.io';

const copyExamples = (sandbox) => cpSync(path.join(root, 'examples'), sandbox.path('examples'), { recursive: true });

const byName = ({ items }, read) => Object.fromEntries(items.map((item) => [item.metadata.name, read(item)]));
const contentOf = ({ metadata, spec }) => ({ annotations: metadata.annotations ?? {}, spec });
const routingOf = ({ metadata, spec }) => [spec.ingressClassName, metadata.annotations ?? {}];
const namesSelectedBy = (rule, { records }) =>
  records.flatMap(({ name, rules }) => (rules.includes(rule) ? [name] : [])).sort();

/**
 * Previews a command, runs it twice and undoes it. Checks that the preview and the second run change nothing, and that
 * the undo restores the objects. Returns the preview, and the objects as they were after the first run.
 */
async function previewApplyAndUndo(cluster, command, types) {
  const runSuccessfully = async (args) => {
    const outcome = await cluster.records(args);
    expect(outcome.code, outcome.stderr).toBe(0);
    return outcome;
  };
  const before = await cluster.get(types);
  const preview = await runSuccessfully(`${command} --dry-run`);
  expect(await cluster.get(types)).toEqual(before);

  await runSuccessfully(`${command} --journal run.jsonl`);
  const after = await cluster.get(types);
  await runSuccessfully(command);
  expect(await cluster.get(types)).toEqual(after);

  await runSuccessfully('--undo run.jsonl');
  expect(byName(await cluster.get(types), contentOf)).toEqual(byName(before, contentOf));
  return { preview, after };
}

test('reorg.csv splits, merges and closes teams', async ({ cluster }) => {
  copyExamples(cluster);
  const team = (owner, centre) => ({
    owner,
    channel: `#${owner}`,
    pager: `${owner}@example.com`,
    'cost-centre': centre,
  });
  await cluster.create(
    service('checkout', team('team-one', '0100'), { labels: { app: 'checkout' } }),
    service('api', team('team-one', '0100')),
    workload('Deployment', 'search', { annotations: team('team-two', '0200') }),
    configMap('banners', { owner: 'team-three' }),
    configMap('trial', team('labs', '0900')),
    configMap('ledger', team('finance', '0800')),
  );

  const { after } = await previewApplyAndUndo(cluster, '--all-kinds --table examples/reorg.csv', 'svc,deploy,cm');
  expect(byName(after, ({ metadata }) => metadata.annotations)).toEqual({
    checkout: team('payments', '0410'),
    api: team('platform', '0420'),
    search: team('storefront', '0430'),
    banners: team('storefront', '0430'),
    trial: { owner: 'platform', channel: '#platform', 'cost-centre': '0900' },
    ledger: team('finance', '0800'),
  });
});

const HAPROXY_RULES = '--rules examples/haproxy.yaml';
const MIGRATED = {
  api: ['haproxy', { 'haproxy.org/timeout-server': '120s', 'haproxy.org/allow-list': '192.0.2.0/24,198.51.100.7' }],
  search: ['haproxy', { 'haproxy.org/deny-list': '203.0.113.0/24' }],
  checkout: [
    'nginx',
    { [`${NGINX}/auth-url`]: 'https://login.example.com/verify', [`${NGINX}/proxy-read-timeout`]: '30' },
  ],
};

test('haproxy.yaml either migrates an Ingress completely, or lists it and does not change it', async ({ cluster }) => {
  copyExamples(cluster);
  await cluster.kubectl('create -f examples/deploy/ingresses.yaml');
  const notMigrated = {
    'other-class': ['internal', { [`${NGINX}/proxy-read-timeout`]: '5', [`${NGINX}/proxy-buffers-number`]: '8' }],
    'no-class': [undefined, { [`${NGINX}/proxy-read-timeout`]: '5' }],
    'odd-timeout': ['nginx', { [`${NGINX}/proxy-read-timeout`]: '2m' }],
    'moved-already': ['haproxy', { 'haproxy.org/timeout-server': '5000' }],
  };
  const others = { ...notMigrated, plain: ['nginx', {}], tuned: ['nginx', { [`${NGINX}/proxy-buffers-number`]: '8' }] };
  await cluster.create(
    ...Object.entries(others).map(([name, [className, annotations]]) => ingress(name, annotations, className)),
  );

  const { preview, after } = await previewApplyAndUndo(cluster, HAPROXY_RULES, 'ing');
  expect(byName(after, routingOf)).toEqual({
    ...MIGRATED,
    ...notMigrated,
    plain: ['haproxy', {}],
    tuned: ['haproxy', {}],
  });
  expect(namesSelectedBy('needs a person', preview)).toEqual(['checkout', 'no-class', 'odd-timeout', 'other-class']);
});

test('haproxy.yaml uses ingressClassName when the ingress.class annotation names another class', async ({
  cluster,
}) => {
  copyExamples(cluster);
  await cluster.create(ingress('internal', {}, 'nginx-internal'), ingress('public', {}, 'nginx'));
  // The server refuses to create an Ingress whose two classes differ, but allows an update.
  await cluster.kubectl(`annotate ing internal kubernetes.io/ingress.class=nginx ${NGINX}/proxy-read-timeout=5`);
  await cluster.kubectl('annotate ing public kubernetes.io/ingress.class=nginx-internal');

  const { after } = await previewApplyAndUndo(cluster, HAPROXY_RULES, 'ing');
  expect(byName(after, routingOf)).toEqual({
    internal: ['nginx-internal', { 'kubernetes.io/ingress.class': 'nginx', [`${NGINX}/proxy-read-timeout`]: '5' }],
    public: ['haproxy', {}],
  });
});

test('haproxy.yaml makes the same changes in manifests as in a cluster', async ({ cluster }) => {
  copyExamples(cluster);
  const file = 'examples/deploy/ingresses.yaml';
  const migrate = async (flags = '') => {
    const { code, stderr } = await cluster.run(`-f examples/deploy --in-place ${HAPROXY_RULES} ${flags}`);
    expect(code, stderr).toBe(0);
    return cluster.read(file);
  };
  const before = cluster.read(file);
  expect(await migrate('--dry-run')).toBe(before);
  const after = await migrate();
  expect(await migrate()).toBe(after);

  expect(after).toMatch(/timeout-server: "?120s"? # exports are slow/);
  expect(after.split('---').at(-1)).toBe(before.split('---').at(-1));
  await cluster.kubectl(`create -f ${file}`);
  expect(byName(await cluster.get('ing'), routingOf)).toEqual(MIGRATED);
});

const OWNERS_RULES = '--rules examples/owners.yaml';

async function seedOwners(cluster) {
  copyExamples(cluster);
  await cluster.create(
    service('kept', { owner: 'payments' }),
    service('outdated', { owner: 'team-one' }),
    workload('Deployment', 'unowned'),
  );
}

test("owners.yaml gives the namespace's owner to objects whose owner is missing or unknown", async ({ cluster }) => {
  await seedOwners(cluster);
  await cluster.kubectl(`annotate namespace ${cluster.namespace} owner=platform`);

  const { after } = await previewApplyAndUndo(cluster, OWNERS_RULES, 'svc,deploy');
  expect(byName(after, ({ metadata }) => metadata.annotations.owner)).toEqual({
    kept: 'payments',
    outdated: 'platform',
    unowned: 'platform',
  });
  const exitCodes = [];
  for (const flags of ['--check', '', '--check']) exitCodes.push((await cluster.run(`${OWNERS_RULES} ${flags}`)).code);
  expect(exitCodes).toEqual([3, 0, 0]);
});

test.for(['owner-', 'owner=team-two'])(
  'owners.yaml still fails --check after it is applied, if the namespace has no known owner (%s)',
  async (annotation, { cluster }) => {
    await seedOwners(cluster);
    await cluster.kubectl(`annotate namespace ${cluster.namespace} ${annotation}`);
    expect((await cluster.run(OWNERS_RULES)).code).toBe(0);

    const check = await cluster.records(`${OWNERS_RULES} --check`);
    expect([check.code, namesSelectedBy('needs an owner', check)]).toEqual([3, ['outdated', 'unowned']]);
  },
);
