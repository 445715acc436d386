import { readdirSync, readFileSync, renameSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { replaceFilesIfUnchanged } from '../../../src/manifests/edit/replace-file.ts';
import { scratchFiles } from '../../support/scratch.js';

vi.mock('node:fs', async (importOriginal) => {
  const original = await importOriginal();
  return { ...original, renameSync: vi.fn(original.renameSync) };
});

function replace(texts) {
  const paths = scratchFiles(texts);
  const failure = replaceFilesIfUnchanged(
    paths.map((file) => ({ path: file, originalText: 'old', editedText: 'new' })),
  );
  const folder = path.dirname(paths[0]);
  const files = Object.fromEntries(
    readdirSync(folder).map((name) => [name, readFileSync(path.join(folder, name), 'utf8')]),
  );
  return { failure, files };
}

test('no file is replaced if the last one has changed', () => {
  const { failure, files } = replace({ a: 'old', b: 'changed' });
  expect([failure.reason.code, path.basename(failure.path), files]).toEqual([
    'file-changed',
    'b',
    { a: 'old', b: 'changed' },
  ]);
});

test('if a rename fails, the files before it are put back', () => {
  renameSync.mockImplementationOnce(renameSync.getMockImplementation()).mockImplementationOnce(() => {
    throw new Error('EBUSY: resource busy, rename');
  });
  const { failure, files } = replace({ a: 'old', b: 'old', c: 'old' });
  expect([path.basename(failure.path), failure.notRestored, files]).toEqual([
    'b',
    [],
    { a: 'old', b: 'old', c: 'old' },
  ]);
});
