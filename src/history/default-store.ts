import type { JournalStore } from './journal-store.ts';
import { stateFolderStore } from './state-folder/store.ts';

/** The store that all commands use. */
export function defaultJournalStore(): JournalStore {
  return stateFolderStore();
}
