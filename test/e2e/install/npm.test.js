import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { version } from '../../../package.json';
import { copyCheckout, npmEnv } from '../../support/checkout.js';
import { HANDOVER, plane, test } from '../../support/fixtures.js';

async function expectInstalls(cluster, source) {
  const prefix = cluster.path('prefix');
  expect(
    await cluster.exec(['npm', 'install', '--global', `--prefix=${prefix}`, source], { env: npmEnv }),
  ).toMatchObject({ code: 0 });
  rmSync(cluster.path('checkout'), { recursive: true });
  expect(readdirSync(path.join(prefix, 'lib/node_modules/kubectl-annotate-where')).sort()).toEqual([
    'LICENSE',
    'README.md',
    'dist',
    'package.json',
  ]);

  symlinkSync(process.execPath, path.join(prefix, 'bin/node'));
  const installed = { env: { PATH: [path.join(prefix, 'bin'), plane.binaries].join(path.delimiter) } };
  await cluster.seed({ a: { owner: 'old' } });
  expect(await cluster.run(`cm ${HANDOVER}`, installed)).toMatchObject({ code: 0, stdout: 'configmap/a annotated\n' });
  expect((await cluster.exec('kubectl-annotate-where --version', installed)).stdout).toBe(`${version}\n`);
  expect((await cluster.exec('kubectl __complete annotate-where cm -o ya', installed)).stdout).toBe('yaml\n:4\n');
}

test('the tarball of npm pack installs a working command', async ({ cluster }) => {
  await cluster.exec(['npm', 'pack', `--pack-destination=${cluster.folder}`], {
    cwd: copyCheckout(cluster),
    env: npmEnv,
  });
  await expectInstalls(cluster, `./kubectl-annotate-where-${version}.tgz`);
});

test('a git URL installs a working command', { timeout: 300_000 }, async ({ cluster }) => {
  const checkout = copyCheckout(cluster, { installed: false });
  await cluster.shell(
    'git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm test',
    { cwd: checkout },
  );
  await expectInstalls(cluster, `git+${pathToFileURL(checkout)}`);
});
