import { currentValue, isAt, type Rule, type Slot, type Verdict } from '../model/change.ts';
import { handedBack, isCreditedTo, writtenByOthers } from '../model/managers.ts';
import type { KubeObject } from '../model/object.ts';
import { holdsSecretData, REDACTED } from '../model/secrets.ts';
import type { Selection } from '../select/selection.ts';
import { quoted } from '../wording.ts';
import { type Decision, decide, describeKey, noLongerMatches, ruleOf, secretProblem, unchanged } from './rules.ts';
import { rejectionOf } from './validate.ts';

/** What a plan or a journal asks of one object. */
export interface Recorded extends Pick<Verdict, 'changes' | 'requires' | 'handsBack'> {
  /** The run that is being finished was done with it. */
  isDone?: boolean;
  /** For an undo: the field managers that count as this plugin, and whether the run's patch is known to have landed. */
  author?: { managers: string[]; landed: boolean };
}

/** The rule of a plan or an undo: make exactly the recorded changes, or none. An undo ignores the selection. */
export function replayRule(recorded: Recorded, selection: Selection, reselect: boolean, fieldManager: string): Rule {
  const { changes, requires, handsBack, isDone } = recorded;
  return ruleOf(selection, (object, inScope) => {
    if (isAt('to', object, changes)) {
      // An undo may have been cut off between its two patches.
      const isOwed = handsBack && handedBack(object, handsBack, fieldManager);
      return { ...unchanged, handsBack: isOwed ? handsBack : undefined };
    }
    if (isDone) return skipped('the run was done with it, and it has been changed since');
    const drift = driftOf(recorded, object);
    if (drift) return { ...decide(changes, drift), requires };
    if (reselect && !(inScope && selection.matches(object))) return noLongerMatches;
    const problem = secretProblem(object, changes) ?? rejectionOf(object, changes);
    return othersWork(recorded, object) ?? { ...decide(changes, problem), requires, handsBack };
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

function describeDrift(object: KubeObject, slot: Slot, expected: string | null): string {
  const show = (value: string | null) => {
    if (value === null) return 'absent';
    return holdsSecretData(object, slot.key) ? REDACTED : quoted(value);
  };
  return `${describeKey(slot)} has drifted: it is ${show(currentValue(object, slot))}, and was recorded as ${show(expected)}`;
}

/** The same value may be someone else's, which only the field managers can tell. */
function othersWork({ changes, author }: Recorded, object: KubeObject): Decision | undefined {
  const theirs = author && writtenByOthers(author.managers, object, changes);
  if (!theirs) return undefined;
  const landed = author.landed || changes.some((change) => isCreditedTo(author.managers, object, change));
  return landed
    ? decide(changes, `${describeKey(theirs)} has drifted: "${theirs.manager}" has since set it to the same value`)
    : skipped(`the run did not change it: ${describeKey(theirs)} was set by "${theirs.manager}"`);
}

function skipped(reason: string): Decision {
  return { result: 'skipped', changes: [], reason };
}
