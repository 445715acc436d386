import type { Options } from '../cli/options.ts';
import { exitCodes } from '../errors.ts';
import type { Outcome } from '../model/change.ts';
import { formatDiff } from '../output/changes.ts';
import { choosePrinter } from '../output/printer.ts';
import { countResults, groupReasons } from '../output/summary.ts';
import { counted } from '../wording.ts';
import { type Context, type Job, plannedIn } from './job.ts';

/** Takes a job from its matches to an exit code. A query and a dry run are the same path, stopped early. */
export async function runJob(job: Job, context: Context): Promise<number> {
  const { options, terminal, signal } = context;
  const { mode } = options;
  for (const problem of job.problems) terminal.error(problem);

  const objection = checkBounds(job, options);
  if (objection) {
    const matches = job.matches.map(
      (match): Outcome => ({ ...match, result: 'matched', changes: [], reason: undefined }),
    );
    await report(matches, 'query', job, context);
    terminal.error({
      message: `${objection}${mode === 'query' ? '' : '; nothing was written'}`,
      hints: [`Searched ${job.searched}.`],
    });
    return job.problems.length > 0 ? exitCodes.failed : exitCodes.outOfBounds;
  }

  if (options.interactive && plannedIn(job.matches).length > 0 && !(await confirm(job, context))) {
    terminal.note('Nothing was written.');
    return exitCode([], job, signal);
  }

  const outcomes = await report(mode === 'query' ? job.matches : job[mode](), mode, job, context);
  summarize(outcomes, job, context);
  for (const line of await job.finish(outcomes)) terminal.note(line);
  return exitCode(outcomes, job, signal);
}

function exitCode(outcomes: Outcome[], job: Job, signal: AbortSignal): number {
  if (signal.aborted) return signal.reason;
  const incomplete = job.problems.length > 0 || outcomes.some(({ result }) => result === 'failed');
  return incomplete ? exitCodes.failed : exitCodes.done;
}

function checkBounds({ matches, problems }: Job, { minMatches, maxMatches }: Options): string | undefined {
  if (minMatches === undefined && maxMatches === undefined) return undefined;
  if (problems.length > 0) return 'the search was incomplete, so the number of matches cannot be checked';
  const matched = `${counted(matches.length, 'object')} matched`;
  if (minMatches !== undefined && matches.length < minMatches) {
    return `${matched}, fewer than --min-matches ${minMatches}`;
  }
  if (maxMatches !== undefined && matches.length > maxMatches) {
    return `${matched}, more than --max-matches ${maxMatches}`;
  }
  return undefined;
}

/** The preview goes to stderr with the question, since stdout may be redirected. */
function confirm(job: Job, { terminal, signal }: Context): Promise<boolean> {
  for (const match of job.matches) terminal.print(formatDiff(match, job.layout.namespaces, terminal.paint), 'stderr');
  return terminal.confirm(`Change ${counted(plannedIn(job.matches).length, 'object')} in ${job.destination}?`, signal);
}

async function report(
  source: ReturnType<Job['write']>,
  mode: Options['mode'],
  job: Job,
  { options, terminal }: Context,
): Promise<Outcome[]> {
  const printer = (mode === 'write' && job.printer) || (await choosePrinter(options, mode, job.layout, terminal));
  const outcomes: Outcome[] = [];
  for await (const outcome of source) {
    outcomes.push(outcome);
    terminal.print(printer.each?.(outcome) ?? '');
  }
  terminal.stopProgress();
  terminal.print(printer.all?.(outcomes) ?? '');
  return outcomes;
}

function summarize(outcomes: Outcome[], { searched, layout }: Job, { options, terminal, signal }: Context): void {
  for (const failure of groupReasons(outcomes, 'failed', layout.namespaces)) terminal.error(failure);
  for (const skip of groupReasons(outcomes, 'skipped', layout.namespaces)) terminal.warn(skip);

  const interrupted = signal.aborted ? 'Interrupted. ' : '';
  const counts = outcomes.length > 0 ? `${countResults(outcomes)},` : 'Nothing matched,';
  const dryRun = options.mode === 'preview' ? ' This was a dry run.' : '';
  terminal.note(`${interrupted}${counts} of ${searched}.${dryRun}`);
}
