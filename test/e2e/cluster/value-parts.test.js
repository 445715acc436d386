import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { configMap, service, workload } from '../../support/objects.js';

const BEFORE = { allow: 'first, old', config: '{ "timeout": 5, "id": 12345678901234567890 }' };
const AFTER = { allow: 'first, new', config: '{ "timeout": 10, "id": 12345678901234567890 }' };
const EDIT = '--match config:.timeout=5 --set config:.timeout:=10 --remove-item allow=old --add-item allow=new';

test('previews show the item and the member, while records, plans and undo have whole values', async ({ cluster }) => {
  await cluster.seed({ a: BEFORE });
  const lines = ['- allow item: old', '+ allow item: new', '- config:.timeout: 5', '+ config:.timeout: 10'];
  for (const args of [`cm ${EDIT} --save-plan p`, '--apply-plan p --dry-run']) {
    const { stdout } = await cluster.run(args);
    expect(stdout.match(/[-+] .*/g)).toEqual(lines);
  }
  expect((await cluster.run(`cm ${EDIT} --check`)).code).toBe(3);

  const { records } = await cluster.records('--apply-plan p');
  expect(records[0].changes).toMatchObject(['allow', 'config'].map((key) => ({ from: BEFORE[key], to: AFTER[key] })));
  expect(await cluster.annotations()).toEqual({ a: AFTER });
  expect((await cluster.run('--undo last')).code).toBe(0);
  expect(await cluster.annotations()).toEqual({ a: BEFORE });
});

test('after a conflict, the item and the member that someone else added are kept', async ({ cluster }) => {
  await cluster.seed({ a: BEFORE });
  const theirs = { allow: 'first, old, theirs', config: '{"theirs":1,"timeout":5}' };
  const proxy = await cluster.proxy(
    (request) => request.isPatch && request.attempt === 1 && cluster.meddle('a', { annotations: theirs }),
  );
  expect((await cluster.run(`cm ${EDIT}`)).code).toBe(0);
  expect(proxy.conflicts()).toHaveLength(1);
  expect(await cluster.annotations()).toEqual({
    a: { allow: 'first, theirs, new', config: '{"theirs":1,"timeout":10}' },
  });
  expect((await cluster.run('--undo last')).code).toBe(0);
  expect(await cluster.annotations()).toEqual({ a: theirs });
});

test('an item that has become the last one by the time of the patch is not removed', async ({ cluster }) => {
  await cluster.seed({ a: BEFORE });
  await cluster.proxy(
    (request) => request.isPatch && request.attempt === 1 && cluster.meddle('a', { annotations: { allow: 'old' } }),
  );
  expect((await cluster.records('cm a --remove-item allow=old')).results).toEqual({ a: 'failed' });
  expect((await cluster.annotations()).a.allow).toBe('old');
});

test('a plan whose template found several values has version 3, and notices when they change', async ({ cluster }) => {
  const withData = (name) => ({ ...configMap(name), data: { x: '1', y: '2' } });
  await cluster.create(withData('a'), withData('b'));
  const versionOfPlan = async (edit, file) => {
    await cluster.run(`cm a b --add-item ${edit} --save-plan ${file}`);
    return JSON.parse(cluster.read(file).split('\n')[0]).version;
  };
  expect(await versionOfPlan('k=1', 'literal')).toBe(1);
  expect(await versionOfPlan('k={.data.x}', 'one')).toBe(2);
  expect(await versionOfPlan('k={.data.*}', 'several')).toBe(3);

  await cluster.kubectl('patch cm b -p {"data":{"z":"3"}}');
  expect((await cluster.records('--apply-plan several')).results).toEqual({ a: 'changed', b: 'failed' });
  expect(await cluster.annotations()).toEqual({ a: { k: '1,2' }, b: {} });
});

test.for(['--pod-template', '--nested'])('%s edits items and members in a pod template', async (flag, { cluster }) => {
  await cluster.create(workload('Deployment', 'web', { template: BEFORE }));
  const { code, stderr } = await cluster.run(`deploy ${flag} ${EDIT}`);
  expect(code, stderr).toBe(0);
  expect((await cluster.get('deploy web')).spec.template.metadata.annotations).toEqual(AFTER);
});

test('an edit that breaks JSON is warned of before anything is written', async ({ cluster }) => {
  await cluster.seed({ a: BEFORE });
  const { code, stderr } = await cluster.run('cm a --replace config=/5,/10,,/ --warnings-as-errors=json-broken');
  expect([code, stderr]).toEqual([1, expect.stringContaining('[json-broken]')]);
  expect(await cluster.annotations()).toEqual({ a: BEFORE });
});

test('an item template that finds nothing in any object is warned of', async ({ cluster }) => {
  await cluster.create(service('a'));
  const stderrOf = async (field) => (await cluster.run(`svc a --add-item k={.spec.${field}[*].port} --dry-run`)).stderr;
  expect(await stderrOf('prots')).toContain('[no-items-found]');
  expect(await stderrOf('ports')).not.toContain('[no-items-found]');
});
