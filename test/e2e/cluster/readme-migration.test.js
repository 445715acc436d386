import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect } from 'vitest';
import { root } from '../../../scripts/lib/paths.js';
import { test } from '../../support/controller.js';
import { settledAnnotations, untilRolledOut, withChanges } from '../../support/deployments.js';
import { uniqueName } from '../../support/fixtures.js';
import { configMap, service, workload } from '../../support/objects.js';

const readme = readFileSync(path.join(root, 'README.md'), 'utf8');
const section = readme.split(/^## /m).find((text) => text.startsWith('A whole migration'));
const firstCodeBlock = (language) => new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'ms').exec(section)[1];

const KINDS = ['Deployment', 'ReplicaSet', 'Pod', 'Service', 'ConfigMap'];

/** Runs a command that must exit 0, and returns its standard output. */
async function runSuccessfully(sandbox, command) {
  const { code, stdout, stderr } = await sandbox.shell(command);
  expect(code, `${command}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

test("the README's migration and its undo work while the controllers are running", { timeout: 240_000 }, async ({
  fleet,
}) => {
  // The team needs a unique name, because the commands search every namespace and other tests also use "team-one".
  const team = uniqueName();
  fleet.write('reorg.csv', firstCodeBlock('csv').replaceAll('team-one', team));
  const clusters = { staging: fleet.east, 'prod-eu': fleet.west };

  for (const [context, cluster] of Object.entries(clusters)) {
    fleet.define(context, cluster.plane, { namespace: 'default' });
    const application = (name, annotations) => {
      const metadata = { labels: { app: name } };
      return [
        workload('Deployment', name, { annotations, metadata }),
        { ...service(name, annotations, metadata), spec: { selector: { app: name }, ports: [{ port: 80 }] } },
        configMap(name, annotations, metadata),
      ];
    };
    await cluster.create(
      ...application('checkout', { owner: team, channel: '#old' }),
      // These have no channel yet, so the undo has to remove a key that the controller has copied.
      ...['api', 'cart', 'mail', 'search', 'web'].flatMap((name) => application(name, { owner: team })),
      ...application('other', { owner: 'another-team' }),
    );
    await untilRolledOut(cluster);
    await cluster.kubectl('set image deploy/web app=example.com/app:2');
  }
  const annotationsNow = () => Promise.all(Object.values(clusters).map((one) => settledAnnotations(one, KINDS)));
  const atStart = await annotationsNow();
  const migrate = (annotations, object) => {
    const owner = object.includes(' checkout') ? 'payments' : 'platform';
    return annotations.owner === team ? { ...annotations, owner, channel: `#${owner}` } : annotations;
  };
  expect(Object.keys(atStart[0])).toEqual(expect.arrayContaining(['ReplicaSet web 1', 'ReplicaSet web 2']));

  const [plan, inspect, firstStep, batches, history, undo, ...others] = firstCodeBlock('sh').trim().split('\n');
  expect(others, 'the README has commands that this test does not run').toEqual([]);

  await runSuccessfully(fleet, plan);
  expect(await runSuccessfully(fleet, inspect)).toMatch(/#payments.*#platform|#platform.*#payments/s);
  expect(await annotationsNow()).toEqual(atStart);

  expect((await runSuccessfully(fleet, firstStep)).match(/ annotated/g)).toHaveLength(3);
  await runSuccessfully(fleet, batches);
  expect(await annotationsNow()).toEqual(atStart.map((objects) => mapValues(objects, migrate)));

  const runs = (await fleet.records('--history')).records;
  expect(runs).toHaveLength(1);
  const id = runs[0].id.slice(0, 8);
  expect(await runSuccessfully(fleet, history)).toContain(id);

  await runSuccessfully(fleet, undo.replace(/--undo \w+/, `--undo ${id}`));
  expect(await annotationsNow()).toEqual(atStart);
});

// The Deployment controller copies the new "owner" to the ReplicaSet, but it never removes "pager" from it.
describe('a table that sets one key and removes another', () => {
  const runPlugin = (cluster, args) => runSuccessfully(cluster, `kubectl annotate-where ${args}`);

  async function setUp(cluster, table = 'match owner,owner,pager\nidentity,iam,<none>\n') {
    cluster.write('m.csv', table);
    await cluster.create(workload('Deployment', 'login', { annotations: { owner: 'identity', pager: 'on-call' } }));
    const atStart = await settledAnnotations(cluster);
    expect(atStart['ReplicaSet login 1']).toMatchObject({ owner: 'identity', pager: 'on-call' });
    return atStart;
  }

  async function undoRun(cluster) {
    const [{ id }] = (await cluster.records('--history')).records;
    await runPlugin(cluster, `--undo ${id}`);
  }

  const commandsByMethod = {
    'a plan that is first applied with --limit 1': (types) => [
      `${types} --table m.csv --save-plan p`,
      '--apply-plan p --limit 1',
      '--apply-plan p',
    ],
    'a plan in batches': (types) => [`${types} --table m.csv --save-plan p`, '--apply-plan p --batch 1'],
    'a direct edit': (types) => [`${types} --table m.csv`],
    'a direct edit in batches': (types) => [`${types} --table m.csv --batch 1`],
  };
  const cases = Object.keys(commandsByMethod).flatMap((method) =>
    ['--all-kinds', 'rs,deploy'].map((types) => [method, types]),
  );

  test.for(cases)('is fully applied by %s (types: %s), and can be undone', async ([method, types], { cluster }) => {
    const atStart = await setUp(cluster);
    for (const args of commandsByMethod[method](types)) {
      await runPlugin(cluster, args);
      await untilRolledOut(cluster);
    }
    const migrated = mapValues(atStart, (annotations) => withChanges(annotations, { owner: 'iam', pager: undefined }));
    expect(await settledAnnotations(cluster)).toEqual(migrated);

    await undoRun(cluster);
    expect(await settledAnnotations(cluster)).toEqual(atStart);
  });

  test('leaves no copied key on the ReplicaSet after undoing a step that edited only the Deployment', async ({
    cluster,
  }) => {
    const atStart = await setUp(cluster, 'match owner,owner,pager,channel\nidentity,iam,<none>,#iam\n');
    await runPlugin(cluster, '--all-kinds --table m.csv --save-plan p');
    expect(await runPlugin(cluster, '--apply-plan p --limit 1 -o name')).toBe('deployment.apps/login\n');
    const afterFirstStep = await settledAnnotations(cluster);
    expect(afterFirstStep['ReplicaSet login 1']).toMatchObject({ owner: 'iam', pager: 'on-call', channel: '#iam' });

    await undoRun(cluster);
    expect(await settledAnnotations(cluster)).toEqual(atStart);
  });
});
