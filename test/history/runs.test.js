import { expect, test } from 'vitest';
import { pastRuns } from '../../src/history/past-runs.ts';
import { editOf, recordRun, temporaryStore } from './stored-runs.js';

test('the steps of a run are one row, which counts each object once', async () => {
  const { store } = temporaryStore();
  const { header } = await recordRun(store, [editOf('a'), editOf('b')]);
  await recordRun(store, [editOf('b'), editOf('c')], { run: header.id, result: null });
  await recordRun(store, [editOf('a')], { undo: true, undoes: [header.id] });
  await recordRun(store, [editOf('d')], { message: 'newest' });
  expect(await pastRuns()).toMatchObject({
    diagnostics: [],
    runs: [
      { message: 'newest', changed: 1, undone: 0 },
      { changed: 1, undone: 0 },
      { id: header.id.slice(0, 8), changed: 2, undone: 1, unknown: 1 },
    ],
  });
});
