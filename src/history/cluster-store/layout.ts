import { RUN_LABEL } from '../../model/history-objects.ts';
import type { FinalCounts, JournalPart } from '../journal-store.ts';

/**
 * One cluster's part of a journal has the same JSON Lines as a journal file. Each batch of lines is compressed with
 * gzip, and the batches together form one stream of bytes. The start of a long stream is in "chunk" Secrets, which never
 * change. The rest is in the "head" Secret, together with the number of chunks and a hash of the whole stream.
 * So one write to the head adds a batch atomically, and a reader notices any missing or changed byte.
 *
 * Clusters hold such Secrets, so these names must never change.
 */
const PREFIX = 'kubectl-annotate-where';

export const SECRET_TYPE = `${PREFIX}/journal`;
export const DATA_KEY = 'journal.gz';

export const LABELS = {
  run: RUN_LABEL,
  /** The day in UTC, as a number such as 20260131, because a label selector can compare numbers. */
  date: `${PREFIX}/date`,
};

/** The annotations of a head. They let `--history` list runs without downloading any data. */
export const ANNOTATIONS = {
  /** The journal's header, without the fields that can be large. */
  header: `${PREFIX}/header`,
  /** A `PartState`. */
  state: `${PREFIX}/state`,
};

export interface PartState extends JournalPart {
  chunkCount: number;
  /** Of the whole stream. Absent until all entries are stored, and nothing is patched before that. */
  sha256?: string;
  finalCounts?: FinalCounts;
  /** Set if the Secret only records a run with `--no-journal`. */
  withoutJournal?: 'may have changed' | 'changed nothing';
}

/** Two contexts of one run may reach the same cluster, so the name also has the position of the context. */
export function headName(journalId: string, contextIndex: number): string {
  return `annotate-where.${journalId}.${contextIndex}`;
}

export function chunkName(head: string, index: number): string {
  return `${head}.chunk-${index}`;
}

/** The reverse of `headName` and `chunkName`. */
export function parseSecretName(name: string): { head: string; journalId: string } | undefined {
  const [, head, journalId] = /^(annotate-where\.([^.]+)\.\d+)(?:\.chunk-\d+)?$/.exec(name) ?? [];
  return head && journalId ? { head, journalId } : undefined;
}

export function labelsFor(runId: string, isoTime: string): Record<string, string> {
  return { [LABELS.run]: runId, [LABELS.date]: isoTime.slice(0, 10).replaceAll('-', '') };
}

export function leaseName(runId: string): string {
  return `annotate-where.${runId}`;
}
