import { defaultJournalStore } from '../history/default-store.ts';
import { pastRuns } from '../history/past-runs.ts';
import { formatHistory } from '../report/printers/history.ts';
import { exitCodes } from '../util/errors.ts';
import type { RunContext } from './run-context.ts';

/** Carries out `--history`: lists the runs that kept a journal. */
export async function printHistory({ output, report }: RunContext): Promise<number> {
  const store = defaultJournalStore();
  const { runs, diagnostics } = await pastRuns(store);
  report.print(formatHistory(runs, output, report.screenWidth));
  report.diagnostics(diagnostics);
  if (runs.length === 0) report.note(`${store.location} has no runs.`);
  return exitCodes.done;
}
