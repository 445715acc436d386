import fs from 'node:fs';
import { expect, vi } from 'vitest';
import { headerFor } from '../../src/history/format.ts';
import { Journal } from '../../src/history/journal.ts';
import { readRunFile } from '../../src/history/read.ts';
import { test } from '../support/fixtures.js';

const calls = vi.hoisted(() => []);
vi.mock('node:fs', async (original) => {
  const real = await original();
  const noted =
    (name, action) =>
    (descriptor, ...rest) => {
      if (typeof descriptor === 'number') calls.push(real.fstatSync(descriptor).isFile() ? name : `${name} folder`);
      return action(descriptor, ...rest);
    };
  return { ...real, writeFileSync: noted('write', real.writeFileSync), fsyncSync: noted('sync', real.fsyncSync) };
});

const selection = { match: [], where: [], podTemplate: false, mapped: [] };
const planned = (index, value) => ({
  ref: { apiVersion: 'v1', kind: 'ConfigMap', name: `item-${index}`, uid: `uid-${index}` },
  result: 'planned',
  changes: [
    { field: 'annotations', key: 'a', from: value, to: null },
    { field: 'annotations', key: 'b', from: null, to: value },
  ],
});

function open(local, work) {
  vi.stubEnv('XDG_STATE_HOME', local.env.XDG_STATE_HOME);
  const header = headerFor(
    'journal',
    { clusters: [{ connection: { server: 'https://127.0.0.1:1' } }], undo: false, selection },
    work,
  );
  return new Journal(header, work, undefined, (notice) => expect.unreachable(notice.message));
}

test('changes are synced before they can be sent, and results when the run ends', ({ local }) => {
  const during = (step) => {
    calls.length = 0;
    return [step(), [...calls]];
  };
  const [journal, opening] = during(() => open(local, [planned(0, 'x')]));
  expect(opening).toEqual(['write', 'sync', 'sync folder']);
  expect(during(() => journal.revise(planned(0, 'y')))[1]).toEqual(['write', 'sync']);
  expect(during(() => journal.settle({ ...planned(0, 'y'), result: 'changed' }))[1]).toEqual(['write']);
  expect(during(() => journal.close())[1].at(-1)).toBe('sync');
});

test('a journal that is longer than a string can be is written, and opens', async ({ local }) => {
  const value = 'x'.repeat(210_000);
  const journal = open(
    local,
    Array.from({ length: 1320 }, (_, index) => planned(index, value)),
  );
  journal.close();
  expect(fs.statSync(journal.file).size).toBeGreaterThan(2 ** 29);
  const { entries } = await readRunFile(journal.file);
  expect([entries.length, entries.at(-1).changes[1].to === value]).toEqual([1320, true]);
});
