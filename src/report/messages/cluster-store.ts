import type { ClusterStoreCodes } from '../../model/diagnostics/codes/cluster-store.ts';
import type { Messages } from './message.ts';

export const clusterStoreMessages: Messages<ClusterStoreCodes> = {
  'history-not-stored': {
    severity: 'error',
    meaning: "A cluster could not store the run's Lease or its part of the journal, so nothing was patched there.",
    action: 'Create the namespace, or get the permissions of a writer in it. Then finish or repeat the run.',
    text: ({ namespace, cause }) =>
      `nothing was patched in this cluster, because the run cannot be recorded in the namespace ${namespace}: ${cause}`,
    hints: () => [
      'The namespace must exist. In it you need get, list, create and patch on secrets, and get, create, patch and delete on leases.',
    ],
  },
  'lease-lost': {
    severity: 'error',
    meaning: 'The run lost its Lease in a cluster, or could not renew it, so it sent no more patches there.',
    action: 'Check with `--history` that nobody else has finished or undone the run. Then finish it.',
    text: ({ namespace, cause }) =>
      `the run stopped, because it lost its Lease in the namespace ${namespace}: ${cause}`,
    hints: () => ['Someone else may be finishing or undoing the run. Check --history before you finish it.'],
  },
  'run-not-in-cluster-history': {
    severity: 'warning',
    meaning:
      'A run with `--no-journal` leaves a note in the history, so that `--undo last` does not undo an older run by mistake. A cluster could not store that note.',
    action: 'To undo an earlier run, give `--undo` its id.',
    text: ({ namespace, cause }) =>
      `cannot record in the namespace ${namespace} that this run has no journal, so --undo last may reverse an older run: ${cause}`,
  },
};
