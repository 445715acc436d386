import * as v from 'valibot';
import { fields } from '../model/field.ts';
import { isNamespaceName, isObjectName } from '../model/keys.ts';

/** Plans and journals are JSON Lines: a header, an entry for each object, and in a journal what became of each. */
export const FORMAT = 'kubectl-annotate-where';
export const NEWEST_VERSION = 2;

const text = v.pipe(v.string(), v.nonEmpty());
const slot = { field: v.picklist(fields), key: text };
const changes = v.pipe(
  v.array(v.object({ ...slot, from: v.nullable(v.string()), to: v.nullable(v.string()) })),
  v.nonEmpty(),
);
const claims = v.array(v.object({ ...slot, manager: v.string(), apiVersion: text }));

export const headerSchema = v.object({
  format: v.literal(FORMAT),
  version: v.picklist([1, NEWEST_VERSION]),
  type: v.picklist(['plan', 'journal']),
  id: text,
  created: text,
  server: text,
  context: v.optional(v.string()),
  /** Whether the changes reverse another run. */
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
  fieldManager: v.optional(text),
  /** In a later step of a run, the `id` of its first. */
  run: v.optional(text),
});

export const entrySchema = v.object({
  apiVersion: text,
  kind: text,
  namespace: v.optional(v.pipe(v.string(), v.check(isNamespaceName))),
  name: v.pipe(v.string(), v.check(isObjectName)),
  uid: text,
  changes,
  requires: v.optional(v.array(v.object({ ...slot, value: v.string() }))),
  takes: v.optional(claims),
  handsBack: v.optional(claims),
});

export const resultSchema = v.object({
  namespace: v.optional(text),
  name: v.optional(text),
  uid: text,
  result: v.picklist(['changed', 'unchanged', 'skipped', 'failed', 'unknown']),
  /** What the server kept, where that is not the entry's changes. */
  stored: v.optional(changes),
});

export type Header = v.InferOutput<typeof headerSchema>;
export type Entry = v.InferOutput<typeof entrySchema>;
export type ResultLine = v.InferOutput<typeof resultSchema>;

export type SettledEntry = Entry & Partial<Pick<ResultLine, 'result' | 'stored'>>;

export interface RunRecord {
  header: Header;
  entries: SettledEntry[];
}
