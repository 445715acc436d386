import type { EarlierHandBack } from '../rules/keep-managers.ts';
import { defaultJournalStore } from './default-store.ts';
import { entryMayHaveChanged, identityOnServer } from './entries.ts';
import { listJournals, readIntactJournals } from './find-journals.ts';

/**
 * For each object, the keys that the newest run with `--keep-managers` meant to give back to their field managers.
 * The map's keys come from `identityOnServer`.
 */
export async function findEarlierHandBacks(
  servers: string[],
  store = defaultJournalStore(),
): Promise<Map<string, EarlierHandBack>> {
  const listed = await listJournals(store, { servers });
  const oldestFirst = listed.journals.filter(({ header }) => header.keepManagers).reverse();
  const { journals } = await readIntactJournals(store, oldestFirst);
  const handBackByObject = new Map<string, EarlierHandBack>();
  for (const { header, entries } of journals) {
    for (const entry of entries.filter(entryMayHaveChanged)) {
      const { changes, handsBack } = entry;
      if (handsBack) handBackByObject.set(identityOnServer(header, entry), { changes, handsBack });
    }
  }
  return handBackByObject;
}
