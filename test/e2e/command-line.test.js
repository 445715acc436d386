import { expect } from 'vitest';
import { version } from '../../package.json';
import { helpText } from '../../src/cli/help.ts';
import { flagsByName, mainFlags } from '../../src/flags.ts';
import { HANDOVER, test } from '../support/fixtures.js';

test('--help opens with examples', async ({ local }) => {
  const { code, stdout } = await local.run('--help', { env: { LANG: 'de_DE' } });
  expect(code).toBe(0);
  expect(stdout.split('\n')[2]).toBe('Examples:');
  expect(stdout).toMatch(/-l, --selector SELECTOR +A label selector/);
});

test('-h has the examples of --help, and one line for each flag to know first', async ({ local }) => {
  const [short, full] = await Promise.all([local.run('-h'), local.run('--help')]);
  expect([short.code, short.stderr]).toEqual([0, '']);
  const [introduction, flags, ending] = short.stdout.split(/^The flags to know first:\n(.*?)\n\n/ms);
  expect(full.stdout).toContain(introduction);
  expect(flags.split('\n').map((line) => /--([\w-]+)/.exec(line)?.[1])).toEqual(mainFlags);
  expect(ending).toBe('For every flag and the exit codes, use --help.\n');
  expect(short.stdout.split('\n').length).toBeLessThanOrEqual(40);
  expect(await local.run('svc -Ah')).toEqual(short);
  expect(await local.run('-h --help')).toEqual(full);
});

test.for([80, 100])('at %i columns, the help fits, leads with ten flags and names all', async (columns) => {
  const help = await helpText(columns);
  expect(help.split('\n').filter((line) => line.length > columns)).toEqual([]);
  const first = /^The flags to know first:\n(.*?)\n\n/ms.exec(help)[1];
  expect([...first.matchAll(/^ {2}(?:-\w,| {3}) --([\w-]+)/gm)].map(([, name]) => name)).toEqual(mainFlags);
  expect(mainFlags).toHaveLength(10);
  const named = help.slice(help.indexOf(first)).match(/(?<=--)[\w-]+/g);
  expect([...flagsByName.keys()].filter((name) => !named.includes(name))).toEqual([]);
});

test("--version is the package's", async ({ local }) => {
  expect(await local.run('--version')).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
});

test('with no kubeconfig it says so, and guesses no server', async ({ local }) => {
  const { code, stderr } = await local.run('svc');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: no kubeconfig was found/)]);
});

test('a stack trace is shown only with -v', async ({ local }) => {
  expect((await local.run('svc')).stderr).not.toContain('    at ');
  expect((await local.run('svc -v 1')).stderr).toContain('    at ');
});

test('a usage error exits 2, and shows control characters escaped', async ({ local }) => {
  const { code, stdout, stderr } = await local.run(['svc', '--where', '@.a \x1b[2J \u009b \u202e']);
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(/^[ -~\n]+$/);
});

test('--interactive without a terminal is a usage error', async ({ local }) => {
  expect(await local.run(`svc ${HANDOVER} -i`, { input: 'y\n' })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('needs a terminal'),
  });
});

test('a broken kubeconfig is named without quoting it', async ({ local }) => {
  local.write('kubeconfig', 'users:\n- user: {token: "hunter2\n');
  const { code, stderr } = await local.run('svc');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/cannot read the kubeconfig .*line \d/)]);
  expect(stderr).not.toContain('hunter2');
});

test.for([
  ['Latin-1', () => Buffer.from('é,b\n', 'latin1'), /not UTF-8/],
  ['UTF-16', () => Buffer.from('a,b\n', 'utf16le'), /not UTF-8/],
  ['too large', () => Buffer.alloc(33 * 2 ** 20, 'a,b\n'), /limit of 32 MiB/],
])('a map that is %s exits 2', async ([, content, cause], { local }) => {
  local.write('map.csv', content());
  expect(await local.run('svc --map owner=map.csv')).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
});

test.for([
  ['svc --context a --context b', '--context', ': "b"'],
  ['svc -n a --namespace b', '--namespace', ': "b"'],
  ['--undo a --undo b', '--undo', ': "b"'],
  ['--apply-plan a --apply-plan b', '--apply-plan', ': "b"'],
  [`svc ${HANDOVER} --dry-run --dry-run=none`, '--dry-run', ': "none"'],
  ['svc --token hunter1 --token hunter2', '--token', ''],
  ['svc --password hunter1 --password hunter2', '--password', ''],
  ['svc -s ftp://a:hunter1@127.0.0.1 -s ftp://a:hunter2@127.0.0.1 --kubeconfig missing', '--server', ''],
])('%s warns that only the last value counts', async ([args, flag, shown], { local }) => {
  const { stderr } = await local.run(args);
  expect(stderr).toContain(
    `Warning: ${flag} is given with different values, and only the last counts${shown} [repeated-flag]\n`,
  );
  expect(stderr).not.toContain('hunter');
});

test('the same value twice, and a flag that repeats, get no warning', async ({ local }) => {
  expect((await local.run('svc -n a -n a --match a --match b')).stderr).not.toContain('Warning');
});
