import type { RunContext } from '../commands/run-context.ts';
import { Report } from '../report/report.ts';
import type { Terminal } from '../report/terminal.ts';
import { cleanUpAfterCommand } from '../util/end-of-command.ts';
import { exitCodes, UsageError } from '../util/errors.ts';
import { parseCount } from '../util/parse-numbers.ts';
import { type StopSignal, unlessInterrupted } from '../util/signals.ts';
import { version } from '../util/version.ts';
import { parseArgv } from './argv.ts';
import { type Command, parseCommandLine } from './command.ts';
import { parseOutputOptions } from './output-options.ts';

/** Runs one command line, and returns its exit code. */
export async function runCommandLine(argv: string[], terminal: Terminal, signal: AbortSignal): Promise<number> {
  const exitCode = await parseAndRun(argv, terminal, signal).catch((error) => terminal.fatalError(error));
  await cleanUpAfterCommand();
  return signal.aborted ? exitCodes[signal.reason as StopSignal] : exitCode;
}

async function parseAndRun(argv: string[], terminal: Terminal, signal: AbortSignal): Promise<number> {
  if (argv[0] === '__complete') {
    const { complete } = await import('./completion/complete.ts');
    terminal.print(await complete(argv.slice(1)));
    return exitCodes.done;
  }

  const { flags, positionals, warnings } = parseArgv(argv);
  if (flags.help) {
    const { helpText, shortHelpText } = await import('./help.ts');
    // The parser gives `-h` and `--help` the same name, so only the typed words tell them apart.
    const wantsEveryFlag = argv.some((word) => /^--help(=|$)/.test(word));
    terminal.print(await (wantsEveryFlag ? helpText : shortHelpText)(terminal.columns));
    return exitCodes.done;
  }
  if (flags.version) {
    terminal.print(`${version}\n`);
    return exitCodes.done;
  }
  terminal.verbose = (parseCount('--v', flags.v) ?? 0) > 0;
  const report = new Report(terminal, await parseOutputOptions(flags, positionals), signal);
  terminal.holdDiagnostics();
  report.diagnostics(warnings);

  async function run(): Promise<number> {
    const invocation = await unlessInterrupted(parseCommandLine(flags, positionals), signal);
    if (!invocation) return exitCodes.failed;
    const { command, runOptions, output } = invocation;
    if (runOptions.interactive && !terminal.canAsk) {
      throw new UsageError(
        '--interactive needs a terminal',
        'In a script, review with --save-plan, then use --apply-plan.',
      );
    }
    report.diagnostics(invocation.warnings);
    // A preview can be long, so its warnings are printed after it.
    if (runOptions.mode !== 'preview' && !runOptions.interactive) report.printHeldDiagnostics();
    await terminal.enableProgress();
    return startCommand(command, { runOptions, output, report, signal });
  }

  const exitCode = await run().catch((error) => report.fatalError(error));
  return report.finish(exitCode, flags.check ?? false);
}

/** Each command's code is loaded only when that command runs, to keep the start fast. */
async function startCommand(command: Command, context: RunContext): Promise<number> {
  switch (command.is) {
    case 'edit cluster':
      return (await import('../commands/edit-cluster.ts')).editCluster(command, context);
    case 'edit manifests':
      return (await import('../commands/edit-manifests.ts')).editManifests(command, context);
    case 'edit builds':
      return (await import('../commands/edit-builds.ts')).editBuilds(command, context);
    case 'history':
      return (await import('../commands/history.ts')).printHistory(command, context);
    case 'inspect':
      return (await import('../commands/inspect.ts')).inspectPlanOrRun(command, context);
    case 'replay':
      return (await import('../commands/apply-stored.ts')).applyPlanOrUndo(command, context);
  }
}
