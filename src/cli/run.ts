import type { RunContext } from '../commands/run-job.ts';
import { Report } from '../report/report.ts';
import type { Terminal } from '../report/terminal.ts';
import { errorMessage, exitCodes, RunError, UsageError } from '../util/errors.ts';
import { parseCount } from '../util/parse-numbers.ts';
import { type StopSignal, unlessInterrupted } from '../util/signals.ts';
import { version } from '../util/version.ts';
import { parseArgv } from './argv.ts';
import { type Command, parseInvocation } from './command.ts';

/** Runs one command line, and returns its exit code. */
export async function run(argv: string[], terminal: Terminal, signal: AbortSignal): Promise<number> {
  const exitCode = await dispatch(argv, terminal, signal).catch((error) => {
    terminal.stopProgress();
    terminal.notesTo = 'stderr';
    terminal.release();
    terminal.error(
      error instanceof RunError ? error : { message: errorMessage(error), hints: ['Run again with -v 1 for details.'] },
    );
    if (terminal.verbose && error instanceof Error) {
      for (const line of error.stack?.split('\n') ?? []) terminal.note(line);
    }
    return error instanceof UsageError ? exitCodes.usage : exitCodes.failed;
  });
  terminal.release();
  return signal.aborted ? exitCodes[signal.reason as StopSignal] : exitCode;
}

async function dispatch(argv: string[], terminal: Terminal, signal: AbortSignal): Promise<number> {
  if (argv[0] === '__complete') {
    const { complete } = await import('./completion/complete.ts');
    terminal.print(await complete(argv.slice(1)));
    return exitCodes.done;
  }

  const { flags, positionals, warnings } = parseArgv(argv);
  if (flags.help) {
    const { helpText } = await import('./help.ts');
    terminal.print(await helpText(terminal.columns));
    return exitCodes.done;
  }
  if (flags.version) {
    terminal.print(`${version}\n`);
    return exitCodes.done;
  }
  terminal.verbose = (parseCount('--v', flags.v) ?? 0) > 0;
  terminal.hold();
  for (const warning of warnings) terminal.warn(warning);

  const invocation = await unlessInterrupted(parseInvocation(flags, positionals), signal);
  if (!invocation) return exitCodes.failed;
  const { command, runOptions, format } = invocation;
  if (runOptions.interactive && !terminal.canAsk) {
    throw new UsageError(
      '--interactive needs a terminal',
      'In a script, review with --save-plan, then use --apply-plan.',
    );
  }
  const report = new Report(terminal, format, signal);
  report.findings({ warnings: [...warnings, ...invocation.warnings] });
  if (runOptions.mode !== 'preview' && !runOptions.interactive) terminal.release();
  await terminal.enableProgress();
  return start(command, { runOptions, report, signal });
}

/** Each command is loaded only by the runs that need it. */
async function start(command: Command, run: RunContext): Promise<number> {
  switch (command.is) {
    case 'edit cluster':
      return (await import('../commands/edit-cluster.ts')).editCluster(command, run);
    case 'edit manifests':
      return (await import('../commands/edit-manifests.ts')).editManifests(command, run);
    case 'history':
      return (await import('../commands/history.ts')).history(run);
    case 'inspect':
      return (await import('../commands/inspect.ts')).inspect(command, run);
    case 'replay':
      return (await import('../commands/apply-stored.ts')).applyStored(command, run);
  }
}
