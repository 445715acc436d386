import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { extract } from 'tar';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { version } from '../../../package.json';
import { platformOf, root } from '../../../scripts/lib/paths.js';
import { isSelfContained } from '../../../scripts/package/archive.js';
import { copyCheckout } from '../../support/checkout.js';
import { HANDOVER, plane, test } from '../../support/fixtures.js';

const sha256 = (file) => createHash('sha256').update(readFileSync(file)).digest('hex');
const platformsOf = ({ spec }) =>
  spec.platforms.map(({ selector: { matchLabels } }) => `${matchLabels.os}-${matchLabels.arch}`);

test('plugin.yaml has one entry for each of the five platforms', () => {
  const template = parse(readFileSync(path.join(root, 'plugin.yaml'), 'utf8'));
  expect(platformsOf(template)).toEqual([
    'linux-amd64',
    'linux-arm64',
    'darwin-amd64',
    'darwin-arm64',
    'windows-amd64',
  ]);
  expect(template.spec.platforms.map(({ uri }) => /(\w+-\w+)\.(tar\.gz|zip)$/.exec(uri)[1])).toEqual(
    platformsOf(template),
  );
});

test('the archive installs as krew installs it, and does the main job with no Node on PATH', async ({
  cluster,
  skip,
}) => {
  if (!isSelfContained(process.config.variables)) skip('the running Node is not an official build');
  const checkout = copyCheckout(cluster);
  expect(
    await cluster.exec('node scripts/package.js --base-url https://example.com/v/', { cwd: checkout }),
  ).toMatchObject({ code: 0 });

  const manifest = parse(cluster.read('checkout/release/annotate-where.yaml'));
  expect(manifest).toMatchObject({
    apiVersion: 'krew.googlecontainertools.github.com/v1alpha2',
    kind: 'Plugin',
    metadata: { name: 'annotate-where' },
    spec: { version: `v${version}`, shortDescription: expect.stringMatching(/^.{1,50}$/) },
  });
  expect(platformsOf(manifest)).toEqual([platformOf(process)]);
  const [{ uri, sha256: checksum, files, bin }] = manifest.spec.platforms;
  const archive = path.join(checkout, 'release', uri.replace('https://example.com/v/', ''));
  expect(sha256(archive)).toBe(checksum);

  const [unpacked, store, links] = ['unpacked', 'my krew/store', 'my krew/bin'].map(cluster.path);
  for (const folder of [unpacked, store, links]) mkdirSync(folder, { recursive: true });
  const types = new Set();
  await extract({ file: archive, cwd: unpacked, onReadEntry: ({ type }) => types.add(type) });
  expect([[...types].sort(), files]).toEqual([['Directory', 'File'], [{ from: '*', to: '.' }]]);
  for (const name of readdirSync(unpacked)) renameSync(path.join(unpacked, name), path.join(store, name));
  symlinkSync(path.join(store, bin), path.join(links, 'kubectl-annotate_where'));
  expect(readdirSync(store)).toEqual(expect.arrayContaining(['LICENSE', 'NODE-LICENSE', 'THIRD-PARTY-LICENSES']));
  expect(sha256(path.join(store, 'node'))).toBe(sha256(process.execPath));
  const { components } = JSON.parse(readFileSync(path.join(store, 'lib/sbom.cdx.json'), 'utf8'));
  expect(components.at(-1)).toMatchObject({ name: 'node', version: process.versions.node });

  symlinkSync(path.join(plane.binaries, 'kubectl'), path.join(links, 'kubectl'));
  const installed = { env: { PATH: links } };
  await cluster.seed({ a: { owner: 'old' } });
  expect((await cluster.run('--version', installed)).stdout).toBe(`${version}\n`);
  expect(await cluster.run(`cm ${HANDOVER} --max-matches 0`, installed)).toMatchObject({ code: 3 });
  expect(await cluster.run(`cm ${HANDOVER}`, installed)).toMatchObject({ code: 0, stdout: 'configmap/a annotated\n' });

  const completionLine = /^printf .*kubectl_complete-annotate_where.*$/m.exec(
    readFileSync(path.join(root, 'docs/install.md'), 'utf8'),
  )[0];
  await cluster.shell(completionLine, { env: { KREW_ROOT: cluster.path('my krew') } });
  expect((await cluster.exec('kubectl __complete annotate-where cm --match ow', installed)).stdout).toBe('owner\n:6\n');

  await cluster.proxy((request) => request.hang(run.child.kill('SIGTERM')));
  const run = cluster.launch('cm', installed);
  expect((await run.done).code).toBe(143);
});
