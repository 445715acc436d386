import { describePlace } from '../cluster/cluster.ts';
import { jsonLine } from '../json.ts';
import { placesOf, runOf, shortId } from '../records/format.ts';
import type { PastRun } from '../records/runs.ts';
import type { Header } from '../records/schema.ts';
import { sampled } from '../wording.ts';
import type { Format } from './format.ts';
import { cut, formatTable } from './grid.ts';

/** On a screen, each line is cut to its width. */
export function formatHistory(
  runs: PastRun[],
  { output, headers }: Format,
  columns = Number.POSITIVE_INFINITY,
): string {
  if (output === 'jsonl') return runs.map(jsonLine).join('');
  const rows = runs.map(({ id, created, contexts, changed, undone, unknown, message, command }) => [
    id,
    `${created.slice(0, 16)}Z`,
    sampled(contexts, 2),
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
export function describeHeader(header: Header): string[] {
  const { type, undo, created, command, message } = header;
  const run = `${undo ? 'undo' : 'run'} ${shortId(runOf(header))}`;
  const journal = header.run ? `A later step of the ${run},` : `The ${run}`;
  const what = type === 'plan' ? 'A plan' : journal;
  return [
    `${what} of ${created} in ${placesOf(header).map(describePlace).join(', ')}`,
    ...(command === undefined ? [] : [`Command: ${command}`]),
    ...(message === undefined ? [] : [`Message: ${message}`]),
  ];
}
