import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { useOracles } from '../../support/oracles.js';
import { mapText, repositoryIn, service } from '../../support/source-trees.js';

const BUILD = 'helm template shop chart -f prod.yaml';
const values = (annotations) => mapText('annotations', annotations, '');
const template = (name) =>
  `${service(name)}  {{- with .Values.annotations }}\n  annotations:\n    {{- toYaml . | nindent 4 }}\n  {{- end }}\n`;
const CHART = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'chart/templates/web.yaml': template('web'),
  'chart/values.yaml': values({ owner: 'nobody', tier: 'free' }),
  'prod.yaml': values({ owner: 'a' }),
};

async function edit({ local, skip }, files, args, build = BUILD) {
  useOracles(local, skip, 'kubernetes-helm');
  const repository = repositoryIn(local, files);
  const outcome = await repository.run(['--build', build, '--in-place', ...args.split(' ')]);
  expect(repository.temporaryFiles()).toEqual([]);
  return { ...outcome, changed: repository.changedFiles(), repository };
}

test('a value changes in the values that win, and a new key goes beside it', async ({ local, skip }) => {
  const { changed, stderr } = await edit({ local, skip }, CHART, '--match owner=a --set owner=b --set pager=p');
  expect(changed, stderr).toEqual({ 'prod.yaml': values({ owner: 'b', pager: 'p' }) });
});

test("a rename also reaches the chart's default", async ({ local, skip }) => {
  const { changed, stderr } = await edit({ local, skip }, CHART, '--rename owner=team');
  expect(changed, stderr).toEqual({
    'prod.yaml': values({ team: 'a' }),
    'chart/values.yaml': values({ team: 'nobody', tier: 'free' }),
  });
});

test.for([
  ['--remove owner', { owner: null }, { tier: 'free' }],
  ['--rename owner=team', { team: 'a', owner: null }, { team: 'a', tier: 'free' }],
])('%s deletes a default from outside the repository with null', async ([args, written, built], { local, skip }) => {
  for (const [name, text] of Object.entries(CHART)) local.write(name, text);
  const build = `helm template shop ${local.path('chart')} -f prod.yaml`;
  const { changed, stderr, repository } = await edit({ local, skip }, { 'prod.yaml': CHART['prod.yaml'] }, args, build);
  expect(changed, stderr).toEqual({ 'prod.yaml': values(written) });
  expect(await repository.annotations(build)).toEqual({ web: built });
});

test('a value that is only a default outside the repository fails, and names the map to write it in', async ({
  local,
  skip,
}) => {
  for (const [name, text] of Object.entries(CHART)) local.write(name, text);
  const build = `helm template shop ${local.path('chart')} -f prod.yaml`;
  const { code, changed, stderr } = await edit(
    { local, skip },
    { 'prod.yaml': CHART['prod.yaml'] },
    '--match tier=free --set tier=gold',
    build,
  );
  expect([code, changed, stderr]).toEqual([
    1,
    {},
    expect.stringContaining('first write the key under .annotations in prod.yaml'),
  ]);
});

test('a scalar of the values is changed where it is written', async ({ local, skip }) => {
  const files = {
    ...CHART,
    'chart/templates/web.yaml': service('web', { owner: '{{ .Values.team }}' }),
    'prod.yaml': 'team: accounts\n',
  };
  const { changed, stderr } = await edit({ local, skip }, files, '--match owner=accounts --set owner=billing');
  expect(changed, stderr).toEqual({ 'prod.yaml': 'team: billing\n' });
});

test.for([
  [
    'typed in a template',
    { 'chart/templates/web.yaml': service('web', { owner: 'a' }) },
    /owner at chart\/templates\/web.yaml:6: no map/,
  ],
  [
    'shared with another object',
    { 'chart/templates/api.yaml': template('api') },
    /owner at prod.yaml:2: that place also feeds .* of service\/api/,
  ],
])('a value that is %s fails, with its line', async ([, files, message], { local, skip }) => {
  const { code, changed, stderr } = await edit(
    { local, skip },
    { ...CHART, ...files },
    'service web --match owner=a --set owner=b',
  );
  expect([code, changed, stderr]).toEqual([1, {}, expect.stringMatching(message)]);
});

test('a random password and a random name are left out of the comparison, with a warning', async ({ local, skip }) => {
  const secret =
    'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db-{{ randAlpha 8 | lower }}\nstringData:\n  password: {{ randAlpha 20 }}\n';
  const { code, changed, stderr } = await edit(
    { local, skip },
    { ...CHART, 'chart/templates/secret.yaml': secret },
    '--match owner=a --set owner=b',
  );
  expect([code, changed], stderr).toEqual([0, { 'prod.yaml': values({ owner: 'b' }) }]);
  expect(stderr).toMatch(/2 values differ from one build to the next.*\.metadata\.name.*\.stringData\.password/s);
});

test('a failed comparison changes no file, and names a field of a Secret without its data', async ({ local, skip }) => {
  const secret =
    'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  url: hunter2@{{ .Values.annotations.owner }}\n';
  const { code, changed, stdout, stderr } = await edit(
    { local, skip },
    { ...CHART, 'chart/templates/secret.yaml': secret },
    '--match owner=a --set owner=b',
  );
  expect([code, changed]).toEqual([1, {}]);
  expect(stderr).toMatch(/owner at prod.yaml:2: in a trial build, the edit also changes .stringData.url of secret\/db/);
  expect(stdout + stderr).not.toContain('hunter2');
});

test("a build that fails with the edit changes no file, and shows the build's message", async ({ local, skip }) => {
  const files = {
    ...CHART,
    'chart/templates/check.yaml': '{{ if eq .Values.annotations.owner "b" }}{{ fail "b is no team" }}{{ end }}',
  };
  const { code, changed, stderr } = await edit({ local, skip }, files, '--match owner=a --set owner=b');
  expect([code, changed, stderr]).toEqual([1, {}, expect.stringMatching(/fails with the edit.*b is no team/s)]);
});

test.for([
  ['on the next line', 'annotations:\n  owner: a\npassword: hunter2'],
  ['on the same line', '{"password":"hunter2","annotations":{"owner":"a"},"token":"hunter2"}'],
])('the diff of a dry run does not show a password %s', async ([, text], { local, skip }) => {
  const { code, changed, stdout, stderr } = await edit(
    { local, skip },
    { ...CHART, 'prod.yaml': text },
    '--match owner=a --set owner=b --set pager=p --dry-run',
  );
  expect([code, changed], stderr).toEqual([0, {}]);
  expect(stdout).toMatch(/\+ owner: "?b.*\+\+\+ prod.yaml\n@@.*\n\+.*pager/s);
  expect(stdout + stderr).not.toContain('hunter2');
});

test("a chart's checksum of an edited ConfigMap fails the edit, and is named as the reason", async ({
  local,
  skip,
}) => {
  const files = {
    ...CHART,
    'chart/templates/settings.yaml': template('settings').replace('Service', 'ConfigMap'),
    'chart/templates/web.yaml': `apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  template:\n    metadata:\n      annotations:\n        checksum/config: {{ include (print $.Template.BasePath "/settings.yaml") . | sha256sum }}\n`,
  };
  const { code, changed, stderr } = await edit({ local, skip }, files, '--match owner=a --set owner=b');
  expect([code, changed], stderr).toEqual([1, {}]);
  expect(stderr).toMatch(
    /owner at prod.yaml:2: in a trial build, the edit also changes .*checksum\/config.* of deployment.apps\/web.* from "\w{64}" to "\w{64}", so its pods would restart/,
  );
});

const withOwnValues = (name, kind) =>
  `${service(name).replace('Service', kind)}  annotations: {{ toJson .Values.${name}.annotations }}\n`;
const checksumOf = (name) => `{{ include (print $.Template.BasePath "/${name}.yaml") . | sha256sum }}`;
const SEVERAL_MAPS = {
  'chart/Chart.yaml': CHART['chart/Chart.yaml'],
  'chart/templates/api.yaml': withOwnValues('api', 'Service'),
  'chart/templates/settings.yaml': withOwnValues('settings', 'ConfigMap'),
  'chart/templates/login.yaml': withOwnValues('login', 'Secret'),
  'prod.yaml':
    'web:\n  annotations: &own\n    owner: a\napi:\n  annotations: *own\nsettings:\n  annotations: {owner: a}\nlogin:\n  annotations: {owner: a}\n',
};

test.for([
  ['a checksum', `sum: ${checksumOf('settings')}`, { settings: 7 }],
  ['two checksums', `one: ${checksumOf('settings')}, two: ${checksumOf('login')}`, { settings: 7, login: 9 }],
  ['a failure', '{{ if ne .Values.settings.annotations.owner "a" }}{{ fail "no" }}{{ end }}', { settings: 7 }],
])('%s is blamed on the edits that cause it, and the others work', async ([, entries, lines], { local, skip }) => {
  const web = `${withOwnValues('web', 'Deployment').replace('v1', 'apps/v1')}spec:\n  template:\n    metadata:\n      annotations: { ${entries} }\n`;
  const files = { ...SEVERAL_MAPS, 'chart/templates/web.yaml': web };
  const args = '--match owner=a --set owner=b';
  const { code, changed, stdout, repository } = await edit({ local, skip }, files, `${args} -o jsonl`);
  expect([code, changed]).toEqual([1, {}]);
  const records = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const failed = records.filter(({ result }) => result === 'failed');
  const blamed = failed.map(({ name, reason }) => [name, Number(/owner at prod.yaml:(\d+)/.exec(reason)[1])]);
  expect(Object.fromEntries(blamed)).toEqual(lines);

  const others = records.filter((record) => !failed.includes(record)).map(({ kind }) => kind.toLowerCase());
  const rest = await repository.run(['--build', BUILD, '--in-place', others.join(), ...args.split(' ')]);
  expect(rest.code, rest.stderr).toBe(0);
});

test('a value that shows through a null in a merged map is edited, or fails as shared', async ({ local, skip }) => {
  const ownMaps = (owner) => `web:\n  annotations: {owner: ${owner}}\napi:\n  annotations: {owner: ${owner}}\n`;
  const merging = (name) =>
    `${service(name)}  annotations: {{ merge (dict) .Values.${name}.annotations .Values.annotations | toJson }}\n`;
  const files = {
    ...CHART,
    'chart/templates/web.yaml': merging('web'),
    'chart/templates/api.yaml': merging('api'),
    'chart/values.yaml': ownMaps('x'),
    'prod.yaml': values({ owner: 'a' }) + ownMaps(null),
  };
  const { code, changed, stderr, repository } = await edit({ local, skip }, files, 'service web --rename owner=team');
  expect([code, changed], stderr).toEqual([1, {}]);
  expect(stderr).toMatch(/owner at prod.yaml:2: that place also feeds .* of service\/api/);

  const both = await repository.run(['--build', BUILD, '--in-place', '--rename', 'owner=team']);
  expect(await repository.annotations(BUILD), both.stderr).toEqual({ web: { team: 'a' }, api: { team: 'a' } });
});
