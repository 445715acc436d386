import type { Patching } from '../apply/cluster-writer.ts';
import type { Conduct } from '../commands/carry-out.ts';
import type { EditCluster } from '../commands/edit-cluster.ts';
import type { EditManifests } from '../commands/edit-manifests.ts';
import type { Replay } from '../commands/replay.ts';
import { type Notice, UsageError } from '../errors.ts';
import { type Flags, ruleKeys } from '../flags.ts';
import { checkKey, checkNamespace } from '../model/keys.ts';
import { parseCount, parseRate } from '../numbers.ts';
import type { Bounds } from '../plan/bounds.ts';
import type { Keeping } from '../records/keeper.ts';
import { type Format, printsObjects } from '../report/format.ts';
import type { Rule } from '../rules/rule.ts';
import { compileRuleSet } from '../rules/rule-set.ts';
import { parseTargets } from '../select/targets.ts';
import { quoted } from '../wording.ts';
import { checkCombinations } from './combinations.ts';
import { followUpFlags, parseConnection } from './connection-options.ts';

/** The things that a user can ask for. Each has only what it needs. */
export type Command =
  ({ is: 'edit cluster' } & EditCluster) | ({ is: 'edit manifests' } & EditManifests) | ({ is: 'replay' } & Replay);

export interface Invocation {
  command: Command;
  conduct: Conduct;
  format: Format;
  warnings: Notice[];
}

/** Validates everything that can be known without a cluster. */
export async function parseInvocation(flags: Flags, positionals: string[]): Promise<Invocation> {
  // As a shell leaves `-f *.yaml`. Only the first word can be told from an object's name.
  if (flags.filename && /\.(ya?ml|json)$/i.test(positionals[0] ?? '')) {
    throw new UsageError(
      `-f takes one path, and ${positionals[0]} follows it`,
      'Give each file its own -f, or name their folder.',
    );
  }
  const targets = parseTargets(positionals);
  const ruleSet = await compileRuleSet(ruleOf(flags));
  checkCombinations(flags, targets, ruleSet.hasEdits);

  const format = parseFormat(flags);
  const extent = {
    targets,
    allKinds: flags['all-kinds'] ?? false,
    namespace: flags.namespace && checkNamespace(flags.namespace),
    allNamespaces: flags['all-namespaces'] ?? false,
  };
  const manifests = flags.filename && { paths: flags.filename, recursive: flags.recursive ?? false };
  const live = {
    chunkSize: parseCount('--chunk-size', flags['chunk-size']),
    connection: parseConnection(flags),
    patching: parsePatching(flags, format),
    keeping: parseKeeping(flags),
  };
  const file = flags['apply-plan'] ?? flags.undo;
  const inPlace = flags['in-place'] ?? false;

  let command: Command = { is: 'edit cluster', ruleSet, extent, manifests, ...live };
  if (file) command = { is: 'replay', file, undo: flags.undo !== undefined, ...live };
  if (manifests && (inPlace || flags.local)) command = { is: 'edit manifests', ruleSet, extent, manifests, inPlace };
  return { command, conduct: parseConduct(flags, ruleSet.hasEdits || !!file), format, warnings: ruleSet.warnings };
}

/** The command line is one way to write a rule. */
function ruleOf(flags: Flags): Rule {
  return {
    clauses: ruleKeys.flatMap((key) => [flags[key] ?? []].flat().map((value) => ({ key, value: String(value) }))),
  };
}

function parseConduct(flags: Flags, writes: boolean): Conduct {
  const isPreview = (flags['dry-run'] ?? 'none') !== 'none' || flags['save-plan'] !== undefined;
  const writeMode = isPreview ? 'preview' : 'write';
  return { mode: writes ? writeMode : 'query', interactive: flags.interactive ?? false, bounds: parseBounds(flags) };
}

function parseBounds(flags: Flags): Bounds {
  const least = parseCount('--min-matches', flags['min-matches']);
  const most = parseCount('--max-matches', flags['max-matches']);
  if (least !== undefined && most !== undefined && least > most) {
    throw new UsageError(`--min-matches ${least} is above --max-matches ${most}`, 'Swap them.');
  }
  return { least, most };
}

function parseFormat(flags: Flags): Format {
  return {
    output: flags.output as Format['output'],
    countBy: flags['count-by'] && checkKey(flags['count-by'], '--count-by'),
    headers: !flags['no-headers'],
    followUpFlags: followUpFlags(flags),
  };
}

function parsePatching(flags: Flags, format: Format): Patching {
  const fieldManager = flags['field-manager'] ?? 'kubectl-annotate-where';
  if (Buffer.byteLength(fieldManager) > 128 || /\p{C}/u.test(fieldManager)) {
    throw new UsageError(`--field-manager cannot be ${quoted(fieldManager)}`, 'Type at most 128 printable characters.');
  }
  return {
    concurrency: parseCount('--concurrency', flags.concurrency, 1, 1000) ?? 32,
    qps: parseRate('--qps', flags.qps),
    fieldManager,
    serverDryRun: flags['dry-run'] === 'server',
    keepsObjects: printsObjects(format),
  };
}

function parseKeeping(flags: Flags): Keeping {
  const toStdout = (['save-plan', 'journal'] as const).find((name) => flags[name] === '-');
  if (toStdout) throw new UsageError(`--${toStdout} cannot write to standard output`, "Give a file's name.");
  return { planFile: flags['save-plan'], journal: flags['no-journal'] ? undefined : { file: flags.journal } };
}
