import * as v from 'valibot';
import { tryParseJson } from '../formats/json.ts';
import { readLines } from '../io/read-lines.ts';
import { identityOf, isRecord } from '../model/object.ts';
import { UsageError } from '../util/errors.ts';
import {
  type EntryWithResult,
  entrySchema,
  FORMAT,
  headerSchema,
  NEWEST_VERSION,
  type ResultLine,
  type RunFile,
  type RunFileHeader,
  resultSchema,
} from './schema.ts';

export async function readHeader(file: string): Promise<RunFileHeader> {
  for await (const line of readLines(file)) if (line.trim() !== '') return parseHeader(line, file);
  return parseHeader('', file);
}

/** Reads line by line, so that whatever was written opens. */
export async function readRunFile(file: string): Promise<RunFile> {
  const entries = new Map<string, EntryWithResult>();
  let header: RunFileHeader | undefined;
  let torn: UsageError | undefined;
  let number = 0;

  for await (const line of readLines(file)) {
    number++;
    if (line.trim() === '') continue;
    // A crash can cut off only the last line.
    if (torn) throw torn;
    if (!header) {
      header = parseHeader(line, file);
      continue;
    }
    const fail = (cause: string) => damaged(file, `line ${number} ${cause}`);
    const value = tryParseJson(line);
    if (isRecord(value)) addLine(entries, header, value, fail);
    else torn = fail('is not a JSON object');
  }

  const record = { header: header ?? parseHeader('', file), entries: [...entries.values()] };
  if (torn && record.header.type === 'plan') throw torn;
  checkCount(record, file);
  return record;
}

function addLine(
  entries: Map<string, EntryWithResult>,
  { type, version, contexts, rules = [] }: RunFileHeader,
  value: Record<string, unknown>,
  fail: (cause: string) => Error,
): void {
  const keyOf = (line: Pick<ResultLine, 'uid' | 'namespace' | 'name' | 'context'>) =>
    version === 1 ? line.uid : identityOf(line);
  if (type === 'journal' && 'result' in value) {
    const line = checked(resultSchema, value, fail);
    const entry = entries.get(keyOf(line));
    if (!entry) throw fail('is the result of an object that the journal does not list');
    entry.result = line.result;
    if (line.stored) entry.stored = line.stored;
    if (line.serverChanges) entry.serverChanges = line.serverChanges;
    return;
  }
  const entry = checked(entrySchema, value, fail);
  const isKnown = contexts ? contexts.some(({ context }) => context === entry.context) : entry.context === undefined;
  if (!isKnown) throw fail('has a "context" that the first line does not list');
  if (entry.steps?.some(({ rule }) => rule >= rules.length))
    throw fail('names a rule that the first line does not list');
  if (type === 'plan' && entries.has(keyOf(entry))) throw fail('lists an object a second time');
  entries.set(keyOf(entry), entry);
}

function checkCount({ header, entries }: RunFile, file: string): void {
  // A journal that was cut off among its entries never got as far as a patch.
  const wasCutOffEarly =
    header.type === 'journal' && entries.length < header.objects && entries.every(({ result }) => !result);
  if (entries.length === header.objects || wasCutOffEarly) return;
  throw damaged(file, `it lists ${entries.length} objects, but "objects" in its first line says ${header.objects}`);
}

function parseHeader(line: string, file: string): RunFileHeader {
  const value = tryParseJson(line);
  if (!isRecord(value) || value.format !== FORMAT) {
    throw new UsageError(
      `${file} is not a plan or a journal, or its first line is damaged`,
      'Give a file that --save-plan or an edit wrote, with one JSON object on each line.',
    );
  }
  if (typeof value.version === 'number' && value.version > NEWEST_VERSION) {
    throw new UsageError(
      `${file} has format version ${value.version}, which is newer than this release can read (${NEWEST_VERSION})`,
      'Upgrade kubectl annotate-where.',
    );
  }
  return checked(headerSchema, value, (cause) => damaged(file, `line 1 ${cause}`));
}

function checked<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
  fail: (cause: string) => Error,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  throw fail(`has a missing or invalid "${v.getDotPath(result.issues[0])}"`);
}

function damaged(file: string, cause: string): UsageError {
  return new UsageError(`${file} is damaged: ${cause}`, 'Restore the file, or make the plan again.');
}
