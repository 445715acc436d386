import type { FieldKey } from '../../field.ts';
import type { ObjectRef } from '../../object.ts';
import type { ValuePath } from '../../value-path.ts';
import type { NoDetails } from '../no-details.ts';

/** One value of one built object. The path is empty for the whole object. */
export interface BuiltValue {
  build: string;
  object: ObjectRef;
  path: ValuePath;
}

/** A value that a trial build got wrong. `values` is absent if they may be secret, and has `null` for an absent key. */
interface DifferingValue extends BuiltValue {
  values?: { expected: string | null; actual: string | null };
}

/** Why a change to a built object cannot be written in some place. */
export type Obstacle =
  /** The place also feeds this value, which must not change. */
  | ({ is: 'shared' } & BuiltValue)
  /** The place is `commonAnnotations`, and only pod templates must not change. */
  | { is: 'pod templates' }
  /** `values` is a map of Helm values that feeds the same map of the object, but does not have the key. */
  | { is: 'not found'; values?: { file: string; path: string } }
  /** A patch in `build` also changes the build `by`. */
  | { is: 'included'; build: string; by: string }
  | { is: 'encrypted'; file: string }
  /** `reason` tells why the text of the file cannot be edited. */
  | { is: 'not editable'; file: string; reason?: { code: string; details: unknown } }
  /** A kustomization that does not build includes the file, so the effect on it cannot be checked. */
  | { is: 'used by broken build'; file: string; build: string }
  /** The edit does not give the key its new value. */
  | ({ is: 'trial differs' } & DifferingValue)
  /** The edit also changes a value that must not change, such as a checksum. */
  | ({ is: 'side effect'; restartsPods: boolean } & DifferingValue)
  | { is: 'trial fails'; build: string; errorLines: string[] };

/** Editing the sources of builds: each code, with the details that its message needs. */
export interface SourceEditsCodes {
  /** `source` is the file and line of the key, if they are known. */
  'source-not-editable': FieldKey & { source?: string; obstacle: Obstacle };
  'other-object-failed': NoDetails;
  'source-changed': { file: string };
  'source-not-written': { file: string; cause: string; notRestored: string[] };
  'next-apply-restarts-pods': NoDetails;
  'build-not-repeatable': { path: string };
}
