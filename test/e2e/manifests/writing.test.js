import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { countOf, HANDOVER, test } from '../../support/fixtures.js';
import { HEAD } from '../../support/manifests.js';

const manifest = (name) => `${HEAD}metadata:\n  name: ${name}\n  annotations:\n    owner: old # é😀\n`;
const largeManifest = Array.from({ length: 100 }, (_, index) => manifest(`m${index}`)).join('---\n');
/** Limits the file size to imitate a full disk: the first write is incomplete, and the next one fails. */
const withFileSizeLimit = (args) => `ulimit -f 4; kubectl-annotate_where ${args}`;

test('on a full disk, the original file is kept', async ({ local }) => {
  local.write('deploy/a.yaml', largeManifest);
  expect(await local.shell(withFileSizeLimit(`-f deploy --in-place ${HANDOVER}`))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('100 objects failed: cannot write its file: EFBIG'),
  });
  expect([readdirSync(local.path('deploy')), local.read('deploy/a.yaml')]).toEqual([['a.yaml'], largeManifest]);
});

test('the run fails if stdout is a file on a full disk', async ({ local }) => {
  local.write('a.yaml', largeManifest);
  expect(await local.shell(withFileSizeLimit(`-f a.yaml --local ${HANDOVER} >out`))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cannot write the results: EFBIG'),
  });
  expect((await local.shell(`kubectl-annotate_where -f a.yaml --local ${HANDOVER} >out`)).code).toBe(0);
  expect(local.read('out')).toBe(largeManifest.replaceAll('old', 'new'));
});

test('on a full disk, --save-plan keeps the older plan file', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  await cluster.run(`cm ${HANDOVER} --save-plan plan`);
  const older = cluster.read('plan');
  expect(
    await cluster.shell(withFileSizeLimit(`cm --all --set note=${'x'.repeat(5000)} --save-plan plan`)),
  ).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cannot write the plan plan: EFBIG'),
  });
  expect(cluster.read('plan')).toBe(older);
});

test('two runs on one folder each report exactly the changes that the files hold', async ({ local }) => {
  const files = Array.from({ length: 500 }, (_, index) => local.write(`deploy/${index}.yaml`, manifest(`m${index}`)));
  const keys = ['first', 'second'];
  // Each run reads the folder and then waits on its pipe, so that both write at once.
  const start = (key) => `kubectl-annotate_where -f deploy -f ${key} --in-place --set ${key}=x -o jsonl >${key}.out &`;
  await local.shell(`mkfifo first second; ${keys.map(start).join(' ')} exec 3>first 4>second; exec 3>&- 4>&-; wait`);

  const reported = keys.map((key) => local.read(`${key}.out`).split('"result":"changed"').length - 1);
  const filesHaveKey = (key) => files.map((file) => local.read(file).includes(`${key}: x`));
  expect(keys.map((key) => countOf(filesHaveKey(key), true))).toEqual(reported);
  expect([reported[0] + reported[1], readdirSync(local.path('deploy')).length]).toEqual([500, 500]);
});

test("another run's temporary file is neither overwritten nor removed", async ({ local }) => {
  local.write('a.yaml', manifest('a'));
  local.write('.a.yaml.draft', 'theirs');
  expect(await local.run(`-f a.yaml --in-place ${HANDOVER}`)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/another run is writing.*delete .*\.a\.yaml\.draft/),
  });
  expect([local.read('a.yaml'), local.read('.a.yaml.draft')]).toEqual([manifest('a'), 'theirs']);
});

const encodings = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-16LE': (text) => Buffer.from(text, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(text, 'utf16le').swap16(),
};
const textWithBom = `\uFEFF${manifest('a')}`.replaceAll('\n', '\r\n');

test.for(Object.keys(encodings))('--in-place keeps %s and its byte order mark', async (name, { local }) => {
  const file = local.write('a.yaml', encodings[name](textWithBom));
  expect((await local.run(`-f a.yaml --in-place ${HANDOVER}`)).code).toBe(0);
  expect(readFileSync(file)).toEqual(encodings[name](textWithBom.replace('old', 'new')));
});

test.for(['deploy/a.yaml', 'deploy/b.json', 'deploy'])(
  'kubectl reads what --local prints for %s in UTF-16',
  async (source, { cluster }) => {
    const json = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'b', annotations: { owner: 'old' } } };
    cluster.write('deploy/a.yaml', encodings['UTF-16LE'](textWithBom));
    cluster.write('deploy/b.json', encodings['UTF-16BE'](`\uFEFF${JSON.stringify(json)}`));
    await cluster.kubectl('create -f -', (await cluster.run(`-f ${source} --local ${HANDOVER}`)).stdout);
    expect(Object.values(await cluster.owners())).toEqual(source === 'deploy' ? ['new', 'new'] : ['new']);
  },
);
