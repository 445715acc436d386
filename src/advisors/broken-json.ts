import { tryParseJson } from '../formats/json.ts';
import { type Change, findRemovalOfRenamedKey } from '../model/change.ts';
import { warning } from '../model/diagnostics/diagnostic.ts';
import { isJsonObjectOrArray } from '../model/json-member.ts';
import type { Advisor } from '../plan/advisor.ts';

/** Warns when an edit turns a JSON object or array into text that does not parse. */
export function brokenJsonAdvisor(): Advisor {
  return {
    checkObject({ ref }, evaluation) {
      if (evaluation?.result !== 'planned') return undefined;
      return evaluation.changes
        .filter((change) => breaksJson(change, evaluation.changes))
        .map(({ key }) => warning('json-broken', { key }, { objects: [ref] }));
    },
  };
}

function breaksJson(change: Change, changes: Change[]): boolean {
  if (typeof change.to !== 'string') return false;
  // One rule may rename a key, and the next one edit it.
  const from = change.from ?? (change.renamed ? findRemovalOfRenamedKey(change, changes)?.from : undefined);
  return typeof from === 'string' && isJsonObjectOrArray(from) && tryParseJson(change.to) === undefined;
}
