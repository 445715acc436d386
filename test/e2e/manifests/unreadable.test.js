import { symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { HEAD } from '../../support/manifests.js';

const manifest = (name) => `${HEAD}metadata:\n  name: ${name}\n  annotations:\n    owner: old\n`;
const onlyForKubectl = `${manifest('b')}  finalizers: [cat, -]\n`;

test.for([
  ['that only kubectl parses', () => onlyForKubectl],
  [
    'that only kubectl parses, with {{ }} inside a string,',
    () => `${onlyForKubectl}data:\n  a: |\n    {{ if $x }}\n    b: {{ $y }}\n`,
  ],
  ['in Latin-1', () => Buffer.from(`# é\n${manifest('b')}`, 'latin1')],
  ['in UTF-16 with no byte order mark', () => Buffer.from(manifest('b'), 'utf16le')],
  ['that is too large', () => '#\n'.repeat(9 * 2 ** 20) + manifest('b')],
  ['behind a broken link', undefined],
])('in a folder, a manifest %s makes the run exit 1', async ([, content], { local }) => {
  local.write('deploy/a.yaml', manifest('a'));
  if (content) local.write('deploy/b.yaml', content());
  else symlinkSync('gone.yaml', local.path('deploy/b.yaml'));
  const failure = { code: 1, stderr: expect.stringMatching(/error: .*\[unreadable-manifest\]\n.*b\.yaml/) };

  expect(await local.run('-f deploy --local --match !owner --max-matches 0')).toMatchObject(failure);
  expect(await local.run(`-f deploy --local ${HANDOVER}`)).toMatchObject({ ...failure, stdout: '' });
  expect(await local.run(`-f deploy --in-place ${HANDOVER}`)).toMatchObject(failure);
  expect(local.read('deploy/a.yaml')).toContain('owner: new');
});

test('an unreadable manifest makes the run exit 1 when -f selects objects in a cluster', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' }, b: { owner: 'old' } });
  cluster.write('deploy/a.yaml', manifest('a'));
  cluster.write('deploy/b.yaml', onlyForKubectl);
  expect(await cluster.run(`-f deploy ${HANDOVER}`)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/error: .*\[unreadable-manifest\]\n.*b\.yaml/),
  });
  expect(await cluster.owners()).toEqual({ a: 'new', b: 'old' });
});

test("templates and other tools' files share one warning", async ({ local }) => {
  const others = {
    'chart/templates/sub/a.yaml': onlyForKubectl,
    'jinja.yaml': `{% if a %}\n${manifest('j')}{% endif %}\n`,
    'loose.yaml': `${HEAD}metadata:\n  name: {{ .Release.Name }}-a\n  labels:\n    {{- include "a" . }}\n    a: b\n`,
    'tsconfig.json': '{\n  // a: comment\n  "a": [1,, 2]\n}\n',
  };
  for (const [name, text] of Object.entries(others)) local.write(`repo/${name}`, text);
  local.write('repo/chart/Chart.yaml', 'apiVersion: v2\nname: a\n');
  expect(await local.run('-f repo -R --local --match !owner --max-matches 0')).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(
      /^Warning: left alone 4 templates or other files .*\n( {2}repo\/.*:\d: .*\n){4}Nothing matched.*\n$/,
    ),
  });
});

test('cache folders are skipped and listed in the summary, unless -f names them', async ({ local }) => {
  const cached = ['repo/.terraform/a.yaml', 'repo/node_modules/x/a.yaml'];
  for (const file of ['repo/a.yaml', ...cached]) local.write(file, manifest('a'));
  expect((await local.run(`-f repo -R --in-place ${HANDOVER}`)).stderr).toContain(
    '1 changed, of 1 object (in repo; caches not read: repo/.terraform, repo/node_modules).',
  );
  expect(cached.map(local.read)).toEqual([manifest('a'), manifest('a')]);
  expect((await local.run(`-f repo -f repo/node_modules -R --in-place ${HANDOVER}`)).stderr).toContain(
    'not read: repo/.terraform).',
  );
  expect(local.read(cached[1])).toContain('owner: new');
});
