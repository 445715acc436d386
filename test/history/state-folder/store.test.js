import { appendFileSync, readdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { listJournals } from '../../../src/history/find-journals.ts';
import { editOf, headerOf, recordRun, SERVER, temporaryStore } from '../stored-runs.js';

const edits = [editOf('a')];
const OTHER_SERVER = 'https://other.invalid';
const listedFiles = async (store, filter) => (await listJournals(store, filter)).journals.map(({ file }) => file);

test('journals are listed newest first, and can be filtered by server, time and id', async () => {
  const { store } = temporaryStore();
  expect(await listedFiles(store)).toEqual([]);
  const first = await recordRun(store, edits);
  const second = await recordRun(store, edits, { clusters: [{ connection: { server: OTHER_SERVER } }] });
  const third = await recordRun(store, edits);
  expect(await listedFiles(store)).toEqual([third.file, second.file, first.file]);
  expect(await listedFiles(store, { servers: [SERVER] })).toEqual([third.file, first.file]);
  expect(await listedFiles(store, { since: second.header.created })).toEqual([third.file, second.file]);
  expect(await listedFiles(store, { id: first.header.id })).toEqual([first.file]);
});

test('a run on two servers is found from each of them, and is listed once', async () => {
  const { store } = temporaryStore();
  const clusters = [SERVER, OTHER_SERVER].map((server, index) => ({ context: `c${index}`, connection: { server } }));
  const { file } = await recordRun(store, edits, { clusters });
  for (const servers of [[SERVER], [OTHER_SERVER], undefined]) {
    expect(await listedFiles(store, { servers })).toEqual([file]);
  }
});

test('a journal outside the folder is found through a link, which still knows its id after it has moved', async () => {
  const { store, folder } = temporaryStore();
  const { file, header } = await recordRun(store, edits, { file: path.join(folder, 'journal') });
  expect(await listedFiles(store)).toEqual([file]);
  renameSync(file, `${file}.moved`);
  const moved = { id: header.id, created: header.created, problem: { why: 'moved', file } };
  expect(await listJournals(store)).toMatchObject({ journals: [], unreadable: [moved] });

  const newer = await recordRun(store, edits, { file });
  expect(await listJournals(store)).toMatchObject({
    journals: [{ header: { id: newer.header.id } }],
    unreadable: [moved],
  });
});

test('an empty journal is ignored, and one with a damaged header is reported', async () => {
  const { store } = temporaryStore();
  writeFileSync((await recordRun(store, edits)).file, '');
  writeFileSync((await recordRun(store, edits)).file, 'damaged');
  expect(await listJournals(store)).toMatchObject({ journals: [], unreadable: [{ problem: { why: 'damaged' } }] });
});

test('listing and counting do not read the entries', async () => {
  const { store } = temporaryStore();
  const journal = await recordRun(store, edits, { result: null });
  expect(await store.readSummary(journal)).toBeUndefined();
  appendFileSync(journal.file, 'damaged\n{"uid":"u","result":"changed","changed":1}\n');
  expect(await listedFiles(store)).toEqual([journal.file]);
  expect(await store.readSummary(journal)).toEqual({ changed: 1 });
  await expect(store.read(journal)).rejects.toThrow('is damaged');
});

test('a journal is private, and is never overwritten', async () => {
  const { store } = temporaryStore();
  const { file } = await recordRun(store, edits);
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o777).toBe(0o600);
  await expect(recordRun(store, edits, { file })).rejects.toThrow('cannot write the journal');
  expect(await listedFiles(store)).toEqual([file]);
});

test('a run without a journal leaves a marker only if there is an older run', async () => {
  const { store } = temporaryStore();
  await store.markRunWithoutJournal(headerOf(edits), vi.fn());
  await recordRun(store, edits);
  expect(readdirSync(store.location)).toHaveLength(1);
  const marker = await store.markRunWithoutJournal(headerOf(edits), vi.fn());
  expect(readdirSync(store.location)).toHaveLength(2);
  await marker.remove();
  expect(readdirSync(store.location)).toHaveLength(1);
});

test('a run can be locked only once', async () => {
  const { store } = temporaryStore();
  const { id } = headerOf(edits);
  expect([await store.lockRun(id), await store.lockRun(id)]).toEqual([true, false]);
});
