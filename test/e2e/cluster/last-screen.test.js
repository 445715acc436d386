import { stripVTControlCharacters } from 'node:util';
import { expect, vi } from 'vitest';
import { test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';

const EDIT = 'deploy --pod-template --match inject=false --set inject=true';
const CHANGES_THEN_WARNING =
  /Changes:\s+30 {2}pod template inject: false → true\s+Warning: 30 objects: the pod template changes/;
const lastLines = (text) => stripVTControlCharacters(text).trimEnd().split('\n').slice(-12).join('\n');

test('a dry run, the prompt of -i and --inspect all end with the grouped changes and then the warnings', async ({
  cluster,
}) => {
  const names = Array.from({ length: 30 }, (_, index) => `app-${index}`);
  await cluster.create(...names.map((name) => workload('Deployment', name, { template: { inject: 'false' } })));

  const { stdout } = await cluster.shell(`kubectl annotate-where ${EDIT} --save-plan plan 2>&1`);
  expect(lastLines(stdout)).toMatch(CHANGES_THEN_WARNING);
  expect(stdout.match(/Warning/g)).toHaveLength(1);
  const inspected = await cluster.run('--inspect plan');
  expect([lastLines(inspected.stdout), inspected.stderr]).toEqual([expect.stringMatching(CHANGES_THEN_WARNING), '']);

  const { child, output, done } = cluster.terminal(`kubectl annotate-where ${EDIT} -i`);
  await vi.waitFor(() => expect(output.stdout).toContain('[y/N]'), 30_000);
  expect(lastLines(output.stdout)).toMatch(CHANGES_THEN_WARNING);
  child.stdin.write('n\n');
  expect((await done).code).toBe(0);
});

test('a dry run that fails still prints the warnings that it had collected', async ({ cluster }) => {
  const { code, stderr } = await cluster.run('gizmos --all --set a={.metadata.name} --dry-run');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^Warning: .*--set-from.*error: the server has no type/s)]);
});
