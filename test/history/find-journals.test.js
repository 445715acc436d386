import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { findLastStep, findStepsById } from '../../src/history/find-journals.ts';
import { editOf, headerOf, recordRun, SERVER, temporaryStore } from './stored-runs.js';

const edits = [editOf('a')];

test('the last step is not an undo, even a lost one, nor a run that changed nothing', async () => {
  const { store, folder } = temporaryStore();
  await expect(findLastStep(store, [SERVER])).rejects.toThrow('has no journal of a run');
  const { file } = await recordRun(store, edits);
  await recordRun(store, edits, { result: 'failed' });
  await recordRun(store, edits, { undo: true });
  rmSync((await recordRun(store, edits, { undo: true, file: path.join(folder, 'undo') })).file);
  expect((await findLastStep(store, [SERVER])).ref.file).toBe(file);
});

test('the search for the last step stops at a run whose journal is damaged, has moved, or was not kept', async () => {
  const { store, folder } = temporaryStore();
  await recordRun(store, edits);
  writeFileSync((await recordRun(store, edits)).file, 'damaged');
  await expect(findLastStep(store, [SERVER])).rejects.toThrow('its first line is damaged');
  rmSync((await recordRun(store, edits, { file: path.join(folder, 'journal') })).file);
  await expect(findLastStep(store, [SERVER])).rejects.toThrow('is no longer at');
  await store.markRunWithoutJournal(headerOf(edits), vi.fn());
  await expect(findLastStep(store, [SERVER])).rejects.toThrow('--no-journal');
});

test("a run's id finds all its steps, and is refused if one of them has moved", async () => {
  const { store, folder } = temporaryStore();
  const first = await recordRun(store, edits);
  const { id } = first.header;
  const second = await recordRun(store, edits, { run: id, file: path.join(folder, 'second') });
  expect((await findStepsById(store, id.slice(0, 8))).steps).toMatchObject([
    { file: first.file },
    { file: second.file },
  ]);
  expect((await findStepsById(store, second.header.id)).steps).toMatchObject([{ file: second.file }]);
  rmSync(second.file);
  await expect(findStepsById(store, id)).rejects.toThrow('cannot be read');
});

test('only a damaged journal that is newer than a run may be one of its steps', async () => {
  const { store } = temporaryStore();
  const [older, run, newer] = [
    await recordRun(store, edits),
    await recordRun(store, edits),
    await recordRun(store, edits),
  ];
  for (const { file } of [older, newer]) writeFileSync(file, 'damaged');
  expect((await findStepsById(store, run.header.id)).diagnostics).toMatchObject([
    { code: 'step-may-be-missing', details: { file: newer.file } },
  ]);
});
