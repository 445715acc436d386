import { isDeepStrictEqual } from 'node:util';
import { tryParseJson } from '../formats/json.ts';
import { type ApplierOwnedKey, type Change, changesOfMembers, fieldKeyPath } from '../model/change.ts';
import { diagnostic, type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { LAST_APPLIED } from '../model/keys.ts';
import { keysOwnedByAppliers, managedFieldsEntriesOf } from '../model/managers.ts';
import { getFieldByPath, type KubeObject } from '../model/object.ts';
import { toKeyValue } from '../model/typed-value.ts';
import type { Advisor } from '../plan/advisor.ts';

/** Warns when an object's metadata shows that another client also writes an edited key. */
export function competingManagerAdvisor(fieldManager: string): Advisor {
  return {
    checkObject({ ref, object }, evaluation) {
      if (evaluation?.result !== 'planned') return undefined;
      const { patchDetails } = evaluation;
      const changes = evaluation.changes.flatMap(changesOfMembers);
      const handedBack = changes.filter((change) => isHandedBack(object, change, patchDetails?.handsBack));
      const notHandedBack = changes.filter((change) => !handedBack.includes(change));
      const reasons = [
        ...checkServerSideAppliers(object, notHandedBack),
        ...checkHandedBackKeys(object, handedBack),
        ...checkLastApplied(object, changes),
        ...checkFluxCleanup(object, notHandedBack, fieldManager),
      ];
      return reasons.map((why) => diagnostic('warning', why, { objects: [ref] }));
    },
  };
}

/** Whether the changed key is given back to its server-side applier after the patch, as `--keep-managers` does. */
function isHandedBack(object: KubeObject, change: Change, handsBack: ApplierOwnedKey[] = []): boolean {
  if (change.to === null || handsBack.length === 0) return false;
  return keysOwnedByAppliers(object, [change]).some((ownedKey) =>
    handsBack.some((returnedKey) => isDeepStrictEqual(returnedKey, ownedKey)),
  );
}

/** Gives one warning for each applier, however many of the edited keys it owns. */
function checkServerSideAppliers(object: KubeObject, changes: Change[]): Reason[] {
  const changeByManager = new Map<string, Change>();
  for (const change of changes) {
    for (const { manager = '', operation } of managedFieldsEntriesOf(object, change)) {
      if (operation === 'Apply') changeByManager.set(manager, change);
    }
  }
  return [...changeByManager].map(([manager, { key, to }]) =>
    reason('applier-owns-key', { key, manager, isRemoved: to === null }),
  );
}

/** Gives one warning for each set of appliers, however many of the edited keys they get back. */
function checkHandedBackKeys(object: KubeObject, changes: Change[]): Reason[] {
  const reasonByManagers = new Map<string, Reason>();
  for (const change of changes) {
    const managers = keysOwnedByAppliers(object, [change]).map(({ manager }) => manager);
    reasonByManagers.set(JSON.stringify(managers), reason('applier-keeps-key', { key: change.key, managers }));
  }
  return [...reasonByManagers.values()];
}

function checkLastApplied(object: KubeObject, changes: Change[]): Reason[] {
  const text = object.metadata.annotations?.[LAST_APPLIED];
  if (!text) return [];
  const lastApplied = tryParseJson(text);
  const reverted = changes.find((change) => {
    const appliedValue = getFieldByPath(lastApplied, fieldKeyPath(object.kind, change));
    return appliedValue !== undefined && toKeyValue(appliedValue) !== change.to;
  });
  return reverted ? [reason('key-in-last-applied', { key: reverted.key })] : [];
}

/**
 * Flux's kustomize-controller takes over the fields of every field manager whose name starts with "kubectl". It then
 * removes those fields, unless its manifests have them or the object asks for a merge.
 */
function checkFluxCleanup(object: KubeObject, changes: Change[], fieldManager: string): Reason[] {
  const { annotations, labels, managedFields = [] } = object.metadata;
  const isAppliedByFlux = managedFields.some(({ manager }) => manager === 'kustomize-controller');
  if (!isAppliedByFlux || !fieldManager.startsWith('kubectl')) return [];
  const asksForMerge = [annotations, labels].some(
    (map) => map?.['kustomize.toolkit.fluxcd.io/ssa']?.toLowerCase() === 'merge',
  );
  const written = changes.find(({ to }) => to !== null);
  return written && !asksForMerge ? [reason('flux-removes-key', { key: written.key, fieldManager })] : [];
}
