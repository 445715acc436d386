import type { PatchOptions } from '../apply/cluster-writer.ts';
import type { ApplyStored } from '../commands/apply-stored.ts';
import type { EditCluster } from '../commands/edit-cluster.ts';
import type { EditManifests } from '../commands/edit-manifests.ts';
import type { Inspect } from '../commands/inspect.ts';
import type { RunOptions } from '../commands/run-job.ts';
import { type Flags, type RuleKey, ruleKeys } from '../flags.ts';
import type { JournalOptions } from '../history/run-recorder.ts';
import { checkNamespace } from '../model/keys.ts';
import type { ResourceArgument } from '../model/resource.ts';
import { type OutputOptions, printsObjects } from '../report/output-options.ts';
import type { PrinterFormat } from '../report/printers/printer.ts';
import { Clauses } from '../rules/clauses.ts';
import { compileRule } from '../rules/compile.ts';
import { checkNestable } from '../rules/nested.ts';
import type { Clause } from '../rules/rule.ts';
import { parseMatchLimits } from '../rules/rule-scope.ts';
import { compileRuleSet } from '../rules/rule-set.ts';
import { parseShown } from '../select/shown.ts';
import { parseTargets } from '../select/targets.ts';
import { parseWas } from '../select/was.ts';
import { parseWhere } from '../select/where/parse.ts';
import { quoted } from '../text/wording.ts';
import { type Notice, UsageError } from '../util/errors.ts';
import { parseCount, parseDuration, parseRate } from '../util/parse-numbers.ts';
import { checkCombinations, checkPurpose } from './combinations.ts';
import {
  flagsOfOneContext,
  followUpFlags,
  narrowingFlags,
  parseConnection,
  parseContexts,
  storedCommand,
} from './connection-options.ts';
import { checkExportable, originOfSheets } from './sheet-origin.ts';

/** The things that a user can ask for. Each has only what it needs. */
export type Command =
  | ({ is: 'edit cluster' } & EditCluster)
  | ({ is: 'edit manifests' } & EditManifests)
  | ({ is: 'replay' } & ApplyStored)
  | ({ is: 'inspect' } & Inspect)
  | { is: 'history' };

export interface Invocation {
  command: Command;
  runOptions: RunOptions;
  format: OutputOptions;
  warnings: Notice[];
}

/** On the command line, these are about the run as a whole. */
const ofTheRun: RuleKey[] = ['namespace', 'all-kinds', 'ignore-not-found', 'min-matches', 'max-matches'];
const ofEachRule = ruleKeys.filter((key) => !ofTheRun.includes(key));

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
  checkCombinations(flags, targets);
  const format = await parseFormat(flags);
  const command = await parseCommand(flags, targets, format, storedCommand(flags, positionals));
  const ruleSet = 'ruleSet' in command ? command.ruleSet : undefined;
  const writes = ruleSet?.hasEdits ?? command.is === 'replay';
  checkPurpose(flags, writes);
  return { command, runOptions: await parseConduct(flags, writes), format, warnings: ruleSet?.warnings ?? [] };
}

async function parseCommand(
  flags: Flags,
  targets: ResourceArgument[],
  format: OutputOptions,
  typed: string,
): Promise<Command> {
  if (flags.history) return { is: 'history' };
  const was = await parseWas(flags.was ?? [], flags['allow-empty'] ?? false);
  if (flags.inspect) return { is: 'inspect', name: flags.inspect, was };
  const live = {
    chunkSize: parseCount('--chunk-size', flags['chunk-size']),
    connection: parseConnection(flags),
    contexts: parseContexts(flags),
    flagsOfOneContext: flagsOfOneContext(flags),
    patchOptions: parsePatching(flags, format),
    journalOptions: parseKeeping(flags, typed),
  };
  const namespace = flags.namespace && checkNamespace(flags.namespace);
  const clauses = clausesOf(flags, ofEachRule);
  const name = flags['apply-plan'] ?? flags.undo;
  if (name) {
    const rule = clauses.length > 0 ? await compileRule({ clauses }, undefined, true) : undefined;
    const narrowing = { targets, namespace, selection: rule?.selection };
    return { is: 'replay', name, undo: flags.undo !== undefined, narrowing, was, ...live };
  }

  const where = {
    targets,
    allKinds: flags['all-kinds'] ?? false,
    namespace,
    allNamespaces: flags['all-namespaces'] ?? false,
    ignoreNotFound: flags['ignore-not-found'] ?? false,
  };
  const hasManifests = flags.filename !== undefined;
  const fromFiles = flags.rules ? await (await import('../rules/file/read.ts')).readRuleFiles(flags.rules) : [];
  const ruleSet = await compileRuleSet({ clauses }, fromFiles, {
    hasTypes: targets.length > 0 || where.allKinds || hasManifests,
    hasNames: targets.some(({ name }) => name !== undefined) || hasManifests,
  });
  if (format.output === 'sheet') checkExportable(ruleSet);
  const { nested, files, contexts: contextsOfSheet } = originOfSheets(ruleSet.rules, flags);
  const paths = flags.filename ?? files;
  const manifests = paths && { paths, recursive: flags.recursive ?? false };
  const local = (['local', 'in-place'] as const).find((flag) => flags[flag]);
  if (local && !manifests) throw new UsageError(`--${local} needs manifests`, 'Add -f PATH.');
  const commandScope = { ...where, tables: ruleSet.rules.flatMap(({ table }) => table ?? []) };
  if (nested) ruleSet.rules.forEach(checkNestable);
  const inPlace = flags['in-place'] ?? false;
  return manifests && local
    ? { is: 'edit manifests', ruleSet, commandScope, manifests, inPlace, nested }
    : {
        is: 'edit cluster',
        ruleSet,
        commandScope,
        manifests,
        ...live,
        contextsOfSheet,
        exportsSheet: format.output === 'sheet',
      };
}

/** The command line is one way to write a rule. */
function clausesOf(flags: Flags, keys: RuleKey[]): Clause[] {
  return keys.flatMap((key) => [flags[key] ?? []].flat().map((value) => ({ key, value: String(value) })));
}

async function parseConduct(flags: Flags, writes: boolean): Promise<RunOptions> {
  const check = flags.check ?? false;
  const isPreview = check || (flags['dry-run'] ?? 'none') !== 'none' || flags['save-plan'] !== undefined;
  const writeMode = isPreview ? 'preview' : 'write';
  return {
    mode: writes ? writeMode : 'query',
    check,
    interactive: flags.interactive ?? false,
    matchLimits: await parseMatchLimits(new Clauses(clausesOf(flags, ofTheRun))),
  };
}

async function parseFormat(flags: Flags): Promise<PrinterFormat> {
  const [output, template] = flags.output?.split(/=(.*)/s) ?? [];
  return {
    output: output as OutputOptions['output'],
    template: template ? (await import('../report/jsonpath/print.ts')).compileJsonPathTemplate(template) : undefined,
    shown: (['show', 'count-by'] as const).flatMap((name) =>
      [flags[name] ?? []].flat().flatMap((list) => parseShown(list, `--${name}`)),
    ),
    podTemplate: flags['pod-template'],
    counts: flags['count-by'] !== undefined,
    contexts: flags.contexts !== undefined,
    headers: !flags['no-headers'],
    followUpFlags: followUpFlags(flags),
    narrowingFlags: narrowingFlags(flags),
  };
}

function parsePatching(flags: Flags, format: OutputOptions): PatchOptions {
  const fieldManager = flags['field-manager'] ?? 'kubectl-annotate-where';
  if (Buffer.byteLength(fieldManager) > 128 || /\p{C}/u.test(fieldManager)) {
    throw new UsageError(`--field-manager cannot be ${quoted(fieldManager)}`, 'Type at most 128 printable characters.');
  }
  return {
    concurrency: parseCount('--concurrency', flags.concurrency, 1, 1000) ?? 32,
    qps: parseRate('--qps', flags.qps),
    limit: parseCount('--limit', flags.limit, 1),
    batching: parseBatching(flags),
    fieldManager,
    keepManagers: flags['keep-managers'] ?? false,
    serverDryRun: flags['dry-run'] === 'server',
    keepsObjects: printsObjects(format),
  };
}

function parseBatching(flags: Flags): PatchOptions['batching'] {
  const size = parseCount('--batch', flags.batch, 1);
  const timeoutMs = parseDuration('--timeout', flags.timeout) ?? 5 * 60_000;
  if (timeoutMs === 0) throw new UsageError('--timeout cannot be 0', 'Type a duration such as 30s or 10m.');
  const text = flags['wait-for'];
  const waitFor = text === undefined ? undefined : { text, filter: parseWhere(text, '--wait-for') };
  return size === undefined ? undefined : { size, timeoutMs, waitFor };
}

function parseKeeping(flags: Flags, command: string): JournalOptions {
  const toStdout = (['save-plan', 'journal'] as const).find((name) => flags[name] === '-');
  if (toStdout) throw new UsageError(`--${toStdout} cannot write to standard output`, "Give a file's name.");
  return {
    planFile: flags['save-plan'],
    journal: flags['no-journal'] ? undefined : { file: flags.journal },
    command,
    message: flags.message,
  };
}
