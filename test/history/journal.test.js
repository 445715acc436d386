import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { Journal } from '../../src/history/journal.ts';
import { reason } from '../../src/model/diagnostics/diagnostic.ts';
import { change, editOf, headerOf, startJournal, temporaryStore } from './stored-runs.js';

const fileCalls = vi.hoisted(() => []);
vi.mock('node:fs', async (importOriginal) => {
  const realFs = await importOriginal();
  const logged =
    (name, action) =>
    (descriptor, ...rest) => {
      if (typeof descriptor === 'number') {
        fileCalls.push(realFs.fstatSync(descriptor).isFile() ? name : `${name} folder`);
      }
      return action(descriptor, ...rest);
    };
  return {
    ...realFs,
    writeFileSync: logged('write', realFs.writeFileSync),
    fsyncSync: logged('sync', realFs.fsyncSync),
  };
});

const takeFileCalls = () => fileCalls.splice(0);

test('changes are synced before they can be sent, and results when the run ends', async () => {
  const { store } = temporaryStore();
  const edit = editOf('a');
  takeFileCalls();
  const journal = await startJournal(store, [edit]);
  expect(takeFileCalls()).toEqual(['write', 'sync', 'sync folder']);
  await journal.recordRevisedEdit(edit);
  expect(takeFileCalls()).toEqual(['write', 'sync']);
  journal.recordResult({ ...edit, result: 'changed' });
  expect(takeFileCalls()).toEqual(['write']);
  journal.recordStoredPatch({ ...edit, result: 'changed' });
  expect(takeFileCalls()).toEqual(['write']);
  await journal.close();
  expect(takeFileCalls()).toEqual(['sync']);
});

test('a result with fields that the server changed is synced at once', async () => {
  const journal = await startJournal(temporaryStore().store, [editOf('a')]);
  takeFileCalls();
  journal.recordResult({ ...editOf('a'), result: 'changed', serverChanges: [{ path: ['spec', 'x'], from: 1, to: 2 }] });
  expect(takeFileCalls()).toEqual(['write', 'sync']);
  await journal.close();
});

test('a failure that the server stored counts as changed, and one without an answer as unknown', async () => {
  const { store } = temporaryStore();
  const [altered, unanswered] = [editOf('altered'), editOf('unanswered')];
  const journal = await startJournal(store, [altered, unanswered]);
  const stored = [change('owner', 'old', 'NEW')];
  const noAnswer = reason('outcome-unknown', { why: 'no answer', cause: 'timeout' });
  journal.recordResult({ ref: altered.ref, result: 'failed', changes: stored, isStored: true });
  journal.recordResult({ ...unanswered, result: 'failed', reason: noAnswer });
  await journal.close();
  expect((await store.read(journal)).entries).toMatchObject([{ result: 'changed', stored }, { result: 'unknown' }]);
  expect(await store.readSummary(journal)).toEqual({ changed: 1, unknown: 1 });
});

test('after a failed write there is one warning, nothing more is written, and a revised edit is refused', async () => {
  const edit = editOf('a');
  const writer = { append: vi.fn(), flush: () => Promise.reject(new Error('disk full')), close: async () => {} };
  const warn = vi.fn();
  const start = { header: headerOf([edit]), edits: [edit], knownResults: [], warn };
  const journal = await Journal.start({ create: async () => writer }, start);
  await expect(journal.recordRevisedEdit(edit)).rejects.toThrow('disk full');
  journal.recordResult({ ...edit, result: 'failed' });
  await journal.close();
  expect(writer.append).toHaveBeenCalledOnce();
  expect(warn.mock.calls).toMatchObject([[{ code: 'journal-write-failed', details: { cause: 'disk full' } }]]);
});

test('a journal that is too long for one string is written and read', { timeout: 120_000 }, async () => {
  const { store } = temporaryStore();
  const value = 'x'.repeat(210_000);
  const changes = [change('a', value, null), change('b', null, value)];
  const edits = Array.from({ length: 1320 }, (_, index) => editOf(`item-${index}`, changes));
  const journal = await startJournal(store, edits);
  await journal.close();
  expect(fs.statSync(journal.file).size).toBeGreaterThan(2 ** 29);
  const { entries } = await store.read(journal);
  expect([entries.length, entries.at(-1).changes[1].to === value]).toEqual([1320, true]);
});
