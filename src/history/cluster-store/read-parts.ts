import { createHash } from 'node:crypto';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { V1ObjectMeta, V1Secret } from '@kubernetes/client-node';
import * as v from 'valibot';
import { tryParseJson } from '../../formats/json.ts';
import { errorMessage, systemErrorCode, UsageError } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';
import type { FinalCounts, HistoryFilter, HistoryItem, JournalRef } from '../journal-store.ts';
import { parseHeader, parseRunFile } from '../read-run-file.ts';
import type { RunFile, RunFileHeader } from '../schema.ts';
import { ANNOTATIONS, chunkName, DATA_KEY, LABELS, type PartState, parseSecretName } from './layout.ts';
import type { Secrets } from './objects.ts';

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const texts = v.array(v.string());
const stateSchema = v.object({
  context: v.optional(v.string()),
  storedContexts: texts,
  unpatchedContexts: texts,
  types: v.optional(v.array(v.object({ apiVersion: v.string(), kind: v.string() }))),
  namespaces: v.optional(texts),
  chunkCount: count,
  sha256: v.optional(v.string()),
  finalCounts: v.optional(v.object({ changed: count, unknown: v.optional(count) })),
  withoutJournal: v.optional(v.picklist(['may have changed', 'changed nothing'])),
});

interface ListedPart {
  item?: HistoryItem;
  id?: string;
  created: string;
  /** By the server's clock, in whole seconds. */
  storedAt: string;
}

/** Reads the parts of journals that one cluster has. */
export class PartReader {
  readonly #secrets: Secrets;
  readonly #finalCountsByFile = new Map<string, FinalCounts | undefined>();

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  async list({ id, since = '' }: HistoryFilter): Promise<HistoryItem[]> {
    const secrets = await this.#secrets.listMetadata(LABELS.run);
    const secretsByHead = groupBy(secrets, ({ name = '' }) => parseSecretName(name)?.head ?? name);
    return (
      [...secretsByHead]
        .map(([head, secretsOfPart]) => this.#listedPart(head, secretsOfPart))
        .filter((part) => part.created >= since && (id === undefined || part.id === id))
        // The machines that made the runs may have different clocks, so the server's clock comes first.
        .sort((a, b) => b.storedAt.localeCompare(a.storedAt) || b.created.localeCompare(a.created))
        .flatMap(({ item }) => item ?? [])
    );
  }

  finalCountsOf({ file }: JournalRef): FinalCounts | undefined {
    return this.#finalCountsByFile.get(file);
  }

  async read({ file }: JournalRef): Promise<RunFile> {
    const name = file.slice(file.lastIndexOf('/') + 1);
    const head = await this.#secrets.read(name);
    if (!head) throw missingSecretError(file, name);
    const { header, state } = parseHead(head.metadata, file);
    const { chunkCount, sha256 } = state;
    const tail = dataOf(head);
    // The run ended while it stored its entries, so it patched nothing here.
    if (sha256 === undefined && chunkCount === 0 && tail.length === 0) return { header, entries: [] };

    const stream: Buffer[] = [];
    for (let index = 0; index < chunkCount; index++) {
      const chunk = await this.#secrets.read(chunkName(name, index));
      if (!chunk) throw missingSecretError(file, chunkName(name, index));
      stream.push(dataOf(chunk));
    }
    stream.push(tail);
    const hash = createHash('sha256');
    for (const bytes of stream) hash.update(bytes);
    if (hash.digest('hex') !== sha256) throw damagedPartError(file, 'its data does not have the recorded hash');

    const lines = createInterface({ input: Readable.from(stream).pipe(createGunzip()) });
    const content = await parseRunFile(lines, file).catch((error) => {
      throw systemErrorCode(error)?.startsWith('Z_') ? damagedPartError(file, 'its data is not valid gzip') : error;
    });
    if (content.header.id !== header.id || content.entries.length !== header.objects) {
      throw damagedPartError(file, 'its data does not match its header');
    }
    return content;
  }

  #listedPart(name: string, secrets: V1ObjectMeta[]): ListedPart {
    const file = `${this.#secrets.namespace}/secret/${name}`;
    const head = secrets.find((secret) => secret.name === name);
    const { creationTimestamp, labels } = (head ?? secrets[0]) as V1ObjectMeta;
    const storedAt = String(creationTimestamp);
    const id = parseSecretName(name)?.journalId;
    let header: RunFileHeader | undefined;
    try {
      if (!head) throw missingSecretError(file, name);
      const parsed = parseHead(head, file);
      header = parsed.header;
      const { chunkCount, sha256, finalCounts, withoutJournal, ...part } = parsed.state;
      const listed = { id, created: header.created, storedAt };
      if (withoutJournal === 'changed nothing') return listed;
      if (withoutJournal) return { ...listed, item: { is: 'run without journal', created: header.created } };

      const names = new Set(secrets.map((secret) => secret.name));
      for (let index = 0; index < chunkCount; index++) {
        if (!names.has(chunkName(name, index))) throw missingSecretError(file, chunkName(name, index));
      }
      this.#finalCountsByFile.set(file, finalCounts);
      return { ...listed, item: { is: 'journal', file, header, part } };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const created = header?.created ?? storedAt;
      const run = labels?.[LABELS.run] === id ? undefined : labels?.[LABELS.run];
      const problem = { why: 'damaged' as const, cause: errorMessage(error) };
      const item = { is: 'unreadable' as const, id, run, undo: header?.undo, listedAt: file, created, problem, error };
      return { id, created, storedAt, item };
    }
  }
}

function parseHead(metadata: V1ObjectMeta | undefined, file: string): { header: RunFileHeader; state: PartState } {
  const { [ANNOTATIONS.header]: headerText = '', [ANNOTATIONS.state]: stateText = '' } = metadata?.annotations ?? {};
  if (!tryParseJson(headerText))
    throw damagedPartError(file, `its annotation ${ANNOTATIONS.header} is missing or invalid`);
  // The header is parsed first, because it says if a newer release wrote the part.
  const header = parseHeader(headerText, file);
  const state = v.safeParse(stateSchema, tryParseJson(stateText));
  if (!state.success) throw damagedPartError(file, `its annotation ${ANNOTATIONS.state} is missing or invalid`);
  return { header, state: state.output };
}

function dataOf({ data }: V1Secret): Buffer {
  return Buffer.from(data?.[DATA_KEY] ?? '', 'base64');
}

function missingSecretError(file: string, name: string): UsageError {
  return damagedPartError(file, `the Secret ${name} is missing`);
}

function damagedPartError(file: string, cause: string): UsageError {
  return new UsageError(
    `the journal ${file} is damaged: ${cause}`,
    'Restore its Secrets from a backup, or use the journal file on the machine that made the run.',
  );
}
