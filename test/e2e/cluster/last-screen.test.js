import { stripVTControlCharacters } from 'node:util';
import { expect, vi } from 'vitest';
import { test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';

const EDIT = 'deploy --pod-template --match inject=false --set inject=true';
const ENDING = /Changes:\s+30 {2}pod template inject: false → true\s+Warning: 30 objects: the pod template changes/;
const lastScreen = (text) => stripVTControlCharacters(text).trimEnd().split('\n').slice(-12).join('\n');

test('a dry run, the question of -i and --inspect all end with the grouped changes and then the warnings', async ({
  cluster,
}) => {
  const names = Array.from({ length: 30 }, (_, index) => `app-${index}`);
  await cluster.create(...names.map((name) => workload('Deployment', name, { template: { inject: 'false' } })));

  const { stdout } = await cluster.shell(`kubectl annotate-where ${EDIT} --save-plan plan 2>&1`);
  expect(lastScreen(stdout)).toMatch(ENDING);
  expect(stdout.match(/Warning/g)).toHaveLength(1);
  const inspected = await cluster.run('--inspect plan');
  expect([lastScreen(inspected.stdout), inspected.stderr]).toEqual([expect.stringMatching(ENDING), '']);

  const { child, output, done } = cluster.terminal(`kubectl annotate-where ${EDIT} -i`);
  await vi.waitFor(() => expect(output.stdout).toContain('[y/N]'), 30_000);
  expect(lastScreen(output.stdout)).toMatch(ENDING);
  child.stdin.write('n\n');
  expect((await done).code).toBe(0);
});

test('a preview that fails still gives the warnings that it held back', async ({ cluster }) => {
  const { code, stderr } = await cluster.run('gizmos --all --set a={.metadata.name} --dry-run');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^Warning: .*--set-from.*error: the server has no type/s)]);
});
