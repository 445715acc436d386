import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { create } from 'tar';
import { expect, onTestFinished } from 'vitest';
import { findBinaries } from '../../../scripts/lib/binaries.js';
import { test } from '../../support/fixtures.js';

const programNames = ['etcd', 'kube-apiserver', 'kubectl'];

/** Serves an archive with the same folder structure as an envtest release, on a loopback port. */
async function serveRelease(local) {
  for (const name of programNames) local.write(`controller-tools/envtest/${name}`, `#!/bin/sh\necho ${name}\n`, 0o755);
  await create({ file: local.path('release.tgz'), cwd: local.folder, gzip: true }, ['controller-tools']);
  const archive = readFileSync(local.path('release.tgz'));
  const downloads = [];
  const server = createServer((request, response) => response.end(archive, () => downloads.push(request.url)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/envtest.tar.gz`;
  return {
    downloads,
    env: { XDG_CACHE_HOME: local.path('cache') },
    release: { version: 'v1', url, sha512: createHash('sha512').update(archive).digest('hex') },
  };
}

test('with no conda, the envtest release is downloaded once and cached', async ({ local }) => {
  const { downloads, ...source } = await serveRelease(local);
  const folder = await findBinaries(source);
  expect([readdirSync(folder).sort(), (await local.exec([`${folder}/etcd`])).stdout]).toEqual([programNames, 'etcd\n']);
  expect([await findBinaries(source), downloads.length]).toEqual([folder, 1]);
});

test('a download with the wrong hash is refused, and leaves no files in the cache', async ({ local }) => {
  const { env, release } = await serveRelease(local);
  await expect(findBinaries({ env, release: { ...release, sha512: '0'.repeat(128) } })).rejects.toThrow(
    /pinned SHA-512/,
  );
  expect(readdirSync(local.path('cache/kubectl-annotate-where'))).toEqual([]);
});

test('if KUBEBUILDER_ASSETS is set, nothing is downloaded', async ({ local }) => {
  const { downloads, env, release } = await serveRelease(local);
  const KUBEBUILDER_ASSETS = local.path('controller-tools/envtest');
  expect([await findBinaries({ env: { ...env, KUBEBUILDER_ASSETS }, release }), downloads]).toEqual([
    KUBEBUILDER_ASSETS,
    [],
  ]);
});
