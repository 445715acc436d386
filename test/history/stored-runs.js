import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { newRunFileHeader } from '../../src/history/format.ts';
import { Journal } from '../../src/history/journal.ts';
import { stateFolderStore } from '../../src/history/state-folder/store.ts';

export const SERVER = 'https://cluster.invalid';
export const PLUGIN = 'kubectl-annotate-where';

/** An empty store that lasts as long as the test. `folder` is outside the store, for other files. */
export function temporaryStore() {
  const folder = mkdtempSync(path.join(tmpdir(), 'annotate-where-'));
  vi.stubEnv('XDG_STATE_HOME', folder);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  return { store: stateFolderStore(), folder };
}

export function change(key, from, to, field = 'annotations') {
  return { field, key, from, to };
}

export function editOf(name, changes = [change('owner', 'old', 'new')], fields = {}) {
  const ref = { apiVersion: 'v1', kind: 'ConfigMap', name, uid: `uid-${name}` };
  return { ref, changes, ruleResults: [], selectedAnnotations: {}, patchDetails: {}, takes: [], ...fields };
}

export function selectionOf(...match) {
  return { match, where: [], podTemplate: false, mapped: [] };
}

export function runInfo(fields = {}) {
  const clusters = [{ connection: { server: SERVER } }];
  return { clusters, undo: false, selection: selectionOf(), fieldManager: PLUGIN, ...fields };
}

let clock = Date.UTC(2025, 0, 1);

/** Each header is one second newer than the one before, so that the order of the runs is certain. */
export function headerOf(edits, fields) {
  clock += 1000;
  return { ...newRunFileHeader('journal', runInfo(fields), edits), created: new Date(clock).toISOString() };
}

export function startJournal(store, edits, { file, ...fields } = {}) {
  const warn = ({ code }) => expect.unreachable(code);
  return Journal.start(store, { header: headerOf(edits, fields), edits, knownResults: [], file, warn });
}

/** Stores a run in which every edit has the given result. With `result: null`, the run crashed before any result. */
export async function recordRun(store, edits, { result = 'changed', serverChanges, ...options } = {}) {
  const journal = await startJournal(store, edits, options);
  for (const { ref, changes } of result ? edits : []) journal.recordResult({ ref, changes, result, serverChanges });
  await journal.close();
  return journal;
}
