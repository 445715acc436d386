import * as v from 'valibot';
import { parseJsonExactly } from '../formats/exact-json.ts';
import { tryParseJson } from '../formats/json.ts';
import { describeValuePath, parseValuePath } from '../model/annotation-maps/path.ts';
import { isAnnotationMapName } from '../model/annotation-maps/role.ts';
import { editableFields, type NestedField } from '../model/field.ts';
import { isNamespaceName, isObjectName } from '../model/keys.ts';
import { isTyped, toKeyValue } from '../model/typed-value.ts';

/**
 * Plans and journals are JSON Lines: a header, then an entry for each object, and in a journal a result for each object.
 * Users have stored such files, so the names of the fields must never change.
 */
export const RUN_FILE_FORMAT = 'kubectl-annotate-where';
export const NEWEST_RUN_FILE_VERSION = 3;

const text = v.pipe(v.string(), v.nonEmpty());
const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const nestedField = v.custom<NestedField>(isPathOfNestedMap);
const field = v.union([v.picklist(editableFields), nestedField]);
const fieldKey = { field, key: text };
/** A typed value is stored as text, so that a reader which rounds large numbers cannot change it. */
const typedValue = v.pipe(
  v.object({
    json: v.pipe(
      v.string(),
      v.check((json) => isTyped(toKeyValue(tryParseJson(json)))),
    ),
  }),
  v.transform(({ json }) => toKeyValue(parseJsonExactly(json))),
);
const keyValue = v.nullable(v.union([v.string(), typedValue]));
const change = v.pipe(
  v.object({ ...fieldKey, from: keyValue, to: keyValue, newMaps: v.optional(count), source: v.optional(text) }),
  v.check(({ field, from, to }) => field === 'spec' || ![from, to].some(isTyped)),
);
const changes = v.pipe(v.array(change), v.nonEmpty());
const ownedKeys = v.array(v.object({ ...fieldKey, manager: v.string(), apiVersion: text }));
/** The values that a template read from the object. */
const placeholderValuesSchema = v.optional(
  v.array(v.object({ path: text, value: v.string(), valueCount: v.optional(count) })),
);
/** The values that decided which row of a table matched. */
const rowMatchValuesSchema = v.optional(v.array(v.object({ ...fieldKey, value: v.nullable(v.string()) })));
const ruleResult = v.object({
  rule: count,
  name: v.optional(text),
  /** For a nested rule, which has one result for each map that it selected: that map. */
  map: v.optional(field),
  changes: v.array(change),
  reads: placeholderValuesSchema,
  pins: rowMatchValuesSchema,
});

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
  namespaceSelector: v.optional(text),
  podTemplate: v.boolean(),
  mapped: v.array(v.object({ key: text, values: v.array(v.string()) })),
});

/** What the run's first plan or journal calls the cluster, if this file has another name for it. */
const originalContext = v.optional(text);
const contexts = v.optional(v.pipe(v.array(v.object({ context: text, server: text, originalContext })), v.nonEmpty()));

export const runFileHeaderSchema = v.pipe(
  v.object({
    format: v.literal(RUN_FILE_FORMAT),
    version: v.picklist([1, 2, NEWEST_RUN_FILE_VERSION]),
    type: v.picklist(['plan', 'journal']),
    id: text,
    created: text,
    server: v.optional(text),
    context: v.optional(v.string()),
    originalContext,
    /** A run that named its contexts has this instead of `server` and `context`. */
    contexts,
    /** With a history namespace: the clusters that this step does not edit, but that other steps of its run may edit. */
    otherContexts: contexts,
    /** Whether the changes reverse another run. */
    undo: v.boolean(),
    selection,
    /** The selection of each rule. Each includes the command line's selection. */
    rules: v.optional(v.array(v.object({ name: v.optional(text), selection }))),
    /** The command line's selection, if this step used only a part of its plan or journal. */
    narrowing: v.optional(selection),
    /** The values of each `KEY in @FILE`, by FILE, so that the file is not needed again. */
    lists: v.optional(v.record(text, v.pipe(v.array(text), v.nonEmpty()))),
    /** The number of entries, so that a reader notices a lost line. */
    objects: count,
    fieldManager: v.optional(text),
    /** Whether edited keys go back to their server-side appliers. */
    keepManagers: v.optional(v.boolean()),
    /** In a journal: who made the step, as the cluster names them. */
    user: v.optional(v.string()),
    command: v.optional(v.string()),
    message: v.optional(v.string()),
    /** In a plan: the warnings and errors of its preview. Plans of older releases have no `code`. */
    warnings: v.optional(
      v.array(v.object({ message: v.string(), hints: v.optional(v.array(v.string())), code: v.optional(v.string()) })),
    ),
    /** In a journal: a hash of each warning that the step showed, which a later step prints in short. */
    shownWarnings: v.optional(v.array(v.string())),
    /** In a later step of a run, the `id` of the run's first journal. */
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

export const runFileEntrySchema = v.object({
  context: v.optional(text),
  apiVersion: text,
  kind: text,
  namespace: v.optional(v.pipe(v.string(), v.check(isNamespaceName))),
  name: v.pipe(v.string(), v.check(isObjectName)),
  uid: text,
  changes,
  /** Keys that must still have these values for the changes to be made. */
  requires: v.optional(v.array(v.object({ ...fieldKey, value: v.string() }))),
  /** One for each rule that selected the object. These are not the steps of a run. */
  steps: v.optional(v.array(ruleResult)),
  /** The keys that the changes take away from server-side appliers. */
  takes: v.optional(ownedKeys),
  /** The keys to give back to their server-side appliers after the patch. */
  handsBack: v.optional(ownedKeys),
  /** The uid of the owner that controls the object. */
  controlledBy: v.optional(text),
  /** Planned changes that the object had already. */
  alreadyMade: v.optional(changes),
  /** In an undo, the reverse of the `serverChanges` of its run. */
  restores: v.optional(serverChanges),
  /** How to find each edited map that is in a list, if its item has moved. */
  mapsInLists: v.optional(
    v.array(
      v.object({
        field: nestedField,
        editedKeys: v.array(text),
        items: v.array(v.object({ content: text, count, position: count, parts: v.array(text) })),
      }),
    ),
  ),
});

export const resultLineSchema = v.object({
  context: v.optional(text),
  namespace: v.optional(text),
  name: v.optional(text),
  uid: text,
  result: v.picklist(['changed', 'unchanged', 'skipped', 'failed', 'unknown']),
  /** The changes that the server stored, if they differ from the entry's changes. */
  stored: v.optional(changes),
  /** What the patch changed below `spec` besides the entry's changes. */
  serverChanges: v.optional(serverChanges),
  /** Only on the last result: how many objects the step changed. So `--history` does not have to read the others. */
  changed: v.optional(count),
  /** Only on the last result: for how many objects the outcome is unknown. Absent if there are none. */
  unknown: v.optional(count),
  /** Only on the last result: who made the step, if the name arrived too late for the header. */
  user: v.optional(v.string()),
});

/** A damaged file must not make the plugin write to a field that is not an annotation map. */
function isPathOfNestedMap(value: unknown): boolean {
  if (typeof value !== 'string') return false;
  const path = parseValuePath(value);
  return describeValuePath(path) === value && typeof path[0] === 'string' && isAnnotationMapName(path.at(-1));
}

export type RunFileHeader = v.InferOutput<typeof runFileHeaderSchema>;
export type RunFileEntry = v.InferOutput<typeof runFileEntrySchema>;
export type ResultLine = v.InferOutput<typeof resultLineSchema>;

export type EntryWithResult = RunFileEntry & Partial<Pick<ResultLine, 'result' | 'stored' | 'serverChanges'>>;

/**
 * The content of a plan or a journal. The entries have the original names of their contexts, so that an object has one
 * identity in a plan, in all steps of its run and in their undos, whichever machines made them.
 */
export interface RunFile {
  header: RunFileHeader;
  entries: EntryWithResult[];
}
