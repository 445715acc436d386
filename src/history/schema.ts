import * as v from 'valibot';
import { editableFields } from '../model/field.ts';
import { isNamespaceName, isObjectName } from '../model/keys.ts';

/** Plans and journals are JSON Lines: a header, an entry for each object, and in a journal what became of each. */
export const FORMAT = 'kubectl-annotate-where';
export const NEWEST_VERSION = 2;

const text = v.pipe(v.string(), v.nonEmpty());
const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const slot = { field: v.picklist(editableFields), key: text };
const change = v.object({
  ...slot,
  from: v.nullable(v.string()),
  to: v.nullable(v.string()),
  newMaps: v.optional(count),
  source: v.optional(text),
});
const changes = v.pipe(v.array(change), v.nonEmpty());
const claims = v.array(v.object({ ...slot, manager: v.string(), apiVersion: text }));
const reads = v.optional(v.array(v.object({ path: text, value: v.string() })));
const pins = v.optional(v.array(v.object({ ...slot, value: v.nullable(v.string()) })));
const step = v.object({ rule: count, name: v.optional(text), changes: v.array(change), reads, pins });

const serverChanges = v.array(
  v.object({
    path: v.pipe(
      v.array(v.union([v.string(), count])),
      v.minLength(2),
      v.check(([first]) => first === 'spec'),
    ),
    from: v.unknown(),
    to: v.unknown(),
    listHash: v.optional(text),
  }),
);

const selection = v.object({
  match: v.array(text),
  where: v.array(text),
  labelSelector: v.optional(text),
  fieldSelector: v.optional(text),
  podTemplate: v.boolean(),
  mapped: v.array(v.object({ key: text, values: v.array(v.string()) })),
});

export const headerSchema = v.pipe(
  v.object({
    format: v.literal(FORMAT),
    version: v.picklist([1, NEWEST_VERSION]),
    type: v.picklist(['plan', 'journal']),
    id: text,
    created: text,
    server: v.optional(text),
    context: v.optional(v.string()),
    /** In place of `server` and `context`, for a run that named its contexts. */
    contexts: v.optional(v.pipe(v.array(v.object({ context: text, server: text })), v.nonEmpty())),
    /** Whether the changes reverse another run. */
    undo: v.boolean(),
    selection,
    /** The selection of each rule, which includes that of the command line. */
    rules: v.optional(v.array(v.object({ name: v.optional(text), selection }))),
    /** The selection on the command line of a step that took only a part of its file. */
    narrowing: v.optional(selection),
    /** The values of each `KEY in @FILE`, by FILE, so that the file is not needed again. */
    lists: v.optional(v.record(text, v.pipe(v.array(text), v.nonEmpty()))),
    objects: count,
    fieldManager: v.optional(text),
    /** Whether edited keys go back to their server-side appliers. */
    keepManagers: v.optional(v.boolean()),
    command: v.optional(v.string()),
    message: v.optional(v.string()),
    /** What the preview warned of, and what it could not search. */
    warnings: v.optional(v.array(v.object({ message: v.string(), hints: v.optional(v.array(v.string())) }))),
    /** In a later step of a run, the `id` of its first. */
    run: v.optional(text),
    /** In the journal of an applied plan, the plan's `id`. */
    plan: v.optional(text),
    /** In an undo, the `id` of each journal that it reverses. */
    undoes: v.optional(v.array(text)),
  }),
  v.forward(
    v.check(({ server, contexts }) => (server === undefined) !== (contexts === undefined)),
    ['server'],
  ),
);

export const entrySchema = v.object({
  context: v.optional(text),
  apiVersion: text,
  kind: text,
  namespace: v.optional(v.pipe(v.string(), v.check(isNamespaceName))),
  name: v.pipe(v.string(), v.check(isObjectName)),
  uid: text,
  changes,
  requires: v.optional(v.array(v.object({ ...slot, value: v.string() }))),
  steps: v.optional(v.array(step)),
  takes: v.optional(claims),
  handsBack: v.optional(claims),
  /** The uid of the owner that controls the object. */
  controlledBy: v.optional(text),
  /** Planned changes that the object had already. */
  alreadyMade: v.optional(changes),
  /** In an undo, the reverse of the `serverChanges` of its run. */
  restores: v.optional(serverChanges),
});

export const resultSchema = v.object({
  context: v.optional(text),
  namespace: v.optional(text),
  name: v.optional(text),
  uid: text,
  result: v.picklist(['changed', 'unchanged', 'skipped', 'failed', 'unknown']),
  /** What the server kept, where that is not the entry's changes. */
  stored: v.optional(changes),
  /** What the patch changed below `spec` besides the entry's changes. */
  serverChanges: v.optional(serverChanges),
  /** On the last result, so that a history need not read the others: how many objects the run changed. */
  changed: v.optional(count),
  /** Beside `changed`: for how many objects the outcome is unknown, if any. */
  unknown: v.optional(count),
});

export type RunFileHeader = v.InferOutput<typeof headerSchema>;
export type RunFileEntry = v.InferOutput<typeof entrySchema>;
export type ResultLine = v.InferOutput<typeof resultSchema>;

export type EntryWithResult = RunFileEntry & Partial<Pick<ResultLine, 'result' | 'stored' | 'serverChanges'>>;

export interface RunFile {
  header: RunFileHeader;
  entries: EntryWithResult[];
}
