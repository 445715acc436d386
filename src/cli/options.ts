import type { ConnectionOptions } from '../cluster/connection.ts';
import { UsageError } from '../errors.ts';
import { checkKey, isNamespaceName } from '../model/keys.ts';
import type { Target } from '../model/resource.ts';
import { quoted } from '../wording.ts';
import { checkCombinations } from './combinations.ts';
import { followUpFlags, parseConnection } from './connection-options.ts';
import { type EditOptions, parseEditOptions } from './edit-options.ts';
import type { Flags, outputFormats } from './flags.ts';
import { parseCount, parseRate } from './numbers.ts';
import { parseTargets } from './targets.ts';

export interface ManifestOptions {
  paths: string[];
  recursive: boolean;
  local: boolean;
  inPlace: boolean;
}

export interface Options extends EditOptions {
  mode: 'query' | 'preview' | 'write';
  targets: Target[];
  allKinds: boolean;
  namespace?: string;
  allNamespaces: boolean;
  minMatches?: number;
  maxMatches?: number;
  overwrite?: boolean;
  manifests?: ManifestOptions;
  replay?: { file: string; undo: boolean };
  serverDryRun: boolean;
  interactive: boolean;
  planFile?: string;
  /** Absent with `--no-journal`. */
  journal?: { file?: string };
  concurrency: number;
  qps?: number;
  chunkSize?: number;
  fieldManager: string;
  output?: (typeof outputFormats)[number];
  countBy?: string;
  headers: boolean;
  connection: ConnectionOptions;
  followUpFlags: string[];
}

/** Validates everything that can be known without a cluster. */
export async function parseOptions(flags: Flags, positionals: string[]): Promise<Options> {
  // As a shell leaves `-f *.yaml`. Only the first word can be told from an object's name.
  if (flags.filename && /\.(ya?ml|json)$/i.test(positionals[0] ?? '')) {
    throw new UsageError(
      `-f takes one path, and ${positionals[0]} follows it`,
      'Give each file its own -f, or name their folder.',
    );
  }
  const targets = parseTargets(positionals);
  const editOptions = await parseEditOptions(flags);
  const hasEdits = editOptions.edits.length > 0;
  checkCombinations(flags, targets, hasEdits);

  const replayFile = flags['apply-plan'] ?? flags.undo;
  const isPreview = (flags['dry-run'] ?? 'none') !== 'none' || flags['save-plan'] !== undefined;
  const writeMode = isPreview ? 'preview' : 'write';
  const inPlace = flags['in-place'] ?? false;
  return {
    ...editOptions,
    ...parseBounds(flags),
    mode: hasEdits || replayFile ? writeMode : 'query',
    targets,
    allKinds: flags['all-kinds'] ?? false,
    namespace: flags.namespace && checkNamespace(flags.namespace),
    allNamespaces: flags['all-namespaces'] ?? false,
    overwrite: flags.overwrite,
    manifests: flags.filename && {
      paths: flags.filename,
      recursive: flags.recursive ?? false,
      local: inPlace || !!flags.local,
      inPlace,
    },
    replay: replayFile ? { file: replayFile, undo: flags.undo !== undefined } : undefined,
    serverDryRun: flags['dry-run'] === 'server',
    interactive: flags.interactive ?? false,
    planFile: checkOutputFile('save-plan', flags['save-plan']),
    journal: flags['no-journal'] ? undefined : { file: checkOutputFile('journal', flags.journal) },
    concurrency: parseCount('concurrency', flags.concurrency, 1, 1000) ?? 32,
    qps: parseRate('qps', flags.qps),
    chunkSize: parseCount('chunk-size', flags['chunk-size']),
    fieldManager: checkFieldManager(flags['field-manager'] ?? 'kubectl-annotate-where'),
    output: flags.output as Options['output'],
    countBy: flags['count-by'] && checkKey(flags['count-by'], '--count-by'),
    headers: !flags['no-headers'],
    connection: parseConnection(flags),
    followUpFlags: followUpFlags(flags),
  };
}

export function printsObjects({ output }: Options): boolean {
  return output === 'json' || output === 'yaml';
}

function parseBounds(flags: Flags): Pick<Options, 'minMatches' | 'maxMatches'> {
  const minMatches = parseCount('min-matches', flags['min-matches']);
  const maxMatches = parseCount('max-matches', flags['max-matches']);
  if (minMatches !== undefined && maxMatches !== undefined && minMatches > maxMatches) {
    throw new UsageError(`--min-matches ${minMatches} is above --max-matches ${maxMatches}`, 'Swap them.');
  }
  return { minMatches, maxMatches };
}

function checkNamespace(name: string): string {
  if (isNamespaceName(name)) return name;
  throw new UsageError(
    `${quoted(name)} is not a namespace's name`,
    "Type one name of lower-case letters, digits and '-', or use -A.",
  );
}

function checkFieldManager(name: string): string {
  if (Buffer.byteLength(name) <= 128 && !/\p{C}/u.test(name)) return name;
  throw new UsageError(`--field-manager cannot be ${quoted(name)}`, 'Type at most 128 printable characters.');
}

function checkOutputFile(flag: string, file: string | undefined): string | undefined {
  if (file !== '-') return file;
  throw new UsageError(`--${flag} cannot write to standard output`, "Give a file's name.");
}
