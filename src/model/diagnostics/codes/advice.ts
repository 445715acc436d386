import type { NoDetails } from '../no-details.ts';

/** What a command does with an annotation that it names. */
export type HowKeyIsUsed = 'selected' | 'edited' | 'shown';

/** Edits that may not last, or may not do what the user meant: each code, with the details that its message needs. */
export interface AdviceCodes {
  /** `isLabel` means that an object has a label with this key. */
  'annotation-not-found': { key: string; use: HowKeyIsUsed; similarKey?: string; isLabel: boolean };
  'where-path-not-found': { path: string; similarMetadataField?: string };
  'key-on-pod-template': { key: string; isInRulesFile: boolean };
  'key-only-on-workload': { key: string };
  'no-pod-template': NoDetails;
  'nothing-to-inherit': { key: string };
  /** The two edits are given as the user typed them. */
  'overlapping-edits': {
    key: string;
    exactEdit: string;
    prefixEdit: string;
    effect: 'not-copied' | 'not-moved' | 'value-dropped';
  };
  'partly-mapped': { key: string };
  'unsafe-to-repeat': { isLive: boolean };
  'system-object': NoDetails;
  'helm-managed': NoDetails;
  'argocd-managed': NoDetails;
  'flux-managed': NoDetails;
  'kapp-managed': NoDetails;
  'flux-removes-key': { key: string; fieldManager: string };
  'key-in-last-applied': { key: string };
  'applier-owns-key': { key: string; manager: string; isRemoved: boolean };
  'applier-keeps-key': { key: string; managers: string[] };
  'key-copied-from-owner': { key: string; kind: string; ownerKind: string; isOwnerReadable: boolean };
  'rollback-reverts-edit': { key: string };
  /** `isSpreadOverTime` is true with `--batch` or `--qps`. */
  'pods-restart': { isSpreadOverTime: boolean };
  'crd-dropped-field': { kind: string; path: string };
}
