import * as v from 'valibot';
import { UsageError } from '../errors.ts';
import { tryParseJson } from '../json.ts';
import { fields } from '../model/field.ts';
import { isNamespaceName, isObjectName } from '../model/keys.ts';
import { isRecord } from '../model/object.ts';
import { readText } from '../read-text.ts';
import { FORMAT, FORMAT_VERSION, type Header, type RunRecord, settlements } from './format.ts';

const MAX_RECORD_MEBIBYTES = 500;

const text = v.pipe(v.string(), v.nonEmpty());

const headerSchema = v.object({
  format: v.literal(FORMAT),
  version: v.literal(FORMAT_VERSION),
  type: v.picklist(['plan', 'journal']),
  id: text,
  created: text,
  server: text,
  context: v.optional(v.string()),
  undo: v.boolean(),
  selection: v.object({
    match: v.array(text),
    where: v.array(text),
    labelSelector: v.optional(text),
    fieldSelector: v.optional(text),
    podTemplate: v.boolean(),
    mapped: v.array(v.object({ key: text, values: v.array(v.string()) })),
  }),
  objects: v.pipe(v.number(), v.integer()),
});

const changesSchema = v.pipe(
  v.array(v.object({ field: v.picklist(fields), key: text, from: v.nullable(v.string()), to: v.nullable(v.string()) })),
  v.nonEmpty(),
);

const entrySchema = v.object({
  apiVersion: text,
  kind: text,
  namespace: v.optional(v.pipe(v.string(), v.check(isNamespaceName))),
  name: v.pipe(v.string(), v.check(isObjectName)),
  uid: text,
  changes: changesSchema,
  requires: v.optional(v.array(v.object({ field: v.picklist(fields), key: text, value: v.string() }))),
});

const resultSchema = v.object({ uid: text, result: v.picklist(settlements), stored: v.optional(changesSchema) });

export async function readRecord(file: string): Promise<RunRecord> {
  return parseRecord(await readText(file, MAX_RECORD_MEBIBYTES, { mayBeCutOff: true }), file);
}

export function parseRecord(content: string, file: string): RunRecord {
  const lines = content
    .replace(/^\uFEFF/, '')
    .trimStart()
    .split('\n');
  const header = parseHeader(lines[0] ?? '', file);
  const isJournal = header.type === 'journal';
  const entries = new Map<string, RunRecord['entries'][number]>();
  let hasResults = false;

  for (const [index, line] of lines.entries()) {
    if (index === 0 || line.trim() === '') continue;
    const fail = (cause: string) => damaged(file, `line ${index + 1} ${cause}`);
    const value = tryParseJson(line);
    if (!isRecord(value)) {
      // A crash can cut off only the last line.
      if (isJournal && lines.slice(index + 1).every((later) => later.trim() === '')) break;
      throw fail('is not a JSON object');
    }

    if (isJournal && 'result' in value) {
      const { uid, ...result } = checked(resultSchema, value, fail);
      const entry = entries.get(uid);
      if (!entry) throw fail('is the result of an object that the journal does not list');
      Object.assign(entry, result);
      hasResults = true;
    } else {
      const entry = checked(entrySchema, value, fail);
      if (!isJournal && entries.has(entry.uid)) throw fail('lists an object a second time');
      entries.set(entry.uid, entry);
    }
  }

  // A journal that was cut off among its entries never got as far as a patch.
  const wasCutOffEarly = isJournal && !hasResults && entries.size < header.objects;
  if (entries.size !== header.objects && !wasCutOffEarly) {
    throw damaged(file, `it lists ${entries.size} objects, but "objects" in its first line says ${header.objects}`);
  }
  return { header, entries: [...entries.values()] };
}

function parseHeader(line: string, file: string): Header {
  const value = tryParseJson(line);
  if (!isRecord(value) || value.format !== FORMAT) {
    throw new UsageError(
      `${file} is not a plan or a journal, or its first line is damaged`,
      'Give a file that --save-plan or an edit wrote, with one JSON object on each line.',
    );
  }
  if (typeof value.version === 'number' && value.version > FORMAT_VERSION) {
    throw new UsageError(
      `${file} has format version ${value.version}, which is newer than this release can read (${FORMAT_VERSION})`,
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
