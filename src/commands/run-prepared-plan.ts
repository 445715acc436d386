import type { MatchLimitProblem } from '../model/diagnostics/codes/run.ts';
import { type Diagnostic, errorDiagnostic, hasErrors, reason } from '../model/diagnostics/diagnostic.ts';
import { nounForMatch } from '../model/object.ts';
import { type ObjectResult, onlyPlanned } from '../model/object-result.ts';
import { checkMatchLimits } from '../plan/match-limits.ts';
import { previewsInPlan } from '../plan/plan.ts';
import { skipAllWrites } from '../plan/skip-writes.ts';
import { printsObjects } from '../report/output-options.ts';
import { printsNothing } from '../report/printers/printer.ts';
import { countWithNoun } from '../text/wording.ts';
import { exitCodes } from '../util/errors.ts';
import { unlessInterrupted } from '../util/signals.ts';
import type { PreparedPlan, RunContext } from './run-context.ts';

/** Waits for a prepared plan, checks it, shows or writes it, and returns the exit code. */
export async function runPreparedPlan<WriteTarget>(
  preparing: Promise<PreparedPlan<WriteTarget>>,
  context: RunContext,
): Promise<number> {
  const { runOptions, report, signal } = context;
  const prepared = await unlessInterrupted(preparing, signal);
  report.diagnostics(prepared?.plan.diagnostics ?? []);
  if (!prepared) {
    report.printHeldDiagnostics();
    report.note('Interrupted. Nothing was written.');
    return exitCodes.failed;
  }
  const { plan, writer, rules } = prepared;

  const limitProblem = checkMatchLimits(plan, runOptions.matchLimits, rules);
  if (limitProblem) return stopAtMatchLimit(prepared, limitProblem, context);

  if (await isStoppedByWarning(prepared, context)) {
    // With --local, printing the documents is the write. The next command in the pipe must not get them.
    const printer = prepared.printer && printsNothing;
    return showOrWrite({ ...prepared, printer, plan: skipAllWrites(reason('stopped-by-warning', {}), plan) }, context);
  }

  if (runOptions.interactive && onlyPlanned(previewsInPlan(plan)).length > 0) {
    const leftovers = await findLeftovers(prepared, []);
    if (!(await report.confirm(plan, rules, writer.destination(plan), leftovers, prepared))) {
      report.note('Nothing was written.');
      return hasErrors([...plan.diagnostics, ...leftovers]) ? exitCodes.failed : exitCodes.done;
    }
  }
  return showOrWrite(prepared, context);
}

async function showOrWrite<WriteTarget>(
  prepared: PreparedPlan<WriteTarget>,
  { runOptions, report }: RunContext,
): Promise<number> {
  const { plan, writer, selectedKeys, rules, printer } = prepared;
  const { mode, check } = runOptions;
  const layout = { mode, variesBy: plan.variesBy, matchCount: plan.items.length, selectedKeys };
  const results = await (mode === 'write'
    ? report.results(writer.write(plan), { ...layout, printer })
    : report.results(writer.dryRun(plan), layout));

  const writeDiagnostics = writer.diagnostics?.() ?? [];
  report.diagnostics(writeDiagnostics);
  if (mode === 'preview') {
    await report.fileDiffs(prepared.fileEdits);
    await report.changeSummary(results);
  }
  if (results.some(({ result }) => result === 'planned' || result === 'changed'))
    await report.addedPatches(prepared.addedPatches);
  report.summary(results, plan, mode, rules);
  report.savedState(await writer.finish(plan));
  const leftovers = await findLeftovers(prepared, results);
  report.leftovers(leftovers);

  const hasFailed =
    [plan.diagnostics, writeDiagnostics, leftovers].some(hasErrors) ||
    results.some(({ result }) => result === 'failed');
  if (hasFailed || report.hasFailingWarnings()) return exitCodes.failed;
  if (!check) return exitCodes.done;

  const failures = results.filter(failsCheckFlag).length;
  report.note(
    failures > 0
      ? `The check failed for ${countWithNoun(failures, nounForMatch(results[0]?.ref))}.`
      : 'The check passed.',
  );
  return failures > 0 ? exitCodes.unexpectedMatches : exitCodes.done;
}

/** Prints the matches and writes nothing. */
async function stopAtMatchLimit<WriteTarget>(
  prepared: PreparedPlan<WriteTarget>,
  problem: MatchLimitProblem,
  { runOptions, output, report }: RunContext,
): Promise<number> {
  const { plan, selectedKeys } = prepared;
  const isEdit = runOptions.mode !== 'query';
  // An edit with --local normally prints every object. If it printed only the matches, a prune would delete the others.
  const hidesDocuments = prepared.printer !== undefined && isEdit && printsObjects(output);
  report.printHeldDiagnostics();
  if (!hidesDocuments)
    await report.results(previewsInPlan(plan).map(previewAsQueryResult), {
      mode: 'query',
      variesBy: plan.variesBy,
      matchCount: plan.items.length,
      selectedKeys,
    });
  report.diagnostics([errorDiagnostic('match-limit', { ...problem, searched: plan.searched, isEdit, hidesDocuments })]);
  const leftovers = await findLeftovers(prepared, []);
  report.leftovers(leftovers);
  return hasErrors([...plan.diagnostics, ...leftovers]) ? exitCodes.failed : exitCodes.unexpectedMatches;
}

/** With `--warnings-as-errors`, a warning that can be known before the first write stops all writes. */
async function isStoppedByWarning<WriteTarget>(
  prepared: PreparedPlan<WriteTarget>,
  { runOptions, output, report }: RunContext,
): Promise<boolean> {
  if (runOptions.mode !== 'write' || !output.warningsAsErrors) return false;
  return report.wouldHaveFailingWarnings(prepared.plan, await findLeftovers(prepared, []));
}

async function findLeftovers<WriteTarget>(
  prepared: PreparedPlan<WriteTarget>,
  results: ObjectResult[],
): Promise<Diagnostic[]> {
  return (await prepared.findLeftovers?.(results)) ?? [];
}

function failsCheckFlag({ result, ruleResults }: ObjectResult): boolean {
  return result === 'planned' || ruleResults.some(({ isFinding }) => isFinding);
}

function previewAsQueryResult(preview: ObjectResult): ObjectResult {
  return { ...preview, result: 'matched', changes: [], reason: undefined, indirectSpecChanges: undefined };
}
