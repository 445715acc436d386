import { accessSync, constants } from 'node:fs';
import { errorMessage } from '../../util/errors.ts';
import type { JournalStore } from '../journal-store.ts';
import { stateFolderPath } from './file-names.ts';
import { lockRunOnThisMachine } from './run-lock.ts';
import { createJournalFile, writeNoJournalMarkers } from './write-journals.ts';

/** Keeps journals as files on this machine. */
export function stateFolderStore(folder = stateFolderPath()): JournalStore {
  // The code that reads is loaded on demand, because a plain edit only writes and the schemas are slow to load.
  const loadReader = () => import('./read-journals.ts');
  return {
    location: folder,
    async *list(filter = {}) {
      yield* (await loadReader()).listStateFolder(folder, filter);
    },
    read: async ({ file }) => (await import('../read-run-file.ts')).readRunFile(file),
    readSummary: async ({ file }) => (await loadReader()).summaryOnLastLine(file),
    create: async (header, lines, options) => createJournalFile(folder, header, lines, options),
    markRunWithoutJournal: async (header, warn) => writeNoJournalMarkers(folder, header, warn),
    lockRun: lockRunOnThisMachine,
    async whyNotWritable() {
      try {
        accessSync(folder, constants.W_OK);
        return undefined;
      } catch (error) {
        return errorMessage(error);
      }
    },
  };
}
