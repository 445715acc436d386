import type { PatchOptions } from '../../apply/cluster-writer.ts';
import type { JournalOptions } from '../../history/run-recorder.ts';
import type { KeyCondition } from '../../select/match.ts';
import type { StoredEditFilter } from '../../sources/stored/narrowing.ts';
import type { ClusterFlags } from '../choose-clusters.ts';

/** A command line with `--apply-plan` or `--undo`. */
export interface ApplyPlanOrUndoCommand extends ClusterFlags {
  /** A file, a run's id or, for an undo, `last`. */
  fileOrRunId: string;
  isUndo: boolean;
  narrowing: StoredEditFilter;
  /** The conditions of `--was`. */
  was: KeyCondition[];
  chunkSize?: number;
  patchOptions: PatchOptions;
  journalOptions: JournalOptions;
}
