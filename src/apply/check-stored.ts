import { type Change, currentValue } from '../model/change.ts';
import type { PatchDetails } from '../model/decision.ts';
import { findKeyOfOtherManager } from '../model/managers.ts';
import type { KubeObject } from '../model/object.ts';
import type { ObjectEdit } from '../model/object-edit.ts';
import {
  describeServerChangePath,
  hasRestoredValue,
  pathUpToFirstList,
  type ServerChange,
  serverChangesBetween,
} from '../model/server-changes.ts';
import { specKey } from '../model/spec.ts';
import { differsOnlyByDefaults, fromKeyValue } from '../model/typed-value.ts';
import type { StateBeforePatch } from '../plan/plan.ts';

/** What a patch really did. The server or a mutating webhook may have altered it. */
export interface PatchEffect {
  changes: Change[];
  serverChanges: ServerChange[];
  /** The first key or path that does not have the value that was sent. */
  alteredKey?: string;
}

/** Compares an edit with the object as the server has it after the patch. */
export function comparePatchWithResponse(
  { changes: sent, patchDetails }: ObjectEdit,
  { spec }: StateBeforePatch,
  object: KubeObject,
): PatchEffect {
  const changes = sent
    .map((change) => ({ ...change, to: currentValue(object, change) }))
    .filter(({ from, to }) => from !== to);
  // A default that the server adds to an edited field is shown as the server's own change.
  const explained = sent.map((change) => {
    const stored = { ...change, to: currentValue(object, change) };
    return stored.to !== null && isStoredAsSent(change, object, patchDetails) ? change : stored;
  });
  const notRestored = patchDetails.restores?.find((restore) => !hasRestoredValue(restore, object));
  return {
    changes,
    serverChanges:
      spec === undefined
        ? []
        : serverChangesBetween(
            { ...object, spec },
            explained.filter(({ from, to }) => from !== to),
            object,
          ),
    alteredKey:
      sent.find((change) => !isStoredAsSent(change, object, patchDetails))?.key ??
      (notRestored && describeServerChangePath(notRestored.path)),
  };
}

export function isSetByOtherManager(change: ServerChange, object: KubeObject, fieldManager: string): boolean {
  const fieldKey = { field: 'spec', key: specKey(pathUpToFirstList(change).slice(1)) } as const;
  return change.to !== null && findKeyOfOtherManager([fieldManager], object, [fieldKey]) !== undefined;
}

function isStoredAsSent(change: Change, object: KubeObject, { mustBeExact }: PatchDetails): boolean {
  const stored = currentValue(object, change);
  if (stored === change.to) return true;
  if (change.field !== 'spec' || (mustBeExact && stored !== null)) return false;
  return differsOnlyByDefaults(fromKeyValue(change.to), fromKeyValue(stored));
}
