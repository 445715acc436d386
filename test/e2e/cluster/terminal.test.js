import { expect, vi } from 'vitest';
import { HANDOVER, many, test } from '../../support/fixtures.js';

const command = `kubectl annotate-where cm ${HANDOVER}`;

test.for([
  ['y\n', 0, 'new'],
  ['\n', 0, 'old'],
  ['\x04', 0, 'old'],
  ['\x03', 130, 'old'],
])(
  '--interactive shows the preview and the context, and handles the answer %j',
  async ([answer, exitCode, owner], { cluster }) => {
    await cluster.seed({ a: { owner: 'old' } });
    const { child, output, done } = cluster.terminal(`${command} -i`);
    await vi.waitUntil(() => output.stdout.includes('[y/N]'), 30_000);
    expect(output.stdout).toContain('\x1b[32m  + owner: new');
    expect(output.stdout).toContain('Change 1 object in context "local"');
    child.stdin.write(answer);
    expect([(await done).code, await cluster.owners()]).toEqual([exitCode, { a: owner }]);
  },
);

test('on a terminal, a spinner shows the progress, and NO_COLOR turns colour off', async ({ cluster }) => {
  await cluster.seed(many(3));
  const preview = await cluster.terminal(`${command} --dry-run`, { NO_COLOR: '1' }).done;
  expect(preview.stdout).toMatch(/Listed \d objects/);
  expect(preview.stdout.split('\x1b').filter((part) => /^\[[\d;]*m/.test(part))).toEqual([]);
  expect((await cluster.terminal(`${command} --qps 4`).done).stdout).toMatch(/Patched [12] of 3/);
});

test('control characters in text from the cluster are escaped in the output', async ({ cluster }) => {
  const controlCharacters = 'a\x1b[2J\u009b\u202e\r\nb';
  await cluster.seed({ a: { owner: controlCharacters } });
  for (const args of ['', '-o wide', '-o jsonl', '-o json', '-o yaml', '--count-by owner', '--set owner=x --dry-run']) {
    const { stdout } = await cluster.run(`cm --match owner ${args}`);
    expect(stdout, args).toMatch(/^[ -~\n]*\[2J[ -~\n]*$/);
  }
  expect((await cluster.records('cm --match owner')).records[0].annotations.owner).toBe(controlCharacters);
});
