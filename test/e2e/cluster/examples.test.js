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
const selectedBy = (rule, { records }) =>
  records.flatMap(({ name, rules }) => (rules.includes(rule) ? [name] : [])).sort();

/** Previews, applies, repeats and undoes a command, and returns its preview and what kubectl saw once it was applied. */
async function tryOut(cluster, command, types) {
  const succeed = async (args) => {
    const outcome = await cluster.records(args);
    expect(outcome.code, outcome.stderr).toBe(0);
    return outcome;
  };
  const before = await cluster.get(types);
  const preview = await succeed(`${command} --dry-run`);
  expect(await cluster.get(types)).toEqual(before);

  await succeed(`${command} --journal run.jsonl`);
  const after = await cluster.get(types);
  await succeed(command);
  expect(await cluster.get(types)).toEqual(after);

  await succeed('--undo run.jsonl');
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

  const { after } = await tryOut(cluster, '--all-kinds --table examples/reorg.csv', 'svc,deploy,cm');
  expect(byName(after, ({ metadata }) => metadata.annotations)).toEqual({
    checkout: team('payments', '0410'),
    api: team('platform', '0420'),
    search: team('storefront', '0430'),
    banners: team('storefront', '0430'),
    trial: { owner: 'platform', channel: '#platform', 'cost-centre': '0900' },
    ledger: team('finance', '0800'),
  });
});

const HAPROXY = '--rules examples/haproxy.yaml';
const MIGRATED = {
  api: ['haproxy', { 'haproxy.org/timeout-server': '120s', 'haproxy.org/allow-list': '192.0.2.0/24,198.51.100.7' }],
  search: ['haproxy', { 'haproxy.org/deny-list': '203.0.113.0/24' }],
  checkout: [
    'nginx',
    { [`${NGINX}/auth-url`]: 'https://login.example.com/verify', [`${NGINX}/proxy-read-timeout`]: '30' },
  ],
};

test('haproxy.yaml moves an Ingress whole, or lists it and leaves it alone', async ({ cluster }) => {
  copyExamples(cluster);
  await cluster.kubectl('create -f examples/deploy/ingresses.yaml');
  const leftAlone = {
    'other-class': ['internal', { [`${NGINX}/proxy-read-timeout`]: '5', [`${NGINX}/proxy-buffers-number`]: '8' }],
    'no-class': [undefined, { [`${NGINX}/proxy-read-timeout`]: '5' }],
    'odd-timeout': ['nginx', { [`${NGINX}/proxy-read-timeout`]: '2m' }],
    'moved-already': ['haproxy', { 'haproxy.org/timeout-server': '5000' }],
  };
  const others = { ...leftAlone, plain: ['nginx', {}], tuned: ['nginx', { [`${NGINX}/proxy-buffers-number`]: '8' }] };
  await cluster.create(
    ...Object.entries(others).map(([name, [className, annotations]]) => ingress(name, annotations, className)),
  );

  const { preview, after } = await tryOut(cluster, HAPROXY, 'ing');
  expect(byName(after, routingOf)).toEqual({
    ...MIGRATED,
    ...leftAlone,
    plain: ['haproxy', {}],
    tuned: ['haproxy', {}],
  });
  expect(selectedBy('needs a person', preview)).toEqual(['checkout', 'no-class', 'odd-timeout', 'other-class']);
});

test('haproxy.yaml goes by ingressClassName where the annotation names another class', async ({ cluster }) => {
  copyExamples(cluster);
  await cluster.create(ingress('internal', {}, 'nginx-internal'), ingress('public', {}, 'nginx'));
  // The server refuses to create an Ingress whose two classes differ, but allows an update.
  await cluster.kubectl(`annotate ing internal kubernetes.io/ingress.class=nginx ${NGINX}/proxy-read-timeout=5`);
  await cluster.kubectl('annotate ing public kubernetes.io/ingress.class=nginx-internal');

  const { after } = await tryOut(cluster, HAPROXY, 'ing');
  expect(byName(after, routingOf)).toEqual({
    internal: ['nginx-internal', { 'kubernetes.io/ingress.class': 'nginx', [`${NGINX}/proxy-read-timeout`]: '5' }],
    public: ['haproxy', {}],
  });
});

test('haproxy.yaml does the same to manifests', async ({ cluster }) => {
  copyExamples(cluster);
  const file = 'examples/deploy/ingresses.yaml';
  const migrate = async (flags = '') => {
    const { code, stderr } = await cluster.run(`-f examples/deploy --in-place ${HAPROXY} ${flags}`);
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

const OWNERS = '--rules examples/owners.yaml';

async function seedOwners(cluster) {
  copyExamples(cluster);
  await cluster.create(
    service('kept', { owner: 'payments' }),
    service('left', { owner: 'team-one' }),
    workload('Deployment', 'unowned'),
  );
}

test("owners.yaml gives the namespace's owner to objects with no known one", async ({ cluster }) => {
  await seedOwners(cluster);
  await cluster.kubectl(`annotate namespace ${cluster.namespace} owner=platform`);

  const { after } = await tryOut(cluster, OWNERS, 'svc,deploy');
  expect(byName(after, ({ metadata }) => metadata.annotations.owner)).toEqual({
    kept: 'payments',
    left: 'platform',
    unowned: 'platform',
  });
  const exitCodes = [];
  for (const flags of ['--check', '', '--check']) exitCodes.push((await cluster.run(`${OWNERS} ${flags}`)).code);
  expect(exitCodes).toEqual([3, 0, 0]);
});

test.for(['owner-', 'owner=team-two'])(
  'owners.yaml still fails the check after a repair, in a namespace with %s',
  async (annotation, { cluster }) => {
    await seedOwners(cluster);
    await cluster.kubectl(`annotate namespace ${cluster.namespace} ${annotation}`);
    expect((await cluster.run(OWNERS)).code).toBe(0);

    const check = await cluster.records(`${OWNERS} --check`);
    expect([check.code, selectedBy('needs an owner', check)]).toEqual([3, ['left', 'unowned']]);
  },
);
