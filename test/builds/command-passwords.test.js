import { expect, test } from 'vitest';
import { withoutPasswords, withoutPasswordsOf } from '../../src/builds/command-passwords.ts';

test.for([
  ['helm template c --set db.password=PW,owner=a', 'helm template c --set db.password=<redacted>,owner=a'],
  ["helm template c --set 'db.password=PW PW' -f a.yaml", "helm template c --set 'db.password=<redacted>' -f a.yaml"],
  ['helm template c --set apiKey="PW PW" -f a.yaml', 'helm template c --set apiKey=<redacted> -f a.yaml'],
  ['GITHUB_TOKEN=PW make render', 'GITHUB_TOKEN=<redacted> make render'],
  ['helm template c --password  PW --repo r', 'helm template c --password  <redacted> --repo r'],
  [`helm template c --set-json 'db={"secret":"PW"}'`, `helm template c --set-json 'db={"secret":"<redacted>"}'`],
  ['kustomize build https://me:PW@example.com/r', 'kustomize build https://<redacted>@example.com/r'],
  ["curl -H 'Authorization: Bearer PW' example.com", "curl -H 'Authorization: Bearer <redacted>' example.com"],
])('hides the password in %s', ([command, name]) => {
  expect(withoutPasswords(command)).toBe(name);
});

test.for(['helm template shop charts/shop -f secrets.yaml --set owner=a', 'helm template c --pass-credentials -f a'])(
  'keeps %s',
  (command) => {
    expect(withoutPasswords(command)).toBe(command);
  },
);

test("hides the command's passwords in its error message", () => {
  expect(withoutPasswordsOf("helm --password 'open sesame'", 'bad: open sesame')).toBe('bad: <redacted>');
});
