import type { Cluster } from '../../cluster/cluster.ts';
import { reviewSelf } from '../../cluster/self-subject-review.ts';
import { type Diagnostic, errorDiagnostic, reason } from '../../model/diagnostics/diagnostic.ts';
import type { ObjectEdit, WriteResult } from '../../model/object-edit.ts';
import { RunError } from '../../util/errors.ts';
import { runIdOf } from '../format.ts';
import { Journal } from '../journal.ts';
import type { JournalPart, JournalStore, NoJournalMarker } from '../journal-store.ts';
import type { RunFileHeader } from '../schema.ts';
import { requireLeases } from './held-leases.ts';
import type { RunLease } from './lease.ts';
import { clusterStore } from './store.ts';

/** With more types or namespaces than this, a part does not list them, so that listing the history stays cheap. */
const MAX_LISTED_VALUES = 100;

/** What one step keeps in one cluster: its Leases and its part of the journal. Without them, it must not patch there. */
export class StepInCluster {
  readonly context?: string;
  /** Who makes the run, as this cluster names them. */
  user?: string;
  journal?: Journal;
  readonly #cluster: Cluster;
  readonly #namespace: string;
  readonly #store: JournalStore;
  readonly #warn: (warning: Diagnostic) => void;
  readonly #stop = new AbortController();
  #leases: RunLease[] = [];
  #error?: Diagnostic;

  constructor(cluster: Cluster, namespace: string, warn: (warning: Diagnostic) => void) {
    this.context = cluster.context;
    this.#cluster = cluster;
    this.#namespace = namespace;
    this.#store = clusterStore(cluster, namespace);
    this.#warn = (warning) => warn({ ...warning, contexts: this.#contexts });
  }

  /** Aborts when no more patches may be sent to this cluster. Its `reason` is the `Reason` for the objects that are left. */
  get stopSignal(): AbortSignal {
    for (const lease of this.#leases) lease.checkDeadline();
    return this.#stop.signal;
  }

  get diagnostics(): Diagnostic[] {
    return this.#error ? [this.#error] : [];
  }

  async lock(header: RunFileHeader): Promise<void> {
    await this.#stopIfFailing(async () => {
      // Discovery fails without a request if the context's kubeconfig entry is invalid.
      await this.#cluster.discover();
      [, this.user] = await Promise.all([this.#store.lockRun(runIdOf(header)), reviewSelf(this.#cluster.client)]);
    });
    await this.watchLeases();
  }

  /** Stops the patches as soon as any Lease of this process in the cluster is lost. */
  watchLeases(): Promise<void> {
    return this.#stopIfFailing(async () => {
      this.#leases = await requireLeases(this.#cluster);
      for (const { lostSignal } of this.#leases) {
        const stop = () => this.#stopWith('lease-lost', lostSignal.reason, 'the run has lost its Lease');
        if (lostSignal.aborted) stop();
        lostSignal.addEventListener('abort', stop);
      }
    });
  }

  /** The part says at first that `otherContexts` are not patched, which is true until `confirmParts`. */
  startJournal(
    stepHeader: RunFileHeader,
    edits: ObjectEdit[],
    knownResults: WriteResult[],
    otherContexts: string[],
  ): Promise<void> {
    const header = { ...stepHeader, user: this.user, objects: edits.length };
    const part = {
      context: this.context,
      storedContexts: this.#contexts,
      unpatchedContexts: otherContexts,
      types: distinctIfFew(edits.map(({ ref: { apiVersion, kind } }) => ({ apiVersion, kind }))),
      namespaces: distinctIfFew(edits.map(({ ref }) => ref.namespace ?? '')),
    };
    return this.#stopIfFailing(async () => {
      this.journal = await Journal.start(this.#store, { header, edits, knownResults, part, warn: this.#warn });
    });
  }

  /** Records which clusters have a part, so that a reader notices when one of them is missing. */
  confirmParts(contexts: Pick<JournalPart, 'storedContexts' | 'unpatchedContexts'>): Promise<void> {
    return this.#stopIfFailing(async () => this.journal?.updatePart(contexts));
  }

  markRunWithoutJournal(header: RunFileHeader): Promise<NoJournalMarker> {
    return this.#store.markRunWithoutJournal(header, this.#warn);
  }

  get #contexts(): string[] {
    return this.context === undefined ? [] : [this.context];
  }

  async #stopIfFailing(action: () => Promise<void>): Promise<void> {
    if (this.#error) return;
    await action().catch((error) => {
      if (!(error instanceof RunError)) throw error;
      this.#stopWith('history-not-stored', error.message, 'the cluster could not store its part of the journal');
    });
  }

  #stopWith(code: 'history-not-stored' | 'lease-lost', cause: string, causeForObjects: string): void {
    this.#error ??= errorDiagnostic(code, { namespace: this.#namespace, cause }, { contexts: this.#contexts });
    this.#stop.abort(reason('not-attempted', { cause: causeForObjects }));
  }
}

function distinctIfFew<Value>(values: Value[]): Value[] | undefined {
  const distinct = new Map(values.map((value) => [JSON.stringify(value), value]));
  return distinct.size <= MAX_LISTED_VALUES ? [...distinct.values()] : undefined;
}
