import { describeCluster } from '../../cluster/cluster.ts';
import { formatJsonLine } from '../../formats/json.ts';
import { clusterAddressesOf, runIdOf, shortId } from '../../history/format.ts';
import type { PastRun } from '../../history/past-runs.ts';
import type { RunFileHeader } from '../../history/schema.ts';
import { listFirstFew } from '../../text/wording.ts';
import { cutToWidth, formatTable } from '../columns.ts';
import type { OutputOptions } from '../output-options.ts';

/** The output of `--history`. On a terminal, each line is cut to the terminal's width. */
export function formatHistory(
  runs: PastRun[],
  { output, headers }: OutputOptions,
  screenWidth = Number.POSITIVE_INFINITY,
): string {
  if (output === 'jsonl') return runs.map(formatJsonLine).join('');
  const rows = runs.map(
    ({ id, created, contexts, user, changed, undone, unknown, unreadContexts, message, command }) => [
      id,
      `${created.slice(0, 16)}Z`,
      listFirstFew(contexts, 2),
      [changed, ...(unknown ? [`(+${unknown} unknown)`] : []), ...(unreadContexts ? ['(partly read)'] : [])].join(' '),
      String(undone),
      user ?? '<unknown>',
      message ?? '<none>',
      command?.replace(/^kubectl annotate-where /, '') ?? '<none>',
    ],
  );
  const table = formatTable(['ID', 'CREATED', 'CONTEXTS', 'CHANGED', 'UNDONE', 'USER', 'MESSAGE', 'COMMAND'], rows, {
    headers,
  });
  return table.replace(/^.+$/gm, (line) => cutToWidth(line, screenWidth));
}

/** The first lines of `--inspect`: when, where and by which command a plan or a journal was made. */
export function describeRunFileHeader(header: RunFileHeader): string[] {
  const { type, undo, created, user, command, message } = header;
  const run = `${undo ? 'undo' : 'run'} ${shortId(runIdOf(header))}`;
  const journalTitle = header.run ? `A later step of the ${run},` : `The ${run}`;
  const title = type === 'plan' ? 'A plan' : journalTitle;
  return [
    `${title} of ${created} in ${clusterAddressesOf(header).map(describeCluster).join(', ')}`,
    ...(user === undefined ? [] : [`User: ${user}`]),
    ...(command === undefined ? [] : [`Command: ${command}`]),
    ...(message === undefined ? [] : [`Message: ${message}`]),
  ];
}
