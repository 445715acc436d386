import type { PatchOptions } from '../apply/cluster-writer.ts';
import type { Flags } from '../flags.ts';
import type { JournalOptions } from '../history/run-recorder.ts';
import { isNamespaceName } from '../model/keys.ts';
import { parseWhere } from '../select/where/parse.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import { parseCount, parseDuration, parseRate } from '../util/parse-numbers.ts';
import { commandLineForHistory } from './printed-commands.ts';

export function parsePatchOptions(flags: Flags): PatchOptions {
  const fieldManager = flags['field-manager'] ?? 'kubectl-annotate-where';
  if (Buffer.byteLength(fieldManager) > 128 || /\p{C}/u.test(fieldManager)) {
    throw new UsageError(`--field-manager cannot be ${quoted(fieldManager)}`, 'Type at most 128 printable characters.');
  }
  return {
    concurrency: parseCount('--concurrency', flags.concurrency, 1, 1000) ?? 32,
    qps: parseRate('--qps', flags.qps),
    limit: parseCount('--limit', flags.limit, 1),
    batching: parseBatchOptions(flags),
    fieldManager,
    keepManagers: flags['keep-managers'] ?? false,
    serverDryRun: flags['dry-run'] === 'server',
  };
}

export function parseJournalOptions(flags: Flags, positionals: string[]): JournalOptions {
  const flagWithDash = (['save-plan', 'journal'] as const).find((name) => flags[name] === '-');
  if (flagWithDash) throw new UsageError(`--${flagWithDash} cannot write to standard output`, 'Give a file name.');
  return {
    planFile: flags['save-plan'],
    journal: flags['no-journal'] ? undefined : { file: flags.journal },
    historyNamespace: parseHistoryNamespace(flags),
    command: commandLineForHistory(flags, positionals),
    message: flags.message,
  };
}

/** The namespace in which each cluster keeps its part of the journals. An empty variable is the same as none. */
export function parseHistoryNamespace(flags: Flags): string | undefined {
  const variable = 'KUBECTL_ANNOTATE_WHERE_HISTORY_NAMESPACE';
  const flag = flags['history-namespace'];
  const namespace = flag ?? (process.env[variable] || undefined);
  if (namespace === undefined || isNamespaceName(namespace)) return namespace;
  throw new UsageError(
    `${flag === undefined ? variable : '--history-namespace'} cannot be ${quoted(namespace)}`,
    'Give the name of a namespace: at most 63 lowercase letters, digits and hyphens.',
  );
}

function parseBatchOptions(flags: Flags): PatchOptions['batching'] {
  const size = parseCount('--batch', flags.batch, 1);
  const timeoutMs = parseDuration('--timeout', flags.timeout) ?? 5 * 60_000;
  if (timeoutMs === 0) throw new UsageError('--timeout cannot be 0', 'Give a duration such as 30s or 10m.');
  const text = flags['wait-for'];
  const waitFor = text === undefined ? undefined : { text, filter: parseWhere(text, '--wait-for') };
  return size === undefined ? undefined : { size, timeoutMs, waitFor };
}
