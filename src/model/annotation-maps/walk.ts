import { isRecord } from '../object.ts';
import type { ValuePath } from '../value-path.ts';

/** The fields of a ConfigMap or a Secret that hold the user's data, which is never searched for annotations. */
const DATA_FIELDS = new Set<unknown>(['data', 'stringData', 'binaryData']);

/** Visits every value that may be or hold an annotation map. `path` is reused, so `visit` must copy it to keep it. */
export function walkValues(root: unknown, visit: (value: unknown, path: ValuePath) => void): void {
  const path: ValuePath = [];
  function walk(value: unknown, isGeneratedObject = false): void {
    visit(value, path);
    if (typeof value !== 'object' || value === null) return;
    const hasUserData =
      isGeneratedObject || (isRecord(value) && (value.kind === 'ConfigMap' || value.kind === 'Secret'));
    for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      const isDataField = hasUserData && DATA_FIELDS.has(key);
      // Kyverno's `generate` has the kind beside `data`, and the whole object in it.
      const holdsObject = isDataField && path.includes('generate') && isRecord(child) && isRecord(child.metadata);
      if (key === 'openAPIV3Schema' || key === 'managedFields' || (isDataField && !holdsObject)) continue;
      path.push(key);
      walk(child, holdsObject);
      path.pop();
    }
  }
  walk(root);
}
