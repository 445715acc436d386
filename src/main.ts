import { run } from './cli/run.ts';
import { exitCodes } from './errors.ts';
import { Terminal } from './report/terminal.ts';
import { watchSignals } from './signals.ts';

async function main(): Promise<never> {
  const terminal = new Terminal(process);
  const exitCode = await run(process.argv.slice(2), terminal, watchSignals());
  const delivered = await terminal.flush();
  // Idle connections and abandoned reads would keep the process alive.
  process.exit(exitCode || (delivered ? exitCodes.done : exitCodes.failed));
}

main();
