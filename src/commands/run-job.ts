import type { MatchLimitProblem } from '../model/diagnostics/codes/run.ts';
import { type Diagnostic, errorDiagnostic, hasErrors, reason } from '../model/diagnostics/diagnostic.ts';
import { nounForMatch } from '../model/object.ts';
import { type ObjectResult, onlyPlanned } from '../model/object-result.ts';
import { checkMatchLimits } from '../plan/match-limits.ts';
import { previewsOf } from '../plan/plan.ts';
import { skipAllWrites } from '../plan/skip-writes.ts';
import { printsObjects } from '../report/output-options.ts';
import { countWithNoun } from '../text/wording.ts';
import { exitCodes } from '../util/errors.ts';
import { unlessInterrupted } from '../util/signals.ts';
import type { Job, RunContext } from './run-context.ts';

/** Waits for a job's plan, checks it, shows or writes it, and returns the exit code. */
export async function runJob<WriteTarget>(preparing: Promise<Job<WriteTarget>>, context: RunContext): Promise<number> {
  const { runOptions, report, signal } = context;
  const job = await unlessInterrupted(preparing, signal);
  report.diagnostics(job?.plan.diagnostics ?? []);
  if (!job) {
    report.printHeldDiagnostics();
    report.note('Interrupted. Nothing was written.');
    return exitCodes.failed;
  }
  const { plan, writer, rules } = job;

  const limitProblem = checkMatchLimits(plan, runOptions.matchLimits, rules);
  if (limitProblem) return stopAtMatchLimit(job, limitProblem, context);

  if (await isStoppedByWarning(job, context)) {
    // With --local, printing the documents is the write. The next command in the pipe must not get them.
    const printer = job.printer && {};
    return showOrWrite({ ...job, printer, plan: skipAllWrites(reason('stopped-by-warning', {}), plan) }, context);
  }

  if (runOptions.interactive && onlyPlanned(previewsOf(plan)).length > 0) {
    const leftovers = await findLeftovers(job, []);
    if (!(await report.confirm(plan, rules, writer.destination(plan), leftovers))) {
      report.note('Nothing was written.');
      return hasErrors([...plan.diagnostics, ...leftovers]) ? exitCodes.failed : exitCodes.done;
    }
  }
  return showOrWrite(job, context);
}

async function showOrWrite<WriteTarget>(job: Job<WriteTarget>, { runOptions, report }: RunContext): Promise<number> {
  const { plan, writer, asked, rules, printer } = job;
  const { mode, check } = runOptions;
  const layout = { mode, variesBy: plan.variesBy, asked };
  const results = await (mode === 'write'
    ? report.results(writer.write(plan), { ...layout, printer })
    : report.results(writer.dryRun(plan), layout));

  const writeDiagnostics = writer.diagnostics?.() ?? [];
  report.diagnostics(writeDiagnostics);
  if (mode === 'preview') await report.changeSummary(results);
  report.summary(results, plan, mode, rules);
  report.savedState(await writer.finish(plan));
  const leftovers = await findLeftovers(job, results);
  report.leftovers(leftovers);

  const hasFailed =
    [plan.diagnostics, writeDiagnostics, leftovers].some(hasErrors) ||
    results.some(({ result }) => result === 'failed');
  if (hasFailed || report.hasFailingWarnings()) return exitCodes.failed;
  if (!check) return exitCodes.done;

  const failures = results.filter(failsCheck).length;
  report.note(
    failures > 0
      ? `The check failed for ${countWithNoun(failures, nounForMatch(results[0]?.ref))}.`
      : 'The check passed.',
  );
  return failures > 0 ? exitCodes.unexpectedMatches : exitCodes.done;
}

/** Prints the matches and writes nothing. */
async function stopAtMatchLimit<WriteTarget>(
  job: Job<WriteTarget>,
  problem: MatchLimitProblem,
  { runOptions, output, report }: RunContext,
): Promise<number> {
  const { plan, asked } = job;
  const isEdit = runOptions.mode !== 'query';
  // An edit with --local normally prints every object. If it printed only the matches, a prune would delete the others.
  const hidesDocuments = job.printer !== undefined && isEdit && printsObjects(output);
  report.printHeldDiagnostics();
  if (!hidesDocuments)
    await report.results(previewsOf(plan).map(asMatch), { mode: 'query', variesBy: plan.variesBy, asked });
  report.diagnostics([errorDiagnostic('match-limit', { ...problem, searched: plan.searched, isEdit, hidesDocuments })]);
  const leftovers = await findLeftovers(job, []);
  report.leftovers(leftovers);
  return hasErrors([...plan.diagnostics, ...leftovers]) ? exitCodes.failed : exitCodes.unexpectedMatches;
}

/** With `--warnings-as-errors`, a warning that can be known before the first write stops all writes. */
async function isStoppedByWarning<WriteTarget>(
  job: Job<WriteTarget>,
  { runOptions, output, report }: RunContext,
): Promise<boolean> {
  if (runOptions.mode !== 'write' || !output.warningsAsErrors) return false;
  return report.wouldHaveFailingWarnings(job.plan, await findLeftovers(job, []));
}

async function findLeftovers<WriteTarget>(job: Job<WriteTarget>, results: ObjectResult[]): Promise<Diagnostic[]> {
  return (await job.findLeftovers?.(results)) ?? [];
}

function failsCheck({ result, ruleResults }: ObjectResult): boolean {
  return result === 'planned' || ruleResults.some(({ isFinding }) => isFinding);
}

function asMatch(preview: ObjectResult): ObjectResult {
  return { ...preview, result: 'matched', changes: [], reason: undefined, otherChanges: undefined };
}
