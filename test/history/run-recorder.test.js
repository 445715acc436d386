import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { readRunFile } from '../../src/history/read-run-file.ts';
import { RunRecorder } from '../../src/history/run-recorder.ts';
import { editOf, runInfo, temporaryStore } from './stored-runs.js';

test('a plan stores its warnings with their codes, and says how many objects it leaves out', async () => {
  const planFile = path.join(temporaryStore().folder, 'plan');
  const stored = { code: 'some-code', message: 'something happened', hints: ['Do this.'] };
  const recorder = new RunRecorder({ planFile }, runInfo({ warnings: [{ ...stored, severity: 'warning' }] }), vi.fn());
  const state = await recorder.finish({ plannedEdits: [editOf('a')], failureCount: 2 });
  expect(state).toEqual({ is: 'plan', file: planFile, objectCount: 1, isPartial: true });
  expect((await readRunFile(planFile)).header.warnings).toEqual([
    stored,
    { message: 'the plan leaves out 2 objects that would fail' },
  ]);
});

test('a run with nothing to change keeps a journal only if --journal names one', async () => {
  const file = path.join(temporaryStore().folder, 'journal');
  async function savedStateWith(journal) {
    const recorder = new RunRecorder({ journal }, runInfo(), vi.fn());
    await recorder.startJournal([], []);
    return recorder.finish({ hasChanged: false });
  }
  expect(await savedStateWith({})).toEqual({ is: 'nothing' });
  expect(await savedStateWith({ file })).toMatchObject({ is: 'journal', finishWith: { fileOrId: file } });
});
