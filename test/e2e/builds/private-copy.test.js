import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, vi } from 'vitest';
import { test } from '../../support/fixtures.js';

const WEB = 'apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n  annotations:\n    owner: a\n';
const COMMIT = 'git add . && git -c user.name=t -c user.email=t@t commit -qm one';

/** A git repository in `repo`, and an empty folder for the copy. */
async function setUp(local, script = 'true') {
  local.write('repo/apps/web.yaml', WEB);
  local.env.TMPDIR = local.path('temporary');
  const { code, stderr } = await local.shell(`mkdir temporary && cd repo && git init -q && ${script}`);
  expect(code, stderr).toBe(0);
}

async function sourceOf(local, source, cwd = 'repo') {
  const { records, stderr } = await local.records([...source, '--local', '--match', 'owner=a'], {
    cwd: local.path(cwd),
  });
  expect(stderr).not.toContain('cannot find');
  expect(readdirSync(local.env.TMPDIR)).toEqual([]);
  return records.map(({ file, line }) => `${file}:${line}`).join();
}

const MANY_FILES = 'mkdir -p big && (cd big && seq 600 | xargs touch) && echo "big\n.env" > .gitignore';

test('a big ignored folder is left out, and a small ignored file is copied', async ({ local }) => {
  await setUp(local, `${MANY_FILES} && touch .env`);
  const command = 'ls -d .env big >> "$SEEN"; cat apps/web.yaml';
  local.env.SEEN = local.path('seen');
  expect(await sourceOf(local, ['--build', command])).toBe('apps/web.yaml:6');
  expect(local.read('seen')).toBe('.env\nbig\n.env\n');
});

test('a big ignored folder is copied for a build that needs it', async ({ local }) => {
  await setUp(local, MANY_FILES);
  expect(await sourceOf(local, ['--build', 'cat big/1 apps/web.yaml'])).toBe('apps/web.yaml:6');
});

test('a command can use git, which sees the copy as its work tree', async ({ local }) => {
  await setUp(local, `${COMMIT} && git tag v1 && git worktree add -q ../linked`);
  const command = 'git describe --tags >&2 && cd "$(git rev-parse --show-toplevel)" && cat $(git ls-files)';
  expect(await sourceOf(local, ['--build', command], 'repo/apps')).toBe('web.yaml:6');
  expect(await sourceOf(local, ['--build', command], 'linked')).toBe('apps/web.yaml:6');
});

test('a command can name the repository by its absolute path, and a file beside it', async ({ local }) => {
  await setUp(local, 'touch ../beside');
  const command = `cat ../beside ${realpathSync(local.path('repo/apps/web.yaml'))}`;
  expect(await sourceOf(local, ['--build', command])).toBe('apps/web.yaml:6');
});

test('links inside the repository lead to the real source, also absolute ones', async ({ local }) => {
  local.write('repo/apps/kustomization.yaml', 'resources: [web.yaml]\n');
  local.write('repo/prod/kustomization.yaml', 'resources: [../links/apps]\n');
  await setUp(local, 'mkdir links && ln -s "$PWD/apps" links/apps && ln -s nowhere broken && ln -s . circle');
  expect(await sourceOf(local, ['-k', 'prod'])).toBe('apps/web.yaml:6');
  expect(await sourceOf(local, ['--build', 'cat links/apps/web.yaml'])).toBe('apps/web.yaml:6');
});

test('no marker is written through a link to outside the repository', async ({ local }) => {
  const outside = local.write('outside/db.yaml', WEB.replace('owner: a', 'owner: z'));
  await setUp(local, 'ln -s ../outside folder && ln -s ../outside/db.yaml file.yaml && mkfifo pipe.yaml');
  const before = statSync(outside).ctimeMs;
  const command = 'cat folder/db.yaml; echo ---; cat file.yaml; echo ---; cat apps/web.yaml';
  expect(await sourceOf(local, ['--build', command])).toBe('apps/web.yaml:6');
  expect(statSync(outside).ctimeMs).toBe(before);
});

test('a folder that the build makes read-only does not keep the copy', async ({ local }) => {
  await setUp(local);
  const command = 'mkdir -p cache/module && chmod 500 cache; cat apps/web.yaml';
  expect(await sourceOf(local, ['--build', command])).toBe('apps/web.yaml:6');
  await local.shell('chmod 700 repo/cache');
});

test.for(['SIGINT', 'SIGTERM', 'SIGHUP'])('the copy is private, and %s removes it', async (signal, { local }) => {
  await setUp(local);
  const command = 'if grep -q zz-trace apps/web.yaml; then touch "$STARTED"; sleep 100; fi; cat apps/web.yaml';
  const { child, done } = local.launch(['--build', command, '--local', '--match', 'owner=a'], {
    cwd: local.path('repo'),
    env: { STARTED: local.path('started') },
  });
  await vi.waitUntil(() => existsSync(local.path('started')), 60_000);
  const [copy] = readdirSync(local.env.TMPDIR);
  expect(statSync(path.join(local.env.TMPDIR, copy)).mode & 0o777).toBe(0o700);
  child.kill(signal);
  expect((await done).code).not.toBe(0);
  expect(readdirSync(local.env.TMPDIR)).toEqual([]);
  expect(local.read('repo/apps/web.yaml')).toBe(WEB);
});
