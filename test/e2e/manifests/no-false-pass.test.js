import { symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { configMap } from '../../support/objects.js';

const CHECK = '--match !owner --check';
const manifestWithOwner = (name) => JSON.stringify(configMap(name, { owner: 'old' }));
const noManifestFailure = (source) => ({
  code: 1,
  stderr: expect.stringContaining(`the check read no manifest from ${source}`),
});

test.for(['', '# only a comment\n---\n', 'Error: the build failed\n', '{"apiVersion":"v1","kind":"List","items":[]}'])(
  'a check fails on the input %j, and a query does not',
  async (input, { local }) => {
    local.write('folder/a.yaml', input);
    expect(await local.run(`-f - --local ${CHECK}`, { input })).toMatchObject(noManifestFailure('standard input'));
    expect(await local.run(`-f folder --in-place ${HANDOVER} --check`)).toMatchObject(noManifestFailure('folder'));
    expect((await local.run('-f - --local --match !owner', { input })).code).toBe(0);
  },
);

test('a check fails on a folder with no manifest files', async ({ local }) => {
  local.write('folder/README', '');
  expect(await local.run(`-f folder --local ${CHECK}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('folder has no .yaml'),
  });
  expect((await local.run('-f folder --local --match !owner')).code).toBe(2);
});

test('a check fails on an empty pipe even if another -f has a manifest, but not on an empty file', async ({
  local,
}) => {
  local.write('a.yaml', manifestWithOwner('a'));
  local.write('empty.yaml', '');
  expect(await local.run(`-f - -f a.yaml --local ${CHECK}`)).toMatchObject(noManifestFailure('standard input'));
  expect((await local.run(`-f empty.yaml -f a.yaml --local ${CHECK}`)).code).toBe(0);
  expect((await local.run(`svc -f a.yaml --local ${CHECK}`)).code).toBe(0);
});

test('with --nested, a check accepts input that has only a map outside any object', async ({ local }) => {
  const check = (input) => local.run('-f - --local --nested --match old --check', { input });
  expect((await check('podAnnotations: {new: x}\n')).code).toBe(0);
  expect(await check('')).toMatchObject(noManifestFailure('standard input'));
});

test('a check of a cluster fails if -f has no manifest', async ({ cluster }) => {
  expect(await cluster.run(`-f - ${CHECK}`)).toMatchObject(noManifestFailure('standard input'));
});

test.for(['yaml', 'json', 'jsonpath={.items[*]}'])(
  'an edit with --local and -o %s prints no documents if the number of matches is outside its limits',
  async (output, { local }) => {
    local.write(
      'a.yaml',
      [manifestWithOwner('a'), manifestWithOwner('b'), JSON.stringify(configMap('c'))].join('\n---\n'),
    );
    local.write('rules.yaml', { rules: [{ match: 'owner=old', set: 'owner=new', 'max-matches': 1 }] });
    for (const edit of [`${HANDOVER} --max-matches 1`, `${HANDOVER} --min-matches 3 --dry-run`, '--rules rules.yaml']) {
      expect(await local.run(`-f a.yaml --local ${edit} -o ${output}`)).toEqual({
        code: 3,
        stdout: '',
        stderr: expect.stringContaining('No documents were printed'),
      });
    }
    const query = await local.run(`-f a.yaml --local --match owner --max-matches 1 -o ${output}`);
    expect(query).toMatchObject({ code: 3, stdout: expect.stringContaining('ConfigMap') });
  },
);

test.for([
  '--undo PATH',
  '--apply-plan PATH',
  '--inspect PATH',
  'cm --table PATH',
  'cm --rules PATH',
  'cm --map a=PATH',
  'cm --match a\tin\t@PATH',
])('%s says plainly why it cannot read a file', async (command, { local }) => {
  local.write('folder/file', '');
  const { code, stderr } = await local.run(command.replace('PATH', 'folder'));
  expect([code, stderr]).toEqual([2, expect.stringContaining('cannot read folder: it is a folder, not a file')]);
});

test('a file used as a folder, a link loop and a long name are explained in plain words', async ({ local }) => {
  local.write('file', '');
  symlinkSync('loop', local.path('loop'));
  expect((await local.run('cm --rules file/a')).stderr).toContain('file/a: a part of its path is a file');
  expect((await local.run('-f loop --local')).stderr).toContain('loop: its symbolic links form a loop');
  expect((await local.run(`cm --rules ${'a'.repeat(300)}`)).stderr).toMatch(/a: name too long/);
});
