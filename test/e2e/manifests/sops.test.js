import { expect } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { useOracles } from '../../support/oracles.js';

const secret = (name) =>
  `apiVersion: v1\nkind: Secret\nmetadata:\n    name: ${name}\n    annotations:\n        owner: old\n        token: abc\nstringData:\n    a: b\n`;
const plaintext = `${secret('a')}---\n${secret('b')}`;
const ONLY_DATA = '--encrypted-regex "^(stringData|token|password)$"';

async function encrypt(local, skip, flags) {
  useOracles(local, skip, 'go-sops', 'age');
  local.env.SOPS_AGE_KEY_FILE = local.path('key');
  local.write('plaintext.yaml', plaintext);

  const encryption = await local.shell(
    `age-keygen -o key && sops ${flags.join(' ')} --age $(age-keygen -y key) -e plaintext.yaml >s.yaml`,
  );
  expect(encryption, encryption.stderr).toMatchObject({ code: 0 });
  return local.read('s.yaml');
}

test.for([
  ['all of it is signed', [ONLY_DATA], HANDOVER],
  ['all of it is encrypted', [''], '--set a=b'],
  ['the new key would have to be encrypted', [ONLY_DATA, '--mac-only-encrypted'], '--set password=x'],
  ['an encrypted key would be renamed', [ONLY_DATA, '--mac-only-encrypted'], '--rename token=other'],
  ['an encrypted key would be removed', [ONLY_DATA, '--mac-only-encrypted'], '--remove token'],
  [
    'only other keys may be unencrypted',
    ['--unencrypted-regex "^(apiVersion|kind|name)$"', '--mac-only-encrypted'],
    '--set a=b',
  ],
])('a SOPS file is not edited if %s', async ([, flags, edit], { local, skip }) => {
  const before = await encrypt(local, skip, flags);
  const { code, stderr } = await local.run(`-f s.yaml --in-place ${edit}`);
  expect([code, local.read('s.yaml')]).toEqual([1, before]);
  expect(stderr).toMatch(/cannot be matched.*2 objects failed: SOPS would no longer decrypt/s);
});

test('plain text that SOPS does not sign is edited, and the file still decrypts', async ({ local, skip }) => {
  await encrypt(local, skip, [ONLY_DATA, '--mac-only-encrypted']);
  expect((await local.run(`-f s.yaml --in-place ${HANDOVER}`)).code).toBe(0);
  expect((await local.exec('sops decrypt s.yaml')).stdout).toBe(plaintext.replaceAll('old', 'new'));
});

test('the command that the error suggests edits a SOPS file', async ({ local, skip }) => {
  await encrypt(local, skip, [ONLY_DATA]);
  const [suggestedCommand] = /EDITOR=.*FILE/.exec((await local.run(`-f s.yaml --in-place ${HANDOVER}`)).stderr);
  await local.shell(
    suggestedCommand
      .replace('kubectl annotate-where', 'kubectl-annotate_where')
      .replace('EDITS', HANDOVER)
      .replace('FILE', 's.yaml'),
  );
  expect((await local.exec('sops decrypt s.yaml')).stdout).toBe(plaintext.replaceAll('old', 'new'));
});
