import { expect } from 'vitest';
import { LAST_APPLIED } from '../../../src/model/keys.ts';
import { test } from '../../support/fixtures.js';
import { configMap, service, workload } from '../../support/objects.js';

test('--map selects objects of several kinds, replaces their values, and warns about unused rows', async ({
  cluster,
}) => {
  await cluster.create(
    configMap('a', { owner: '007' }),
    service('b', { owner: 'x' }),
    configMap('c', { owner: 'unlisted' }),
  );
  cluster.write('teams.csv', '\uFEFFReorganisation\r\n007; 1.10\r\n\r\n"x";y\r\nidle;z\r\n');
  const { code, results, stderr } = await cluster.records('cm,svc --map owner=teams.csv');
  expect([code, results, await cluster.owners('cm,svc')]).toEqual([
    0,
    { a: 'changed', b: 'changed' },
    { a: '1.10', b: 'y', c: 'unlisted' },
  ]);
  expect(stderr.match(/^Warning: .*\n.*/gm)).toEqual([
    expect.stringMatching(/\[incomplete-map-row\]\n {2}teams.csv:1: .*"Reorganisation"/),
    'Warning: in teams.csv, 1 row matched nothing [unused-row]\n  teams.csv:5: old value "idle"',
  ]);
});

test('a plan from a --map file of 100,000 rows stores only the rows that were used', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old-99999' } });
  cluster.write('map.csv', Array.from({ length: 100_000 }, (_, row) => `old-${row},new-${row}\n`).join(''));
  await cluster.run('cm --map owner=map.csv --save-plan plan');
  expect(cluster.read('plan')).toContain('"mapped":[{"key":"owner","values":["old-99999"]}]');
  await cluster.run('--apply-plan plan');
  expect(await cluster.owners()).toEqual({ a: 'new-99999' });
});

test('--pod-template matches and edits the templates of workloads, and undo restores them', async ({ cluster }) => {
  const kinds = ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob', 'Job'];
  await cluster.create(
    ...kinds.map((kind) =>
      workload(kind, kind.toLowerCase(), { annotations: { evict: 'own' }, template: { evict: 'false' } }),
    ),
    service('svc'),
  );
  const templates = async () =>
    (await cluster.get('deploy,sts,ds,cj')).items.map(({ metadata, spec }) => [
      metadata.annotations.evict,
      (spec.jobTemplate?.spec ?? spec).template.metadata.annotations.evict,
    ]);

  const { records, results, stderr } = await cluster.records('all --pod-template --match evict!=true --set evict=true');
  expect(results).toEqual({
    deployment: 'changed',
    statefulset: 'changed',
    daemonset: 'changed',
    cronjob: 'changed',
    job: 'failed',
  });
  expect(records[0].changes).toEqual([{ field: 'template.annotations', key: 'evict', from: 'false', to: 'true' }]);
  expect(stderr).toContain('4 objects: the pod template changes, so pods will restart');
  expect(await templates()).toEqual(Array(4).fill(['own', 'true']));
  await cluster.run('--undo last');
  expect(await templates()).toEqual(Array(4).fill(['own', 'false']));
});

test("a Secret's data does not appear in a preview, a log, a journal or a plan file", async ({ cluster }) => {
  const secret = { ...configMap('a', { owner: 'old' }), kind: 'Secret', stringData: { password: 'hunter2' } };
  await cluster.kubectl('apply -f -', JSON.stringify(secret));
  const runs = [
    [`--match ${LAST_APPLIED}`, 0],
    [`--match ${LAST_APPLIED} -o wide`, 0],
    [`--count-by ${LAST_APPLIED}`, 0],
    [`--match ${LAST_APPLIED} --where @.data.password --set a=b -o jsonl -v 9`, 0],
    [`--all --copy ${LAST_APPLIED}=copy -o jsonl`, 1],
    [`--all --remove ${LAST_APPLIED} --save-plan plan --no-journal`, 1],
    [`--all --rename ${LAST_APPLIED}=copy --dry-run --no-journal`, 0],
  ];
  let allOutput = '';
  for (const [args, exitCode] of runs) {
    const { code, stdout, stderr } = await cluster.run(`secrets ${args}`);
    expect(code, args).toBe(exitCode);
    allOutput += stdout + stderr;
  }
  expect(allOutput).toContain('<redacted>');
  expect(allOutput + [...cluster.journals(), 'plan'].map(cluster.read).join('')).not.toMatch(
    new RegExp(`hunter2|${btoa('hunter2')}`),
  );
  expect((await cluster.run('secrets -o json')).stdout).toContain(btoa('hunter2'));
  expect((await cluster.records(`secrets --all --remove ${LAST_APPLIED} --no-journal`)).results).toEqual({
    a: 'changed',
  });
});
