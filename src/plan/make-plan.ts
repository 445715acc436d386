import { type Evaluation, noLongerMatches, type Outcome } from '../model/decision.ts';
import { keysOwnedByAppliers } from '../model/managers.ts';
import { fullName } from '../model/object.ts';
import { controllerUid } from '../model/owner.ts';
import type { Candidate, Evaluator } from '../rules/evaluator.ts';
import { forEachInTime, SlowRegex } from '../select/regex-guard.ts';
import type { Source, SourceItem } from '../sources/source.ts';
import type { Notice } from '../util/errors.ts';
import { baselineOf, type PendingItem, type Plan, type PlanItem } from './plan.ts';

/** Sees every object with its verdict, if it has one, and has the warnings that follow. */
export interface Advisor<WriteTarget> {
  see: (candidate: Candidate & { writeTarget: WriteTarget }, evaluation: Evaluation | undefined) => void;
  warnings: (outcomes: Outcome[]) => Notice[] | Promise<Notice[]>;
}

export interface Planning<Origin, WriteTarget> {
  source: Source<Origin>;
  evaluator: Evaluator;
  advisors: Advisor<Origin>[];
  /** Lets the writer prepare a batch's changes while their objects are at hand, and fail those that it cannot store. */
  draft: (items: PlanItem<Origin>[], writeTargetOf: (item: PlanItem<Origin>) => Origin) => PlanItem<WriteTarget>[];
  /** Whether outcomes keep the whole object. Otherwise only what a match needs outlives its batch. */
  keepsObjects: boolean;
  onProgress: (seen: number, matches: number) => void;
}

/** Judges the objects of any source. */
export async function makePlan<Origin, WriteTarget>(
  planning: Planning<Origin, WriteTarget>,
): Promise<Plan<WriteTarget>> {
  const { source, evaluator, advisors, draft, onProgress } = planning;
  const found: PlanItem<WriteTarget>[] = [];
  let seen = 0;

  const { arrange, ...coverage } = await source.search(async (batch) => {
    const items = new Map<PlanItem<Origin>, SourceItem<Origin>>();
    await forEachInTime(
      batch,
      (sourceItem) => sourceItem.is === 'present' && evaluator.evaluate({ ...sourceItem, mediate: undefined }),
      // All in one function, as V8 compiles the whole judge anew for each level that every object passes through.
      (sourceItem) => {
        if (sourceItem.is === 'absent') return items.set(absentItem(sourceItem), sourceItem);
        try {
          const evaluation = evaluator.evaluate(sourceItem);
          for (const advisor of advisors) advisor.see(sourceItem, evaluation);
          return evaluation && items.set(itemFor(sourceItem, evaluation, planning), sourceItem);
        } catch (error) {
          throw explain(error, sourceItem);
        }
      },
    );
    const writeTargetOf = (item: PlanItem<Origin>) => (items.get(item) as { writeTarget: Origin }).writeTarget;
    for (const item of draft([...items.keys()], writeTargetOf)) found.push(item);
    seen += batch.length;
    onProgress(seen, found.length);
  });

  const { matches: items, variesBy, warnings = [] } = arrange(found, ({ outcome }) => outcome.ref);
  const outcomes = items.map(({ outcome }) => outcome);
  const advice = await Promise.all(advisors.map((advisor) => advisor.warnings(outcomes)));
  return { ...coverage, items, variesBy, warnings: [...coverage.warnings, ...warnings, ...advice.flat()] };
}

function absentItem({ ref, decision, steps = [] }: SourceItem<unknown> & { is: 'absent' }): PlanItem<never> {
  const outcome = { ...decision, ref, annotations: {}, steps };
  return { is: outcome.result === 'failed' ? 'unread' : 'settled', outcome };
}

function itemFor<Origin>(
  { ref, object, row, writeTarget, isInRuleScope, namespaceLookup }: SourceItem<Origin> & { is: 'present' },
  evaluation: Evaluation,
  { evaluator, keepsObjects }: Planning<Origin, unknown>,
): PlanItem<Origin> {
  const outcome = {
    ref,
    row,
    takes: keysOwnedByAppliers(object, evaluation.changes),
    controlledBy: controllerUid(object),
    object: keepsObjects ? object : undefined,
    ...evaluation,
  };
  if (evaluation.result !== 'planned' && !evaluation.handsBack) return { is: 'settled', outcome };
  const baseline = baselineOf(object, evaluation.changes);
  return {
    is: 'pending',
    outcome,
    writeTarget,
    baseline,
    reevaluate: appeal(evaluator, { ref, isInRuleScope, namespaceLookup }),
  };
}

function explain(error: unknown, { ref }: SourceItem<unknown>): unknown {
  if (error instanceof SlowRegex) error.hints.unshift(`It was reading ${fullName(ref)}. Nothing was written.`);
  return error;
}

/** A function of its own, so that the closure does not keep the object alive. */
function appeal(
  evaluator: Evaluator,
  known: Pick<Candidate, 'ref' | 'isInRuleScope' | 'namespaceLookup'>,
): PendingItem<unknown>['reevaluate'] {
  return (object, matchesFieldSelector) => {
    const candidate = { ...known, object, matchesFieldSelector };
    return (
      evaluator.evaluate(candidate) ?? {
        ...noLongerMatches,
        annotations: evaluator.askedAnnotations(candidate),
        steps: [],
      }
    );
  };
}
