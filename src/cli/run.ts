import { runJob } from '../commands/run-job.ts';
import { exitCodes, messageOf, RunError, UsageError } from '../errors.ts';
import type { Terminal } from '../output/terminal.ts';
import { version } from '../version.ts';
import { parseArgv } from './argv.ts';
import { parseCount } from './numbers.ts';
import { parseOptions } from './options.ts';
import { unlessInterrupted } from './signals.ts';

/** Runs one command line, and returns its exit code. */
export async function run(argv: string[], terminal: Terminal, signal: AbortSignal): Promise<number> {
  try {
    return await dispatch(argv, terminal, signal);
  } catch (error) {
    terminal.stopProgress();
    terminal.error(
      error instanceof RunError ? error : { message: messageOf(error), hints: ['Run again with -v 1 for details.'] },
    );
    if (terminal.verbose && error instanceof Error) {
      for (const line of error.stack?.split('\n') ?? []) terminal.note(line);
    }
    if (signal.aborted) return signal.reason;
    return error instanceof UsageError ? exitCodes.usage : exitCodes.failed;
  }
}

async function dispatch(argv: string[], terminal: Terminal, signal: AbortSignal): Promise<number> {
  if (argv[0] === '__complete') {
    const { complete } = await import('../completion/complete.ts');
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
  terminal.verbose = (parseCount('v', flags.v) ?? 0) > 0;
  for (const warning of warnings) terminal.warn(warning);

  const options = await unlessInterrupted(parseOptions(flags, positionals), signal);
  if (!options) return signal.reason;
  if (options.interactive && !terminal.canAsk) {
    throw new UsageError(
      '--interactive needs a terminal',
      'In a script, review with --save-plan, then use --apply-plan.',
    );
  }
  for (const warning of options.warnings) terminal.warn(warning);

  const context = { options, terminal, signal };
  const { prepare } = options.manifests?.local
    ? await import('../commands/local-job.ts')
    : await import('../commands/cluster-job.ts');
  await terminal.enableProgress();
  const job = await unlessInterrupted(prepare(context), signal);
  terminal.stopProgress();
  if (job) return runJob(job, context);
  terminal.note('Interrupted. Nothing was written.');
  return signal.reason;
}
