import { runCommandLine } from './cli/run.ts';
import { Terminal } from './report/terminal.ts';
import { exitCodes } from './util/errors.ts';
import { watchSignals } from './util/signals.ts';

async function main(): Promise<never> {
  const terminal = new Terminal(process);
  const exitCode = await runCommandLine(process.argv.slice(2), terminal, watchSignals());
  const isOutputComplete = await terminal.flush();
  // Without this, idle connections and unfinished reads would keep the process running.
  process.exit(exitCode || (isOutputComplete ? exitCodes.done : exitCodes.failed));
}

main();
