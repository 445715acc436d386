import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { findOnPath } from '../../scripts/lib/paths.js';
import { quoteForPosix, quoteForWindows, spellForShells } from '../../src/text/shells.ts';

const onWindows = (value) => spellForShells(`kubectl --where=${quoteForPosix(value)}`, 'win32');

test('a POSIX command stays as it is on other systems', () => {
  expect(spellForShells(`kubectl 'a b' "$TOKEN"`, 'linux')).toEqual([{ command: `kubectl 'a b' "$TOKEN"` }]);
});

test.each([
  ['a=b', 'a=b'],
  ['C:\\Users\\Jo Doe\\a.jsonl', '"C:\\Users\\Jo Doe\\a.jsonl"'],
  ['a,b', '"a,b"'],
  ['@a', '"@a"'],
  ["it's a & b", `"it's a & b"`],
  ['-a.b', '"-a.b"'],
  ['', '""'],
])('cmd.exe and PowerShell share one command for %j', (value, word) => {
  expect(onWindows(value)).toEqual([{ command: `kubectl --where=${word}` }]);
  expect(quoteForWindows(value)).toBe(word);
});

test.each([
  ['%OS%', '^%^"OS^"^%', 'PowerShell', `--where='%OS%'`],
  ["$it's", `"$it's"`, 'PowerShell', `--where='$it''s'`],
  ['"a|b"', '^"\\^"a^|b\\^"^"', 'PowerShell 7.3 or later', `--where='"a|b"'`],
])('each shell gets its own command for %j', (value, cmdWord, shell, powerShellWords) => {
  expect(onWindows(value)).toEqual([
    { shell: 'cmd.exe', command: `kubectl --where=${cmdWord}` },
    { shell, command: `kubectl ${powerShellWords}` },
  ]);
});

test.each([
  ['a=="b c"', '^"a==\\^"b c\\^"^"', '"a==\\"b c\\""'],
  ['C:\\a b\\', '"C:\\a b\\\\"', '"C:\\a b\\\\"'],
])('PowerShell before 7.3 needs a command of its own for %j', (value, cmdWord, verbatimWord) => {
  expect(onWindows(value)).toEqual([
    { shell: 'cmd.exe', command: `kubectl --where=${cmdWord}` },
    { shell: 'PowerShell 7.3 or later', command: `kubectl --where='${value}'` },
    { shell: 'older PowerShell', command: `kubectl --% --where=${verbatimWord}` },
  ]);
});

test('a line break can be written only for PowerShell', () => {
  expect(onWindows('a\n$b')).toEqual([{ shell: 'PowerShell', command: 'kubectl --where="a`n`$b"' }]);
});

test("a credential is a variable in each shell's own syntax", () => {
  expect(spellForShells('kubectl --token="$TOKEN"', 'win32')).toEqual([
    { shell: 'cmd.exe', command: 'kubectl --token="%TOKEN%"' },
    { shell: 'PowerShell', command: 'kubectl --token="$env:TOKEN"' },
  ]);
});

test('a real PowerShell passes each value on unchanged', ({ skip }) => {
  if (!findOnPath('pwsh')) skip('pwsh is not on PATH');
  const values = [
    'a.b:c',
    'C:\\a b\\c',
    'C:\\a b\\',
    'C:\\a\\',
    'a,b',
    '@a',
    "it's ‘x’",
    '“x”',
    '$a `b',
    '%PATH%',
    '-a.b',
    'a=="b c"',
    '"a|b" && 5%',
    'a\n$b',
    '(a);{b}#',
  ];
  // `Legacy` is how versions before 7.3 pass arguments.
  const modes = { 'cmd.exe': [], 'PowerShell 7.3 or later': ['Standard'], 'older PowerShell': ['Legacy'] };
  const cases = values.flatMap((value) => {
    const word = quoteForPosix(value);
    return spellForShells(`PROGRAM ${word} --where=${word}`, 'win32').flatMap(({ shell, command }) =>
      (modes[shell] ?? ['Legacy', 'Standard']).map((mode) => ({ value, mode, command })),
    );
  });
  const program = `& '${process.execPath}' -p 'JSON.stringify(process.argv.slice(1))' x`;
  const script = cases.map(
    ({ mode, command }) => `$PSNativeCommandArgumentPassing = '${mode}'\n${command.replace('PROGRAM', program)}`,
  );
  const encoded = Buffer.from(script.join('\n'), 'utf16le').toString('base64');
  const env = { ...process.env, POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
  const { stdout } = spawnSync('pwsh', ['-NoProfile', '-EncodedCommand', encoded], { encoding: 'utf8', env });
  expect(
    stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(cases.map(({ value }) => ['x', value, `--where=${value}`]));
}, 60_000);
