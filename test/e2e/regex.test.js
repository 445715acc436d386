import { expect, vi } from 'vitest';
import { test } from '../support/fixtures.js';
import { configMap } from '../support/objects.js';

/** A pattern such as `^(a+)+$` backtracks almost forever on this value. */
const SLOW_VALUE = `${'a'.repeat(50)}!`;

test.concurrent.for([
  ['--match', 'owner=~^(a+)+$', '--set', 'b=1'],
  ['--where', String.raw`@.metadata.annotations.owner =~ /^(?=a)(A+)+\1$/i`, '--set', 'b=1'],
  ['--replace', 'owner=/^(a+)+$/x/'],
])(
  'a regular expression in %s that passes the time limit fails the run, and nothing is written',
  async (args, { local, expect }) => {
    const content = JSON.stringify(configMap('trap', { owner: SLOW_VALUE }));
    local.write('a.json', content);
    const { code, stderr } = await local.run(['-f', 'a.json', '--in-place', ...args]);
    expect([code, local.read('a.json')]).toEqual([1, content]);
    expect(stderr).toMatch(/limit of 2 seconds, on a value of 51 characters\n.*configmap\/trap/);
    expect(stderr).not.toContain(SLOW_VALUE);
  },
);

test('a signal ends a search in which every value is slow, but none passes the time limit', async ({ cluster }) => {
  const slow = Array.from({ length: 500 }, (_, index) => [`c${index}`, { owner: `${'a'.repeat(20)}!${index}` }]);
  await cluster.seed(Object.fromEntries(slow));
  const { child, output, done } = cluster.launch('cm --match owner=~^(a+)+$ -v 1');
  await vi.waitFor(() => expect(output.stderr).toContain('/configmaps'), 20_000);
  child.kill('SIGTERM');
  expect(await done).toMatchObject({ code: 143, stderr: expect.stringContaining('Interrupted. Nothing was written.') });
});
