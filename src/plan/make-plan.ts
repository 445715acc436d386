import type { Notice } from '../errors.ts';
import { controllerUid } from '../model/controller.ts';
import { claimsOn } from '../model/managers.ts';
import { fullName } from '../model/object.ts';
import { noLongerMatches, type Outcome, type Verdict } from '../model/verdict.ts';
import type { Judge, Subject } from '../rules/judge.ts';
import { forEachInTime, SlowRegex } from '../select/regex-guard.ts';
import type { Sighting, Source } from '../sources/source.ts';
import { baselineOf, type Item, type Pending, type Plan } from './plan.ts';

/** Sees every object with its verdict, if it has one, and has the warnings that follow. */
export interface Advisor<Home> {
  see: (subject: Subject & { home: Home }, verdict: Verdict | undefined) => void;
  warnings: (outcomes: Outcome[]) => Notice[] | Promise<Notice[]>;
}

export interface Planning<Origin, Home> {
  source: Source<Origin>;
  judge: Judge;
  advisors: Advisor<Origin>[];
  /** Lets the writer prepare a batch's changes while their objects are at hand, and fail those that it cannot store. */
  draft: (items: Item<Origin>[], homeOf: (item: Item<Origin>) => Origin) => Item<Home>[];
  /** Whether outcomes keep the whole object. Otherwise only what a match needs outlives its batch. */
  keepsObjects: boolean;
  onProgress: (seen: number, matches: number) => void;
}

/** Judges the objects of any source. */
export async function makePlan<Origin, Home>(planning: Planning<Origin, Home>): Promise<Plan<Home>> {
  const { source, judge, advisors, draft, onProgress } = planning;
  const found: Item<Home>[] = [];
  let seen = 0;

  const { arrange, ...coverage } = await source.search(async (batch) => {
    const items = new Map<Item<Origin>, Sighting<Origin>>();
    await forEachInTime(
      batch,
      (sighting) => sighting.is === 'present' && judge.verdictOn({ ...sighting, mediate: undefined }),
      // All in one function, as V8 compiles the whole judge anew for each level that every object passes through.
      (sighting) => {
        if (sighting.is === 'absent') return items.set(absentItem(sighting), sighting);
        try {
          const verdict = judge.verdictOn(sighting);
          for (const advisor of advisors) advisor.see(sighting, verdict);
          return verdict && items.set(itemFor(sighting, verdict, planning), sighting);
        } catch (error) {
          throw explain(error, sighting);
        }
      },
    );
    const homeOf = (item: Item<Origin>) => (items.get(item) as { home: Origin }).home;
    for (const item of draft([...items.keys()], homeOf)) found.push(item);
    seen += batch.length;
    onProgress(seen, found.length);
  });

  const { matches: items, spans, warnings = [] } = arrange(found, ({ outcome }) => outcome.ref);
  const outcomes = items.map(({ outcome }) => outcome);
  const advice = await Promise.all(advisors.map((advisor) => advisor.warnings(outcomes)));
  return { ...coverage, items, spans, warnings: [...coverage.warnings, ...warnings, ...advice.flat()] };
}

function absentItem({ ref, decision, steps = [] }: Sighting<unknown> & { is: 'absent' }): Item<never> {
  const outcome = { ...decision, ref, annotations: {}, steps };
  return { is: outcome.result === 'failed' ? 'unread' : 'settled', outcome };
}

function itemFor<Origin>(
  { ref, object, row, home, isWithin, lineage }: Sighting<Origin> & { is: 'present' },
  verdict: Verdict,
  { judge, keepsObjects }: Planning<Origin, unknown>,
): Item<Origin> {
  const outcome = {
    ref,
    row,
    takes: claimsOn(object, verdict.changes),
    controlledBy: controllerUid(object),
    object: keepsObjects ? object : undefined,
    ...verdict,
  };
  if (verdict.result !== 'planned' && !verdict.handsBack) return { is: 'settled', outcome };
  const baseline = baselineOf(object, verdict.changes);
  return { is: 'pending', outcome, home, baseline, judgeAgain: appeal(judge, { ref, isWithin, lineage }) };
}

function explain(error: unknown, { ref }: Sighting<unknown>): unknown {
  if (error instanceof SlowRegex) error.hints.unshift(`It was reading ${fullName(ref)}. Nothing was written.`);
  return error;
}

/** A function of its own, so that the closure does not keep the object alive. */
function appeal(judge: Judge, known: Pick<Subject, 'ref' | 'isWithin' | 'lineage'>): Pending<unknown>['judgeAgain'] {
  return (object, inScope) => {
    const subject = { ...known, object, inScope };
    return judge.verdictOn(subject) ?? { ...noLongerMatches, annotations: judge.askedOf(subject), steps: [] };
  };
}
