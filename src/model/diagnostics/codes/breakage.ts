import type { FieldKey } from '../../field.ts';

export interface OperationLocation {
  op: string;
  file: string;
  line: number;
}

export interface BrokenOperations extends FieldKey {
  /** What the operations depend on: that the key is there, that it has its value, or that its map is there. */
  needs: 'key' | 'value' | 'map';
  operations: OperationLocation[];
  /** True if `--nested` would edit the operations too. */
  suggestsNested: boolean;
}

/** Edits of files that break a later build or apply: each code, with the details that its message needs. */
export interface BreakageCodes {
  'json-patch-would-break': BrokenOperations;
  'json-patch-may-break': BrokenOperations;
  /** `defaultFile` is set if the chart is in the repository, and is known to have a default for the key. */
  'helm-default-uncovered': { key: string; defaultFile?: string };
  'next-apply-may-fail': { kind: string; immutableField: string };
  /** `job` is the name of a Job that the kustomization includes. */
  'common-annotations-reach-pods': { job?: string };
}
