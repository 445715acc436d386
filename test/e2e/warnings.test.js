import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { HANDOVER, test } from '../support/fixtures.js';

const HELM = { 'meta.helm.sh/release-name': 'shop' };
const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    owner: old
    pager: "a\\n::error::b"
spec:
  template:
    metadata:
      annotations:
        owner: old
`;

/** `level ruleId file:line` for each result. */
function resultsOf({ stdout }) {
  const { version, runs } = JSON.parse(stdout);
  expect(version).toBe('2.1.0');
  return runs[0].results.map(({ level, ruleId, locations }) => {
    const { artifactLocation, region } = locations?.[0].physicalLocation ?? {};
    return [level, ruleId, artifactLocation && `${artifactLocation.uri}:${region?.startLine}`]
      .filter(Boolean)
      .join(' ');
  });
}

test('a warning is printed with its code, and by itself does not fail the run', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old', ...HELM } });
  const run = await cluster.run(`cm ${HANDOVER} --warnings-as-errors=object-deleted`);
  expect([run.code, run.stderr]).toEqual([0, expect.stringMatching(/^Warning: .* \[helm-managed\]$/m)]);
  expect(await cluster.owners()).toEqual({ a: 'new' });
});

test.for(['--warnings-as-errors', '--warnings-as-errors=object-deleted,helm-managed'])(
  '%s stops all writes, and saves no plan',
  async (flag, { cluster }) => {
    await cluster.seed({ a: { owner: 'old', ...HELM }, b: { owner: 'old' } });
    expect(await cluster.records(`cm ${HANDOVER} ${flag}`)).toMatchObject({
      code: 1,
      results: { a: 'skipped', b: 'skipped' },
    });
    expect([await cluster.owners(), cluster.journals()]).toEqual([{ a: 'old', b: 'old' }, []]);
    expect((await cluster.run(`cm ${HANDOVER} ${flag} --save-plan plan`)).code).toBe(1);
    expect(existsSync(cluster.path('plan'))).toBe(false);
  },
);

test('a plan whose object is gone is stopped too, and a canary is not', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' }, b: { owner: 'old' }, c: { owner: 'old' } });
  await cluster.run(`cm ${HANDOVER} --save-plan plan`);
  expect((await cluster.run('--apply-plan plan --limit 1 --warnings-as-errors')).code).toBe(0);
  await cluster.remove('c');
  expect((await cluster.run('--apply-plan plan --warnings-as-errors')).code).toBe(1);
  expect(await cluster.owners()).toEqual({ a: 'new', b: 'old' });
});

test('a warning during the write fails the run, which still ends', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' }, b: { owner: 'old' } });
  await cluster.proxy(async (request) => {
    if (request.isPatch && request.name === 'a') await cluster.remove('a');
  });
  expect(await cluster.records(`cm ${HANDOVER} --warnings-as-errors`)).toMatchObject({
    code: 1,
    results: { a: 'skipped', b: 'changed' },
  });
});

test('a key that would be left behind stops --in-place and --local', async ({ local }) => {
  local.write('web.yaml', DEPLOYMENT);
  for (const mode of ['--in-place', '--local', '--local -o yaml']) {
    const run = await local.run(`-f web.yaml ${mode} ${HANDOVER} --warnings-as-errors`);
    expect([run.code, run.stderr]).toEqual([1, expect.stringContaining('web.yaml:12')]);
    expect(run.stdout).not.toContain('apiVersion');
  }
  expect(local.read('web.yaml')).toBe(DEPLOYMENT);
});

test('-o sarif has each change, finding, failure and warning on its own line', async ({ local }) => {
  local.write('my app/web.yaml', DEPLOYMENT);
  local.write('rules.yaml', {
    rules: [
      { name: 'hand over', match: 'owner=old', set: 'owner=new', remove: 'pager' },
      { name: 'has an owner', match: 'owner' },
    ],
  });
  const check = await local.run(['-f', 'my app', '--local', '--rules', 'rules.yaml', '--check', '-o', 'sarif']);
  expect([check.code, resultsOf(check)]).toEqual([
    3,
    [
      'error has an owner my%20app/web.yaml:6',
      'error hand over my%20app/web.yaml:6',
      'error hand over my%20app/web.yaml:7',
      'warning left-in-nested-map my%20app/web.yaml:12',
    ],
  ]);
  const failure = await local.run(['-f', 'my app', '--local', '--all', '--set', 'pager=x', '--dry-run', '-o', 'sarif']);
  expect([failure.code, resultsOf(failure)]).toEqual([
    1,
    [expect.stringMatching(/^error [a-z-]+ my%20app\/web.yaml:7$/)],
  ]);
});

test('-o sarif names live objects, and is a whole document when nothing matches', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old', ...HELM } });
  expect(resultsOf(await cluster.run(`cm ${HANDOVER} --dry-run -o sarif`))).toEqual([
    'note pending-change',
    'warning helm-managed',
  ]);
  expect(resultsOf(await cluster.run('cm --match owner=nobody -o sarif'))).toEqual([]);
});

test('a mistake in a rules file is marked on its line, and a wrong flag prints no result', async ({ local }) => {
  local.write('web.yaml', DEPLOYMENT);
  local.write('rules.yaml', 'rules:\n- match: owner\n  sett: a=b\n');
  const run = await local.run('-f web.yaml --local --rules rules.yaml --check -o github');
  expect([run.code, run.stdout]).toEqual([
    2,
    expect.stringMatching(/^::error file=rules.yaml,line=3,title=invalid-input::.*\n$/),
  ]);
  expect(await local.run(`-f web.yaml --in-place ${HANDOVER} -o sarif`)).toMatchObject({ code: 2, stdout: '' });
});

test('in -o github, no value and no file name becomes a command', async ({ local }) => {
  local.write('::error::a.yaml', DEPLOYMENT);
  const { stdout, stderr } = await local.run('-f ::error::a.yaml --local --match owner --match pager -o github');
  expect(stdout.match(/^::\w+ [^:]*(?=::)/gm)).toEqual([
    '::notice file=%3A%3Aerror%3A%3Aa.yaml,line=6,title=match',
    '::warning file=%3A%3Aerror%3A%3Aa.yaml,line=12,title=left-in-nested-map',
  ]);
  expect(stdout.split('\n')).toHaveLength(3);
  expect(stderr).not.toMatch(/^\s*::/m);
});
