import { renderTemplate, templateOf } from '../edit/template.ts';
import { whyServerWouldReject } from '../edit/validate.ts';
import {
  type Change,
  currentValue,
  describeFieldKey,
  type ExtraWrite,
  emptiedMaps,
  type FieldKey,
  fieldKeyId,
  hasValues,
  recordValue,
  reverseChanges,
  withChanges,
  withoutChanges,
} from '../model/change.ts';
import {
  type Decision,
  type Evaluation,
  noLongerMatches,
  plannedUnless,
  skipped,
  unchanged,
} from '../model/decision.ts';
import { isManagedBy, managedFieldsAfterHandBack, writtenByOthers } from '../model/managers.ts';
import type { KubeObject, ObjectRef } from '../model/object.ts';
import { controllerUid, copiedFromOwner } from '../model/owner.ts';
import { holdsSecretData, REDACTED } from '../model/secrets.ts';
import {
  describePath,
  isRestored,
  restoreProblem,
  type ServerChange,
  writesToRestore,
} from '../model/server-changes.ts';
import { specPath } from '../model/spec.ts';
import { askedAnnotations, type Selection } from '../select/selection.ts';
import { quoted } from '../text/wording.ts';
import { secretProblem } from './apply-rule.ts';
import type { Candidate, Evaluator } from './evaluator.ts';

/** What a plan or a journal asks of one object. */
export interface StoredEdit extends Pick<Evaluation, 'changes' | 'requires' | 'handsBack' | 'restores' | 'steps'> {
  ref: ObjectRef;
  /** That of each step's rule. */
  selections: (Selection | undefined)[];
  /** Whether they must still select it. */
  reselects: boolean;
  /** Whether more than its metadata has to be read. */
  needsWhole: boolean;
  /** An earlier step of the run that is being finished has given it its planned values. */
  isDone?: boolean;
  /** An earlier step of the plan's run has changed it. */
  wasChanged?: boolean;
  /** For an undo: what the history knows of who wrote the values. */
  authorship?: Authorship;
}

export interface Authorship {
  /** The field managers that count as this plugin. Absent where `managedFields` cannot show who wrote a key. */
  managers?: string[];
  /** Whether the run's patch is known to have been stored. */
  isStored: boolean;
  /** Keys that the run may have changed only by a patch with no known result. */
  uncertain: FieldKey[];
  /** Keys that the run did not write, but that a controller may have copied from an owner that the run changed. */
  perhapsCopied: FieldKey[];
  /** Why the values are no longer the run's own, even if they are the same. */
  notOwnAnyMore?: string;
}

export interface RecordJudging {
  fieldManager: string;
  /** The command line's selection, which takes only a part of the file. */
  narrowing?: Selection;
  /** Whether the objects that are done were selected by that same narrowing. */
  isSameNarrowing?: boolean;
  /** The changes that the file has for the object with this uid, in the direction of this run. */
  changesOf: (uid: string | undefined) => Change[];
}

/** The judge of a plan or an undo. It makes only recorded changes, and knows an object by its entry's own `ref`. */
export function evaluatorForStoredEdits(entries: StoredEdit[], judging: RecordJudging): Evaluator {
  const byRef = new Map(entries.map((entry) => [entry.ref, entry]));
  const askedOf: Evaluator['askedAnnotations'] = ({ ref, object }) =>
    Object.assign({}, ...(byRef.get(ref)?.selections ?? []).map((one) => one && askedAnnotations(one, object)));
  return {
    askedAnnotations: askedOf,
    evaluate(candidate) {
      const entry = byRef.get(candidate.ref);
      if (!entry || !fitsNarrowing(entry, candidate.object, judging)) return undefined;
      return { ...decideOn(candidate, entry, judging), annotations: askedOf(candidate), steps: entry.steps };
    },
  };
}

/** The run's own effect does not take an object out of the narrowing, or `--batch` would not wait for it. */
function fitsNarrowing({ changes, isDone }: StoredEdit, object: KubeObject, judging: RecordJudging): boolean {
  const { narrowing, isSameNarrowing, changesOf } = judging;
  if (!narrowing || (isDone && isSameNarrowing) || narrowing.matches(object)) return true;
  const made = hasValues('to', object, changes)
    ? changes
    : copiedFromOwner(object, changes, changesOf(controllerUid(object)));
  return made.length > 0 && narrowing.matches(withoutChanges(object, made));
}

function decideOn({ object, matchesFieldSelector }: Candidate, recorded: StoredEdit, judging: RecordJudging): Decision {
  const { requires, handsBack, isDone, reselects, authorship } = recorded;
  // For an undo: the run's changes that the controller has copied to this object.
  const copies = authorship
    ? copiedFromOwner(
        object,
        reverseChanges(recorded.changes),
        reverseChanges(judging.changesOf(controllerUid(object))),
      )
    : [];
  const made = recorded.changes.filter((change) => currentValue(object, change) === change.to);
  const changes = recorded.changes.filter(
    (change) => !made.includes(change) && isOwnChange(change, authorship, object, copies),
  );
  const alreadyMade = made.length > 0 ? made : undefined;
  const restores = recorded.restores?.filter((restore) => !isRestored(restore, object)) ?? [];

  if (changes.length === 0) {
    const [lost] = authorship?.notOwnAnyMore ? [] : restores;
    if (lost) return plannedUnless(`its edited fields have their old values, but ${describeLoss(lost)}`, []);
    // An undo may have been cut off between its two patches.
    const isOwed = handsBack && managedFieldsAfterHandBack(object, handsBack, judging.fieldManager);
    return { ...unchanged, alreadyMade, handsBack: isOwed ? handsBack : undefined };
  }
  if (isDone) return skipped('this run already changed it, and someone has changed it again');

  // The selection and the templates are asked about the object as the plan found it.
  const before = withoutChanges(object, made);
  const drift = driftOf(changes, requires, object) ?? (reselects ? readDriftOf(recorded, before) : undefined);
  if (drift) return plannedUnless(drift, changes);
  if (reselects && !(matchesFieldSelector && isStillSelected(recorded, before))) return noLongerMatches;

  const written = changes.filter((change) => !hasSlot(copies, change));
  const notOurs =
    authorship &&
    othersWork(authorship, object, written, { isPartlyUndone: made.length > 0, hasCopies: copies.length > 0 });
  if (notOurs) return notOurs.result === 'failed' ? { ...notOurs, changes } : notOurs;
  const problem =
    authorship?.notOwnAnyMore ??
    secretProblem(object, changes) ??
    whyServerWouldReject(object, changes) ??
    restores.map((restore) => restoreProblem(restore, object)).find(Boolean);
  if (problem) return plannedUnless(problem, changes);

  const extraWrites = [
    ...serviceAccountAlias(changes),
    ...writesToRestore(restores, object),
    ...emptiedMaps(object, changes),
  ];
  const extras = {
    requires,
    handsBack,
    alreadyMade,
    extraWrites,
    restores: restores.length > 0 ? restores : undefined,
  };
  return { result: 'planned', changes, ...extras };
}

function describeLoss({ path, to }: ServerChange): string {
  return `${describePath(path)}, which the server changed during the run, is not back at ${JSON.stringify(to)}; restore it by hand`;
}

/** Where the journal cannot say that the run wrote a key, an undo reverses it only if the object shows that. */
function isOwnChange(
  change: Change,
  authorship: Authorship | undefined,
  object: KubeObject,
  copies: Change[],
): boolean {
  if (!authorship || hasSlot(copies, change)) return true;
  if (hasSlot(authorship.perhapsCopied, change)) return false;
  if (!hasSlot(authorship.uncertain, change)) return true;
  return hasValues('from', object, [change]) && isManagedBy(authorship.managers ?? [], object, change);
}

function hasSlot(slots: FieldKey[], slot: FieldKey): boolean {
  return slots.some((other) => fieldKeyId(other) === fieldKeyId(slot));
}

/** The server fills an absent `serviceAccountName` from the deprecated `serviceAccount`, so both have to go. */
function serviceAccountAlias(changes: Change[]): ExtraWrite[] {
  return changes
    .filter(({ field, key, to }) => field === 'spec' && to === null && /template\.spec\.serviceAccountName$/.test(key))
    .map(({ key }) => ({ path: [...specPath(key).slice(0, -1), 'serviceAccount'], value: null }));
}

/** Each rule that changes it is asked about the object as the rules before leave it. */
function isStillSelected({ steps, selections }: StoredEdit, original: KubeObject): boolean {
  let object = original;
  return steps.every(({ changes, pins = [] }, index) => {
    if (changes.length === 0) return true;
    const isSelected =
      selections[index]?.matches(object) && pins.every((pin) => recordValue(object, pin).value === pin.value);
    if (index + 1 < steps.length) object = withChanges(object, changes);
    return isSelected;
  });
}

function driftOf(changes: Change[], requires: Decision['requires'], object: KubeObject): string | undefined {
  const moved = changes.find((change) => currentValue(object, change) !== change.from);
  if (moved) return describeDrift(object, moved, moved.from);
  const broken = requires?.find((kept) => currentValue(object, kept) !== kept.value);
  return broken && describeDrift(object, broken, broken.value);
}

/** Each template read the object as the rules before left it. */
function readDriftOf({ steps }: StoredEdit, original: KubeObject): string | undefined {
  let object = original;
  for (const [index, { reads = [], changes }] of steps.entries()) {
    for (const read of reads) {
      const { value, problem } = renderTemplate(templateOf(read), object);
      const now = value === undefined ? problem : `it is ${quoted(value)}`;
      if (value !== read.value) return `${read.path} has drifted: ${now}, and was read as ${quoted(read.value)}`;
    }
    if (index + 1 < steps.length) object = withChanges(object, changes);
  }
  return undefined;
}

function describeDrift(object: KubeObject, slot: FieldKey, expected: string | null): string {
  const show = (value: string | null) => {
    if (value === null) return 'absent';
    return holdsSecretData(object, slot.key) ? REDACTED : quoted(value);
  };
  return `${describeFieldKey(slot)} has drifted: it is ${show(currentValue(object, slot))}, and was recorded as ${show(expected)}`;
}

/** The same value may be someone else's, which only the field managers can tell. */
function othersWork(
  { managers, isStored }: Authorship,
  object: KubeObject,
  changes: Change[],
  { isPartlyUndone, hasCopies }: { isPartlyUndone: boolean; hasCopies: boolean },
): Decision | undefined {
  if (!managers) return undefined;
  const wasStored = isStored || changes.some((change) => isManagedBy(managers, object, change));
  const theirs = writtenByOthers(managers, object, changes);
  if (theirs && wasStored) {
    return plannedUnless(
      `${describeFieldKey(theirs)} has drifted: "${theirs.manager}" has since set it to the same value`,
      [],
    );
  }
  if (theirs) return skipped(`the run did not change it: ${describeFieldKey(theirs)} was set by "${theirs.manager}"`);
  // A patch is stored whole or not at all.
  const isUnlikely = !wasStored && isPartlyUndone && !hasCopies;
  return isUnlikely
    ? skipped('the run did not change it: it has only a part of the change, which someone else made')
    : undefined;
}
