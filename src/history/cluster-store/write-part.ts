import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { V1Secret } from '@kubernetes/client-node';
import { liveObjectId } from '../../model/object.ts';
import { RunError } from '../../util/errors.ts';
import { jsonLinesInChunks, runIdOf } from '../format.ts';
import type { JournalPart, JournalWriter } from '../journal-store.ts';
import type { ResultLine, RunFileHeader } from '../schema.ts';
import { ANNOTATIONS, chunkName, DATA_KEY, headName, labelsFor, type PartState, SECRET_TYPE } from './layout.ts';
import type { Secrets } from './objects.ts';

/** A Secret holds 1 MiB. Base64 makes this a request of less than 1 MiB, which is the limit of many proxies. */
const CHUNK_BYTES = 700 * 1024;
/** Each batch sends the head's data again, so that data is moved to a chunk when it gets larger than this. */
const MAX_HEAD_BYTES = 128 * 1024;
/** Results are stored in batches. After a crash, the objects of the last batch have no result. */
const BATCH_INTERVAL_MS = 1000;
/** The annotations of an object may have 256 KiB together. */
const MAX_LISTED_TEXT_LENGTH = 4000;
const MAX_HEAD_CONFLICTS = 5;

const compress = promisify(gzip);

/** Writes one cluster's part of a journal. `layout.ts` describes the Secrets. */
export class PartWriter implements JournalWriter {
  readonly isFoundById = true;
  readonly file: string;
  readonly #secrets: Secrets;
  readonly #header: RunFileHeader;
  readonly #name: string;
  readonly #hash = createHash('sha256');
  readonly #results = new Map<string, ResultLine['result']>();
  #state: PartState;
  #unwrittenLines: object[] = [];
  /** The end of the stream, which no chunk has. */
  #tail = Buffer.alloc(0);
  /** A chunk whose request failed may exist, so the next attempt must give it the same content. */
  #nextChunkLength?: number;
  #stateInHead?: PartState;
  #headVersion?: string;
  #lastWrite: Promise<void> = Promise.resolve();
  #timer?: NodeJS.Timeout;

  constructor(secrets: Secrets, header: RunFileHeader, part: JournalPart) {
    this.#secrets = secrets;
    this.#header = header;
    this.#name = headName(header.id, header.contexts?.findIndex(({ context }) => context === part.context) ?? 0);
    this.#state = { ...part, chunkCount: 0 };
    this.file = `${secrets.namespace}/secret/${this.#name}`;
  }

  /** Stores the header and the first lines. */
  async start(lines: object[]): Promise<void> {
    for (const line of [this.#header, ...lines]) this.#add(line);
    await this.flush();
  }

  append(line: object): void {
    this.#add(line);
    // What a failed batch has not stored stays here, so the next batch or `close` stores it or reports the error.
    this.#timer ??= setTimeout(() => this.flush().catch(() => {}), BATCH_INTERVAL_MS).unref();
  }

  /** Calls that come during a write share the next write. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const write = () => this.#writeBatch();
    this.#lastWrite = this.#lastWrite.then(write, write);
    return this.#lastWrite;
  }

  updatePart(changes: Partial<PartState>): Promise<void> {
    this.#state = { ...this.#state, ...changes };
    return this.flush();
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
  }

  #add(line: object): void {
    this.#unwrittenLines.push(line);
    if ('result' in line) this.#results.set(liveObjectId(line as ResultLine), (line as ResultLine).result);
  }

  async #writeBatch(): Promise<void> {
    if (this.#unwrittenLines.length > 0) await this.#compressLines();
    if (this.#stateInHead === this.#state) return;
    while (this.#tail.length > MAX_HEAD_BYTES) {
      // The head comes first, so that chunks without a head always mean damage, and never a crash.
      if (!this.#headVersion) await this.#writeHead({ ...this.#state, sha256: undefined }, Buffer.alloc(0));
      await this.#writeChunk();
    }
    const state = this.#state;
    await this.#writeHead(state, this.#tail);
    this.#stateInHead = state;
  }

  async #compressLines(): Promise<void> {
    const lines = this.#unwrittenLines;
    this.#unwrittenLines = [];
    const finalCounts = this.#finalCounts();
    const batches = [this.#tail];
    for (const text of jsonLinesInChunks(lines)) {
      const batch = await compress(text);
      this.#hash.update(batch);
      batches.push(batch);
    }
    this.#tail = Buffer.concat(batches);
    this.#state = { ...this.#state, sha256: this.#hash.copy().digest('hex'), finalCounts };
  }

  #finalCounts(): PartState['finalCounts'] {
    if (this.#results.size < this.#header.objects) return undefined;
    const count = (wanted: string) => [...this.#results.values()].filter((result) => result === wanted).length;
    return { changed: count('changed'), unknown: count('unknown') || undefined };
  }

  async #writeChunk(): Promise<void> {
    const length = this.#nextChunkLength ?? Math.min(this.#tail.length, CHUNK_BYTES);
    this.#nextChunkLength = length;
    const name = chunkName(this.#name, this.#state.chunkCount);
    // The name has the journal's random id, so a Secret that exists already comes from an attempt that got no answer.
    await this.#secrets.create({ ...this.#secret(name, this.#tail.subarray(0, length)), immutable: true });
    this.#nextChunkLength = undefined;
    this.#tail = this.#tail.subarray(length);
    this.#state = { ...this.#state, chunkCount: this.#state.chunkCount + 1 };
  }

  async #writeHead(state: PartState, data: Buffer): Promise<void> {
    const head = this.#secret(this.#name, data, {
      [ANNOTATIONS.header]: JSON.stringify(headerForListing(this.#header)),
      [ANNOTATIONS.state]: JSON.stringify(state),
    });
    // The resourceVersion keeps a request that arrives late from replacing a newer head.
    for (let conflicts = 0; conflicts < MAX_HEAD_CONFLICTS; conflicts++) {
      const written = await (this.#headVersion
        ? this.#secrets.patch(this.#name, this.#headVersion, head)
        : this.#secrets.create(head));
      this.#headVersion = written ?? (await this.#secrets.read(this.#name))?.metadata?.resourceVersion;
      if (written) return;
    }
    throw new RunError(`something else keeps changing the Secret ${this.#name}`);
  }

  #secret(name: string, data: Buffer, annotations?: Record<string, string>): V1Secret {
    return {
      metadata: { name, labels: labelsFor(runIdOf(this.#header), this.#header.created), annotations },
      type: SECRET_TYPE,
      data: { [DATA_KEY]: data.toString('base64') },
    };
  }
}

function headerForListing({ narrowing, rules, lists, ...header }: RunFileHeader): RunFileHeader {
  const shorten = (text?: string) =>
    text && text.length > MAX_LISTED_TEXT_LENGTH ? `${text.slice(0, MAX_LISTED_TEXT_LENGTH)}…` : text;
  return {
    ...header,
    selection: { match: [], where: [], podTemplate: false, mapped: [] },
    command: shorten(header.command),
    message: shorten(header.message),
  };
}
