import { existsSync } from 'node:fs';
import * as v from 'valibot';
import { tryParseJson } from '../formats/json.ts';
import { readLines } from '../io/read-lines.ts';
import { isRecord, liveObjectId } from '../model/object.ts';
import { UsageError } from '../util/errors.ts';
import { originalContextOf, recordedClustersOf } from './format.ts';
import {
  type EntryWithResult,
  NEWEST_RUN_FILE_VERSION,
  type ResultLine,
  RUN_FILE_FORMAT,
  type RunFile,
  type RunFileHeader,
  resultLineSchema,
  runFileEntrySchema,
  runFileHeaderSchema,
} from './schema.ts';

export function runFileExists(file: string): boolean {
  return existsSync(file);
}

export async function readRunFileHeader(file: string): Promise<RunFileHeader> {
  for await (const line of readLines(file)) if (line.trim() !== '') return parseHeader(line, file);
  return parseHeader('', file);
}

/** Reads a plan or a journal. It reads line by line, because the file may be too large for one string. */
export function readRunFile(file: string): Promise<RunFile> {
  return parseRunFile(readLines(file), file);
}

/** `file` says where the lines come from, for messages. */
export async function parseRunFile(lines: AsyncIterable<string>, file: string): Promise<RunFile> {
  const entries = new Map<string, EntryWithResult>();
  let header: RunFileHeader | undefined;
  let brokenLineError: UsageError | undefined;
  let lineNumber = 0;

  for await (const line of lines) {
    lineNumber++;
    if (line.trim() === '') continue;
    // A crash can cut off only the last line. A broken line with another line after it means that the file is damaged.
    if (brokenLineError) throw brokenLineError;
    if (!header) {
      header = parseHeader(line, file);
      continue;
    }
    const lineError = (cause: string) => damagedFileError(file, `line ${lineNumber} ${cause}`);
    const value = tryParseJson(line);
    if (isRecord(value)) addEntryOrResult(entries, header, value, lineError);
    else brokenLineError = lineError('is not a JSON object');
  }

  const content = { header: header ?? parseHeader('', file), entries: [...entries.values()] };
  if (brokenLineError && content.header.type === 'plan') throw brokenLineError;
  checkEntryCount(content, file);
  if (recordedClustersOf(content.header).some(({ entryContext }) => entryContext)) {
    for (const entry of content.entries) entry.context = originalContextOf(content.header, entry.context);
  }
  return content;
}

function addEntryOrResult(
  entries: Map<string, EntryWithResult>,
  header: RunFileHeader,
  value: Record<string, unknown>,
  lineError: (cause: string) => Error,
): void {
  const { type, version, contexts, rules = [] } = header;
  const objectKeyOf = (line: Pick<ResultLine, 'uid' | 'namespace' | 'name' | 'context'>) =>
    version === 1 ? line.uid : liveObjectId(line);
  if (type === 'journal' && 'result' in value) {
    const line = parseWithSchema(resultLineSchema, value, lineError);
    const entry = entries.get(objectKeyOf(line));
    if (!entry) throw lineError('is the result of an object that the journal does not list');
    entry.result = line.result;
    if (line.stored) entry.stored = line.stored;
    if (line.serverChanges) entry.serverChanges = line.serverChanges;
    if (line.user) header.user = line.user;
    return;
  }
  const entry = parseWithSchema(runFileEntrySchema, value, lineError);
  const isContextListed = contexts
    ? contexts.some(({ context }) => context === entry.context)
    : entry.context === undefined;
  if (!isContextListed) throw lineError('has a "context" that the first line does not list');
  if (entry.steps?.some(({ rule }) => rule >= rules.length))
    throw lineError('names a rule that the first line does not list');
  if (type === 'plan' && entries.has(objectKeyOf(entry))) throw lineError('lists an object a second time');
  entries.set(objectKeyOf(entry), entry);
}

function checkEntryCount({ header, entries }: RunFile, file: string): void {
  // If a journal ends in the middle of its entries, its run crashed before the first patch. That is not damage.
  const wasCutOffEarly =
    header.type === 'journal' && entries.length < header.objects && entries.every(({ result }) => !result);
  if (entries.length === header.objects || wasCutOffEarly) return;
  throw damagedFileError(
    file,
    `it lists ${entries.length} objects, but "objects" in its first line says ${header.objects}`,
  );
}

export function parseHeader(line: string, file: string): RunFileHeader {
  const value = tryParseJson(line);
  if (!isRecord(value) || value.format !== RUN_FILE_FORMAT) {
    throw new UsageError(
      `${file} is not a plan or a journal, or its first line is damaged`,
      'Give a file that --save-plan or an edit wrote, with one JSON object on each line.',
    );
  }
  if (typeof value.version === 'number' && value.version > NEWEST_RUN_FILE_VERSION) {
    throw new UsageError(
      `${file} has format version ${value.version}, which is newer than this release can read (${NEWEST_RUN_FILE_VERSION})`,
      'Upgrade kubectl annotate-where.',
    );
  }
  return parseWithSchema(runFileHeaderSchema, value, (cause) => damagedFileError(file, `line 1 ${cause}`));
}

function parseWithSchema<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
  lineError: (cause: string) => Error,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  throw lineError(`has a missing or invalid "${v.getDotPath(result.issues[0])}"`);
}

function damagedFileError(file: string, cause: string): UsageError {
  return new UsageError(`${file} is damaged: ${cause}`, 'Restore the file, or make the plan again.');
}
