import { historyFolder } from '../history/history.ts';
import { pastRuns } from '../history/runs.ts';
import { formatHistory } from '../report/printers/history.ts';
import { exitCodes } from '../util/errors.ts';
import type { RunContext } from './run-job.ts';

/** Lists the journalled runs. */
export async function history({ report }: RunContext): Promise<number> {
  const { runs, warnings } = await pastRuns();
  report.print(formatHistory(runs, report.format, report.columns));
  report.findings({ warnings });
  if (runs.length === 0) report.note(`${historyFolder()} has no runs.`);
  return exitCodes.done;
}
