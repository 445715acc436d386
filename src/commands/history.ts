import { exitCodes } from '../errors.ts';
import { historyFolder } from '../records/history.ts';
import { pastRuns } from '../records/runs.ts';
import { formatHistory } from '../report/history.ts';
import type { Run } from './carry-out.ts';

/** Lists the journalled runs. */
export async function history({ report }: Run): Promise<number> {
  const { runs, warnings } = await pastRuns();
  report.print(formatHistory(runs, report.format, report.columns));
  report.findings({ warnings });
  if (runs.length === 0) report.note(`${historyFolder()} has no runs.`);
  return exitCodes.done;
}
