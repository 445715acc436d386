import { type Change, currentValue, includesChange } from './change.ts';
import { managedFieldsEntriesOf } from './managers.ts';
import { getFieldByPath, type KubeObject } from './object.ts';

/** The uid of the owner that controls the object, as a Deployment controls a ReplicaSet. */
export function controllerUid({ metadata: { ownerReferences } }: KubeObject): string | undefined {
  return Array.isArray(ownerReferences) ? ownerReferences.find((owner) => owner?.controller)?.uid : undefined;
}

/**
 * The changes that the object has because its controller copied them from the owner. The Deployment controller copies
 * new and changed annotations to the current ReplicaSet, but never a removal.
 */
export function changesCopiedFromOwner(object: KubeObject, changes: Change[], ownerChanges: Change[]): Change[] {
  return changes.filter(
    (change) =>
      includesChange(ownerChanges, change) &&
      currentValue(object, change) === change.to &&
      // A removed key has no field manager, so nothing shows who removed it.
      (change.to === null || isWrittenByController(object, change)),
  );
}

/** The controller is the field manager that wrote the owner reference. */
function isWrittenByController(object: KubeObject, change: Change): boolean {
  return managedFieldsEntriesOf(object, change).some(({ fieldsV1 }) =>
    getFieldByPath(fieldsV1, ['f:metadata', 'f:ownerReferences']),
  );
}
