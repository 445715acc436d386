import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { defineWidgets } from '../../support/objects.js';

const SYSTEM_OBJECT_WARNING = /^Warning: (\d+) objects: .*\[system-object\]\n.*For example: /gm;
const ENDPOINTS_WARNING = 'v1 Endpoints is deprecated';
const endpoints = { apiVersion: 'v1', kind: 'Endpoints', metadata: { name: 'e', annotations: { owner: 'a' } } };

test.for(['--all-kinds -A --all --set checked=1', '-A --rules rules.yaml'])(
  '%s warns about objects that Kubernetes maintains, and suggests a filter that leaves them out',
  async (flags, { cluster }) => {
    await cluster.seed({ mine: {} });
    cluster.write('rules.yaml', { rules: [{ name: 'everything', 'all-kinds': true, all: true, set: ['checked=1'] }] });
    const { stderr } = await cluster.run(`${flags} --dry-run`);
    expect([...stderr.matchAll(SYSTEM_OBJECT_WARNING)].map(([, count]) => count > 100)).toEqual([true]);

    const filter = /--where '(.*)'/.exec(stderr)[1];
    const narrowed = await cluster.records([...flags.split(' '), '--dry-run', '--where', filter]);
    expect(narrowed.stderr).not.toContain('[system-object]');
    expect(narrowed.records.find(({ namespace }) => namespace === cluster.namespace)).toMatchObject({
      name: 'mine',
      result: 'planned',
    });
    expect(narrowed.results.kubernetes).toBeUndefined();
    expect(narrowed.records.filter(({ namespace }) => !namespace || namespace.startsWith('kube-'))).toEqual([]);
  },
);

test('there is no system-object warning for a query, or for an edit that names its resource type', async ({
  cluster,
}) => {
  for (const flags of ['--all-kinds -A --count-by owner', 'clusterroles -A --all --set checked=1 --dry-run']) {
    expect(await cluster.run(flags)).toMatchObject({ code: 0, stderr: expect.not.stringContaining('[system-object]') });
  }
});

test('the deprecation warning of a built-in kind is printed only if the user named that kind', async ({ cluster }) => {
  await cluster.create(endpoints);
  cluster.write('rules.yaml', { rules: [{ name: 'named', types: ['ep'], match: ['owner'] }] });
  for (const flags of ['ep', 'endpoints/e', '--rules rules.yaml']) {
    expect((await cluster.run(flags)).stderr).toContain(ENDPOINTS_WARNING);
  }

  cluster.write('sheet.csv', (await cluster.run('ep --show owner -o csv')).stdout.replace(/,a(\r?\n)/, ',c$1'));
  for (const flags of [
    '--table sheet.csv',
    '--undo last',
    '--all-kinds --match owner=a --set owner=b',
    '--all-kinds --match owner=b --set owner=d --save-plan plan',
    '--apply-plan plan',
  ]) {
    const { code, stderr } = await cluster.run(flags);
    expect([flags, code, stderr]).toEqual([flags, 0, expect.stringMatching(/^(?!.*deprecated).*1 (changed|planned)/s)]);
  }
});

test('the custom deprecation warning of a CRD is printed only if the user named that kind', async ({ cluster }) => {
  const deprecationWarning = 'Widgets are deprecated in favour of Gadgets';
  const { type, widget } = await defineWidgets(cluster, { type: 'object' }, { deprecated: true, deprecationWarning });
  await cluster.create(widget('w', { owner: 'a' }));
  expect((await cluster.run(type)).stderr).toContain(deprecationWarning);
  for (const flags of ['--all-kinds --match owner=a --set owner=b', '--undo last']) {
    const { stderr } = await cluster.run(flags);
    expect(stderr).toContain('1 changed');
    expect(stderr).not.toContain(deprecationWarning);
  }
});

test('with --all-kinds, a server warning about a deprecated annotation is still printed', async ({ cluster }) => {
  const spec = { ports: [{ port: 80 }] };
  await cluster.create({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 's', annotations: { owner: 'a' } },
    spec,
  });
  const { stderr } = await cluster.run(
    '--all-kinds --match owner --set service.kubernetes.io/topology-aware-hints=auto',
  );
  expect(stderr).toMatch(/^Warning: .*topology-aware-hints is deprecated/m);
});

test('the summary names the namespace only for namespaced types', async ({ cluster }) => {
  expect((await cluster.run('ns,cm --match nothing')).stderr).toContain(
    `(configmaps in namespace ${cluster.namespace}, and namespaces) in context local.`,
  );
});
