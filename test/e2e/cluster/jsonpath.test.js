import { expect } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { configMap } from '../../support/objects.js';

const PRINT_OWNERS = '-o jsonpath={.items[*].metadata.annotations.owner}';

test('-o jsonpath prints the values after the change, in a dry run, an edit and an undo', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' }, b: { owner: 'other' } });
  expect(await cluster.run(`cm ${HANDOVER} --dry-run ${PRINT_OWNERS}`)).toMatchObject({ code: 0, stdout: 'new' });
  expect(await cluster.run(`cm ${HANDOVER} ${PRINT_OWNERS}`)).toMatchObject({ code: 0, stdout: 'new' });
  expect(await cluster.run(`--undo last ${PRINT_OWNERS}`)).toMatchObject({ code: 0, stdout: 'old' });
});

test('with --local, -o jsonpath prints every document, including those that do not match', async ({ local }) => {
  const input = [configMap('a', { owner: 'old' }), configMap('b', { owner: 'other' })].map((item) =>
    JSON.stringify(item),
  );
  const run = await local.run(`-f - --local ${HANDOVER} ${PRINT_OWNERS}`, { input: input.join('\n---\n') });
  expect(run).toMatchObject({ code: 0, stdout: 'new other' });
});

test('a syntax error in -o jsonpath is reported before any request is sent', async ({ cluster }) => {
  let requests = 0;
  await cluster.proxy(() => void requests++);
  const run = await cluster.run(`cm ${HANDOVER} -o jsonpath={.items[}`);
  expect(run).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('position 8') });
  expect(requests).toBe(0);
});

test('if -o jsonpath fails after an edit, the summary and the undo command are still printed', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const run = await cluster.run(`cm ${HANDOVER} -o jsonpath=x{.items[3]}`);
  expect(run).toMatchObject({ code: 1, stdout: '' });
  expect(run.stderr).toMatch(/1 changed.*--undo.*position 10: index 3 is out of range for a list of 1/s);
  expect(await cluster.owners()).toEqual({ a: 'new' });
});

test('-o jsonpath prints control characters unchanged to a pipe, and escapes them on a terminal', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'x\x1b]0;title\x07' } });
  expect((await cluster.run(`cm a ${PRINT_OWNERS}`)).stdout).toBe('x\x1b]0;title\x07');
  const { stdout } = await cluster.terminal(`kubectl annotate-where cm a ${PRINT_OWNERS}`).done;
  expect(stdout).toContain(String.raw`x\u001b]0;title\u0007`);
});

test('only metadata is fetched if the -o jsonpath template reads no other field', async ({ cluster }) => {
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
