import { run } from './cli/run.ts';
import { Terminal } from './report/terminal.ts';
import { exitCodes } from './util/errors.ts';
import { watchSignals } from './util/signals.ts';

async function main(): Promise<never> {
  const terminal = new Terminal(process);
  const exitCode = await run(process.argv.slice(2), terminal, watchSignals());
  const delivered = await terminal.flush();
  // Idle connections and abandoned reads would keep the process alive.
  process.exit(exitCode || (delivered ? exitCodes.done : exitCodes.failed));
}

main();
