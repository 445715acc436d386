import type { Writer } from '../apply/writer.ts';
import { type Outcome, plannedIn } from '../model/decision.ts';
import { nounFor } from '../model/object.ts';
import { objectionTo } from '../plan/match-limits.ts';
import { outcomesOf, type Plan, type Remains } from '../plan/plan.ts';
import { printsObjects, type RunMode } from '../report/output-options.ts';
import type { Printer } from '../report/printers/printer.ts';
import type { Report } from '../report/report.ts';
import type { CompiledRule, MatchLimits } from '../rules/compiled.ts';
import { countWithNoun } from '../text/wording.ts';
import { exitCodes } from '../util/errors.ts';
import { unlessInterrupted } from '../util/signals.ts';

/** How far a run goes. */
export interface RunOptions {
  mode: RunMode;
  /** Whether anything to change or to report makes the exit code 3. */
  check: boolean;
  interactive: boolean;
  matchLimits: MatchLimits;
}

/** What every command is given. */
export interface RunContext {
  runOptions: RunOptions;
  report: Report;
  signal: AbortSignal;
}

export interface Job<WriteTarget> {
  plan: Plan<WriteTarget>;
  writer: Writer<WriteTarget>;
  /** The keys and prefixes that were asked about. */
  asked: string[];
  rules: Pick<CompiledRule, 'name' | 'matchLimits'>[];
  /** Takes the place of the usual report of a write. */
  printer?: Printer;
  /** What the run does not reach, once it has had these outcomes. */
  remains?: (outcomes: Outcome[]) => Promise<Remains>;
}

/** Takes a job from its plan to an exit code. */
export async function runJob<WriteTarget>(
  planning: Promise<Job<WriteTarget>>,
  { runOptions, report, signal }: RunContext,
): Promise<number> {
  const job = await unlessInterrupted(planning, signal);
  report.findings(job?.plan ?? {});
  if (!job) {
    report.release();
    report.note('Interrupted. Nothing was written.');
    return exitCodes.failed;
  }

  const { plan, writer, asked, rules } = job;
  const { mode } = runOptions;
  const { variesBy } = plan;
  const objection = objectionTo(plan, runOptions.matchLimits, rules);
  if (objection) {
    report.release();
    // An edit with --local prints every object, so a prune would take a List of only the matches for all of them.
    const hidesMatches = job.printer !== undefined && mode !== 'query' && printsObjects(report.format);
    if (!hidesMatches) await report.outcomes(outcomesOf(plan).map(asMatch), { mode: 'query', variesBy, asked });
    const message = `${objection}${mode === 'query' ? '' : '; nothing was written'}`;
    const hints = [`Searched ${plan.searched}.`];
    if (hidesMatches) hints.push('No documents were printed. To list the matches, use -o name.');
    report.findings({ problems: [{ message, hints }] });
    const remains = await job.remains?.([]);
    report.remains(remains);
    return exitCodeOf(plan, [], remains) || exitCodes.unexpected;
  }

  const asks = runOptions.interactive && plannedIn(outcomesOf(plan)).length > 0;
  const foreseen = asks ? await job.remains?.([]) : undefined;
  if (asks && !(await report.confirm(plan, rules, writer.destination(plan), foreseen))) {
    report.note('Nothing was written.');
    return exitCodeOf(plan, [], foreseen);
  }

  const outcomes = await (mode === 'write'
    ? report.outcomes(writer.write(plan), { mode, variesBy, asked, printer: job.printer })
    : report.outcomes(writer.rehearse(plan), { mode, variesBy, asked }));
  const findings = writer.findings?.();
  report.findings(findings ?? {});
  if (mode === 'preview') await report.digest(outcomes);
  report.summary(outcomes, plan, mode, rules);
  report.receipt(await writer.close(plan, outcomes));
  const remains = await job.remains?.(outcomes);
  report.remains(remains);
  const exitCode = findings?.problems.length ? exitCodes.failed : exitCodeOf(plan, outcomes, remains);
  if (!runOptions.check || exitCode !== exitCodes.done) return exitCode;
  const open = outcomes.filter(needsAttention).length;
  report.note(
    open > 0 ? `The check failed for ${countWithNoun(open, nounFor(outcomes[0]?.ref))}.` : 'The check passed.',
  );
  return open > 0 ? exitCodes.unexpected : exitCodes.done;
}

function needsAttention({ result, steps }: Outcome): boolean {
  return result === 'planned' || steps.some(({ isFinding: finds }) => finds);
}

function asMatch(outcome: Outcome): Outcome {
  return { ...outcome, result: 'matched', changes: [], reason: undefined };
}

function exitCodeOf({ problems }: Plan<unknown>, outcomes: Outcome[], remains: Remains | undefined): number {
  const isPartial = problems.length > 0 || Boolean(remains?.problems.length);
  return isPartial || outcomes.some(({ result }) => result === 'failed') ? exitCodes.failed : exitCodes.done;
}
