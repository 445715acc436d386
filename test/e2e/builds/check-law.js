import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { createPatch } from 'diff';
import { CORE_SCHEMA, load, loadAll } from 'js-yaml';
import { expect } from 'vitest';
import { applyJob, changesBetween, mapsIn } from '../../support/builds/jobs.js';
import { PASSWORD, REMOTE_URL, sourceNameOf } from '../../support/builds/kustomize-tree.js';
import { confirmedReason } from '../../support/builds/refusals.js';

/** A generated tree on disk, in a folder that is the repository because no git work tree is around it. */
export function openRepository(sandbox, tree) {
  const cwd = sandbox.path('work/repository');
  const remote = sandbox.path('work/remote');
  const temporaryFolder = sandbox.path('tmp');
  mkdirSync(temporaryFolder, { recursive: true });
  const write = (files = {}) => {
    for (const [name, text] of Object.entries(files)) {
      sandbox.write(path.join(cwd, name), text.replaceAll(REMOTE_URL, `file://${remote}`));
    }
  };
  write(tree.files);
  if (tree.hasRemoteBase) {
    const commit = 'git -c user.name=test -c user.email=test@example.com commit -qm base';
    execFileSync('sh', ['-c', `git init -qb main && git add . && ${commit}`], { cwd: remote, env: sandbox.env });
  }
  return {
    tree,
    write,
    /** Every file in and beside the repository. */
    read: () =>
      Object.fromEntries(
        readdirSync(path.dirname(cwd), { recursive: true, withFileTypes: true })
          .filter((entry) => entry.isFile() && !entry.parentPath.includes('.git'))
          .map((entry) => path.join(entry.parentPath, entry.name))
          .map((file) => [path.relative(cwd, file), readFileSync(file, 'utf8')]),
      ),
    /** Each build's objects, or its error. */
    build: () =>
      Promise.all(
        tree.builds.map(async (build) => {
          const { code, stdout, stderr } = await sandbox.exec(build.command, { cwd });
          if (code !== 0) return { build, error: stderr };
          return { build, objects: loadAll(stdout, { schema: CORE_SCHEMA }).filter(Boolean) };
        }),
      ),
    async run(args, { asRecords = true } = {}) {
      const run = asRecords ? sandbox.records : sandbox.run;
      const outcome = await run([...tree.args, '--in-place', ...args], { cwd, env: { TMPDIR: temporaryFolder } });
      expect(readdirSync(temporaryFolder), 'the private copy is removed').toEqual([]);
      expect(outcome.stdout + outcome.stderr, 'no Secret data is printed').not.toMatch(
        new RegExp(`${PASSWORD}|${btoa(PASSWORD)}`),
      );
      return outcome;
    },
  };
}

/** What the builds should print after a job, and each built map with the changes that the job wants in it. */
export function predict(built, job) {
  const maps = [];
  const expected = built.map(({ build, objects }) => ({
    build,
    objects: objects.map((object) => {
      const edited = build.isNamed ? applyJob(job, object) : object;
      const [old, now] = [object, edited].map((version) => Object.fromEntries(mapsIn(version)));
      for (const path of new Set(['metadata.annotations', 'metadata.labels', ...Object.keys(now)])) {
        const [map, result] = [old[path] ?? {}, now[path] ?? {}];
        maps.push({ build, object, path, map, result, changes: changesBetween(map, result) });
      }
      return edited;
    }),
  }));
  return {
    expected,
    maps,
    changes: maps.flatMap(({ path, changes }) => changes.map((change) => ({ path, ...change }))),
  };
}

/**
 * Runs a job and checks everything that the manual promises of it. Returns the builds and the number of added patches,
 * or the reasons of a refusal. `mayAddPatches` is for a tree that earlier jobs have changed, of which less is known.
 */
export async function checkJob(repository, built, job, refusals, { previews = false, mayAddPatches = false } = {}) {
  const { tree } = repository;
  repository.write(job.files);
  const before = repository.read();
  const { expected, maps } = predict(built, job);

  const preview = previews && (await repository.run([...job.args, '--dry-run'], { asRecords: false }));
  if (preview) expect(repository.read(), 'a dry run changes no file').toEqual(before);

  const { code, stderr, records } = await repository.run(job.args);
  const after = repository.read();
  const failed = records.filter(({ result }) => result === 'failed');
  const because = (claim) =>
    [
      claim,
      `kubectl annotate-where ${[...tree.args, '--in-place', ...job.args].map(quoted).join(' ')}`,
      ...failed.map(({ build, kind, name, reason }) => `${build} ${kind}/${name}: ${reason}`),
      stderr,
      ...Object.keys(after)
        .filter((file) => after[file] !== before[file])
        .map((file) => createPatch(file, before[file] ?? '', after[file])),
      ...Object.entries(before).map(([file, text]) => `==> ${file}\n${text}`),
    ].join('\n');
  if (preview) expect(preview.code, because('a dry run foresees the exit code')).toBe(code);

  if (code !== 0) {
    expect(after, because('a refusal changes no file')).toEqual(before);
    expect({ code, namesObjects: failed.length > 0 }, because('a refusal names its objects')).toEqual({
      code: 1,
      namesObjects: true,
    });
    const reasons = failed.map((record) => confirmedReason(record, refusals, { tree, job, maps }));
    expect(reasons, because('a refusal has a true reason')).not.toContain(undefined);
    return { reasons: [...new Set(reasons)] };
  }

  const rebuilt = await repository.build();
  expect(comparable(rebuilt), because('the builds are the edited objects')).toEqual(comparable(expected));
  expect(changesInRecords(records), because('the records have every change')).toEqual(changesInMaps(maps));
  expect(lostComments(before, after, maps), because('comments stay')).toEqual([]);
  const changedOutside = Object.keys(after).filter((file) => file.startsWith('../') && after[file] !== before[file]);
  expect(changedOutside, because('nothing outside the repository is written')).toEqual([]);

  const addedPatches = countPatches(after) - countPatches(before);
  if (!mayAddPatches && tree.kustomizations && !tree.hasRemoteBase && allUsersAgree(maps, tree, job)) {
    expect(addedPatches, because('no patch is added when all users of a base agree')).toBeLessThanOrEqual(0);
  }

  const again = await repository.run(job.args);
  expect(again.code, because(`a second run succeeds: ${again.stderr}`)).toBe(0);
  expect(repository.read(), because('a second run changes nothing')).toEqual(after);
  return { built: rebuilt, addedPatches };
}

const quoted = (arg) => (/^[\w./=-]+$/.test(arg) ? arg : `'${arg}'`);

/** The order of objects does not count, and to Kubernetes an empty map is the same as none. */
function comparable(built) {
  const withoutEmptyMaps = (key, value) =>
    ['annotations', 'labels'].includes(key) && Object.keys(value ?? {}).length === 0 ? undefined : value;
  return Object.fromEntries(
    built.flatMap(({ build, objects, error }) =>
      error
        ? [[build.name, error]]
        : objects.map((object) => [
            [build.name, object.kind, object.metadata.namespace, object.metadata.name].join(' '),
            JSON.parse(JSON.stringify(object, withoutEmptyMaps)),
          ]),
    ),
  );
}

const changeText = (build, { namespace, name }, { key, from, to }) =>
  JSON.stringify([build, namespace, name, key, from, to]);

const changesInRecords = (records) =>
  records
    .filter(({ result }) => result === 'changed')
    .flatMap((record) => record.changes.map((change) => changeText(record.build, record, change)))
    .sort();

const changesInMaps = (maps) =>
  maps
    .flatMap(({ build, object, changes }) => changes.map((change) => changeText(build.name, object.metadata, change)))
    .sort();

/** A comment may go only with the entry on its line, when the job removes that key or renames it onto another. */
function lostComments(before, after, maps) {
  const text = Object.values(before).join('\n');
  const removedKeys = maps.flatMap(({ changes }) => {
    const isPlainRename = changes.some(({ key, to }) => to !== null && key.startsWith('new.io/'));
    return isPlainRename ? [] : changes.filter(({ to }) => to === null).map(({ key }) => key);
  });
  const remaining = Object.values(after).join('\n');
  return (text.match(/^.*# note \d+\.$/gm) ?? []).filter(
    (line) =>
      !remaining.includes(line.slice(line.indexOf('# note'))) && !removedKeys.some((key) => line.includes(`${key}:`)),
  );
}

function countPatches(files) {
  return Object.keys(files)
    .filter((file) => file.endsWith('kustomization.yaml'))
    .map((file) => load(files[file]))
    .flatMap(({ patches = [], transformers = [] }) => [...patches, ...transformers]).length;
}

/** True only where it is certain from the builds alone that the existing files can take every change. */
function allUsersAgree(maps, tree, job) {
  const allGet = (users, key, value) => users.every(({ result }) => (result[key] ?? null) === value);
  const holdersOf = (key) => maps.filter(({ map }) => key in map);
  const sourceOf = ({ object, path }) => [sourceNameOf(object), path];

  return maps.every((built) =>
    built.changes.every(({ key, from, to }) => {
      const oldKey = job.moves?.[key];
      if (oldKey) {
        const isNewToTree = key.startsWith('new.io/');
        return isNewToTree && holdersOf(oldKey).every(({ map, result }) => result[key] === map[oldKey]);
      }
      if (to === null) return allGet(holdersOf(key), key, null);
      if (from !== null)
        return allGet(
          holdersOf(key).filter(({ map }) => map[key] === from),
          key,
          to,
        );
      const copies = maps.filter((other) => isDeepStrictEqual(sourceOf(other), sourceOf(built)));
      return !tree.replacesMaps && !tree.deletedKeys.has(key) && allGet(copies, key, to);
    }),
  );
}
