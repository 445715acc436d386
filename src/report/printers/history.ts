import { describeCluster } from '../../cluster/cluster.ts';
import { jsonLine } from '../../formats/json.ts';
import { clusterAddressesOf, runIdOf, shortId } from '../../history/format.ts';
import type { PastRun } from '../../history/runs.ts';
import type { RunFileHeader } from '../../history/schema.ts';
import { listFirstFew } from '../../text/wording.ts';
import { cut, formatTable } from '../columns.ts';
import type { OutputOptions } from '../output-options.ts';

/** On a screen, each line is cut to its width. */
export function formatHistory(
  runs: PastRun[],
  { output, headers }: OutputOptions,
  columns = Number.POSITIVE_INFINITY,
): string {
  if (output === 'jsonl') return runs.map(jsonLine).join('');
  const rows = runs.map(({ id, created, contexts, changed, undone, unknown, message, command }) => [
    id,
    `${created.slice(0, 16)}Z`,
    listFirstFew(contexts, 2),
    unknown ? `${changed} (+${unknown} unknown)` : String(changed),
    String(undone),
    message ?? '<none>',
    command?.replace(/^kubectl annotate-where /, '') ?? '<none>',
  ]);
  const table = formatTable(['ID', 'CREATED', 'CONTEXTS', 'CHANGED', 'UNDONE', 'MESSAGE', 'COMMAND'], rows, {
    headers,
  });
  return table.replace(/^.+$/gm, (line) => cut(line, columns));
}

/** Where a plan or a run comes from. */
export function describeHeader(header: RunFileHeader): string[] {
  const { type, undo, created, command, message } = header;
  const run = `${undo ? 'undo' : 'run'} ${shortId(runIdOf(header))}`;
  const journal = header.run ? `A later step of the ${run},` : `The ${run}`;
  const what = type === 'plan' ? 'A plan' : journal;
  return [
    `${what} of ${created} in ${clusterAddressesOf(header).map(describeCluster).join(', ')}`,
    ...(command === undefined ? [] : [`Command: ${command}`]),
    ...(message === undefined ? [] : [`Message: ${message}`]),
  ];
}
