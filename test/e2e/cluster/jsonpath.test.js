import { expect } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { configMap } from '../../support/objects.js';

const OWNERS = '-o jsonpath={.items[*].metadata.annotations.owner}';

test('a template sees the objects as a preview, an edit and an undo leave them', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' }, b: { owner: 'other' } });
  expect(await cluster.run(`cm ${HANDOVER} --dry-run ${OWNERS}`)).toMatchObject({ code: 0, stdout: 'new' });
  expect(await cluster.run(`cm ${HANDOVER} ${OWNERS}`)).toMatchObject({ code: 0, stdout: 'new' });
  expect(await cluster.run(`--undo last ${OWNERS}`)).toMatchObject({ code: 0, stdout: 'old' });
});

test('a template sees every document of --local', async ({ local }) => {
  const input = [configMap('a', { owner: 'old' }), configMap('b', { owner: 'other' })].map((item) =>
    JSON.stringify(item),
  );
  const run = await local.run(`-f - --local ${HANDOVER} ${OWNERS}`, { input: input.join('\n---\n') });
  expect(run).toMatchObject({ code: 0, stdout: 'new other' });
});

test('a template that does not parse sends no request', async ({ cluster }) => {
  let requests = 0;
  await cluster.proxy(() => void requests++);
  const run = await cluster.run(`cm ${HANDOVER} -o jsonpath={.items[}`);
  expect(run).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('position 8') });
  expect(requests).toBe(0);
});

test('a template that fails leaves an edit its summary and its undo command', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const run = await cluster.run(`cm ${HANDOVER} -o jsonpath=x{.items[3]}`);
  expect(run).toMatchObject({ code: 1, stdout: '' });
  expect(run.stderr).toMatch(/1 changed.*--undo.*position 10: index 3 is out of range for a list of 1/s);
  expect(await cluster.owners()).toEqual({ a: 'new' });
});

test('control characters are exact in a pipe, and escaped on a terminal', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'x\x1b]0;title\x07' } });
  expect((await cluster.run(`cm a ${OWNERS}`)).stdout).toBe('x\x1b]0;title\x07');
  const { stdout } = await cluster.terminal(`kubectl annotate-where cm a ${OWNERS}`).done;
  expect(stdout).toContain(String.raw`x\u001b]0;title\u0007`);
});

test('only metadata is fetched for a template that reads nothing else', async ({ cluster }) => {
  await cluster.create({ ...configMap('a', { owner: 'old' }), data: { size: 'big' } });
  let isMetadataOnly;
  await cluster.proxy((request) => {
    if (request.isList) isMetadataOnly = Boolean(request.headers.accept?.includes('PartialObjectMetadata'));
  });
  for (const [template, stdout, expected] of [
    ['{range .items[*]}{.apiVersion}/{.kind}/{.metadata.name}{end}', 'v1/ConfigMap/a', true],
    ['{.items[?(@.metadata.annotations.owner=="old")].metadata.name}', 'a', true],
    ['{.items[?(@.data.size)].metadata.name}', 'a', false],
    ["{.items[*]['metadata.name','data.size']}", 'a big', false],
    ['{..size}', 'big', false],
  ]) {
    const run = await cluster.run(['cm', '--match', 'owner', '-o', `jsonpath=${template}`]);
    expect([run.stdout, isMetadataOnly], template).toEqual([stdout, expected]);
  }
});
