import { render, templateOf } from '../edit/template.ts';
import { rejectionOf } from '../edit/validate.ts';
import { currentValue, describeSlot, emptiedMaps, isAt, pinOf, type Slot, withChanges } from '../model/change.ts';
import { handedBack, isCreditedTo, writtenByOthers } from '../model/managers.ts';
import type { KubeObject, ObjectRef } from '../model/object.ts';
import { holdsSecretData, REDACTED } from '../model/secrets.ts';
import { type Decision, noLongerMatches, plannedUnless, skipped, unchanged, type Verdict } from '../model/verdict.ts';
import { askedAnnotations, type Selection } from '../select/selection.ts';
import { quoted } from '../wording.ts';
import { secretProblem } from './decide.ts';
import type { Judge, Subject } from './judge.ts';

/** What a plan or a journal asks of one object. */
export interface Recorded extends Pick<Verdict, 'changes' | 'requires' | 'handsBack' | 'steps'> {
  ref: ObjectRef;
  /** That of each step's rule. */
  selections: (Selection | undefined)[];
  /** Whether they must still select it. */
  reselects: boolean;
  /** Whether more than its metadata has to be read. */
  needsWhole: boolean;
  /** The run that is being finished was done with it. */
  isDone?: boolean;
  /** For an undo: the field managers that count as this plugin, and whether the run's patch is known to have landed. */
  author?: { managers: string[]; landed: boolean };
}

/** The judge of a plan or an undo: exactly the recorded changes, or none. It knows an object by its entry's own `ref`. */
export function judgeByRecord(entries: Recorded[], fieldManager: string, narrowing?: Selection): Judge {
  const byRef = new Map(entries.map((entry) => [entry.ref, entry]));
  const askedOf: Judge['askedOf'] = ({ ref, object }) =>
    Object.assign({}, ...(byRef.get(ref)?.selections ?? []).map((one) => one && askedAnnotations(one, object)));
  return {
    askedOf,
    verdictOn(subject) {
      const entry = byRef.get(subject.ref);
      if (!entry || narrowing?.matches(subject.object) === false) return undefined;
      return { ...decideOn(subject, entry, fieldManager), annotations: askedOf(subject), steps: entry.steps };
    },
  };
}

function decideOn({ object, inScope }: Subject, recorded: Recorded, fieldManager: string): Decision {
  const { changes, requires, handsBack, isDone, reselects } = recorded;
  if (isAt('to', object, changes)) {
    // An undo may have been cut off between its two patches.
    const isOwed = handsBack && handedBack(object, handsBack, fieldManager);
    return isOwed ? { ...unchanged, handsBack } : unchanged;
  }
  if (isDone) return skipped('the run was done with it, and it has been changed since');
  const drift = driftOf(recorded, object) ?? (reselects ? readDriftOf(recorded, object) : undefined);
  if (drift) return plannedUnless(drift, changes);
  if (reselects && !(inScope && isStillSelected(recorded, object))) return noLongerMatches;
  const problem = secretProblem(object, changes) ?? rejectionOf(object, changes);
  const drops = emptiedMaps(object, changes);
  return (
    othersWork(recorded, object) ??
    (problem ? plannedUnless(problem, changes) : { result: 'planned', changes, requires, handsBack, drops })
  );
}

/** Each rule that changes it is asked about the object as the rules before leave it. */
function isStillSelected({ steps, selections }: Recorded, original: KubeObject): boolean {
  let object = original;
  return steps.every(({ changes, pins = [] }, index) => {
    if (changes.length === 0) return true;
    const isSelected =
      selections[index]?.matches(object) && pins.every((pin) => pinOf(object, pin).value === pin.value);
    if (index + 1 < steps.length) object = withChanges(object, changes);
    return isSelected;
  });
}

function driftOf({ changes, requires = [] }: Recorded, object: KubeObject): string | undefined {
  const moved = changes.filter((change) => currentValue(object, change) !== change.from);
  const broken = requires.find((kept) => currentValue(object, kept) !== kept.value);
  // A key that has its new value already is to blame only if no other is.
  const change = moved.find((one) => currentValue(object, one) !== one.to);
  if (change) return describeDrift(object, change, change.from);
  if (broken) return describeDrift(object, broken, broken.value);
  return moved[0] && describeDrift(object, moved[0], moved[0].from);
}

/** Each template read the object as the rules before left it. */
function readDriftOf({ steps }: Recorded, original: KubeObject): string | undefined {
  let object = original;
  for (const [index, { reads = [], changes }] of steps.entries()) {
    for (const read of reads) {
      const { value, problem } = render(templateOf(read), object);
      const now = value === undefined ? problem : `it is ${quoted(value)}`;
      if (value !== read.value) return `${read.path} has drifted: ${now}, and was read as ${quoted(read.value)}`;
    }
    if (index + 1 < steps.length) object = withChanges(object, changes);
  }
  return undefined;
}

function describeDrift(object: KubeObject, slot: Slot, expected: string | null): string {
  const show = (value: string | null) => {
    if (value === null) return 'absent';
    return holdsSecretData(object, slot.key) ? REDACTED : quoted(value);
  };
  return `${describeSlot(slot)} has drifted: it is ${show(currentValue(object, slot))}, and was recorded as ${show(expected)}`;
}

/** The same value may be someone else's, which only the field managers can tell. */
function othersWork({ changes, author }: Recorded, object: KubeObject): Decision | undefined {
  const theirs = author && writtenByOthers(author.managers, object, changes);
  if (!theirs) return undefined;
  const landed = author.landed || changes.some((change) => isCreditedTo(author.managers, object, change));
  return landed
    ? plannedUnless(
        `${describeSlot(theirs)} has drifted: "${theirs.manager}" has since set it to the same value`,
        changes,
      )
    : skipped(`the run did not change it: ${describeSlot(theirs)} was set by "${theirs.manager}"`);
}
