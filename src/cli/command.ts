import path from 'node:path';
import type { EditBuildsCommand } from '../commands/edit-builds.ts';
import type { EditClusterCommand } from '../commands/edit-cluster.ts';
import type { EditManifestsCommand } from '../commands/edit-manifests.ts';
import type { HistoryCommand } from '../commands/history.ts';
import type { InspectCommand } from '../commands/inspect.ts';
import type { RunOptions } from '../commands/run-context.ts';
import type { ApplyPlanOrUndoCommand } from '../commands/stored/command.ts';
import type { Flags } from '../flags.ts';
import { hasKustomization } from '../manifests/kustomize/file-names.ts';
import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import { checkNamespace } from '../model/keys.ts';
import type { ResourceArgument } from '../model/resource.ts';
import type { OutputOptions } from '../report/output-options.ts';
import { checkPodTemplateRulesInFiles } from '../rules/check-nested.ts';
import { compileRule } from '../rules/compile.ts';
import { compileRuleSet, type RuleSet } from '../rules/rule-set.ts';
import { parseResourceArguments } from '../select/resource-arguments.ts';
import { parseWasConditions } from '../select/was.ts';
import { UsageError } from '../util/errors.ts';
import { parseCount } from '../util/parse-numbers.ts';
import { checkFlagCombinations, checkFlagsAllowedInMode, needsManifestsError } from './combinations.ts';
import { parseConnectionOptions, parseContexts, singleContextFlags } from './connection-options.ts';
import { parseOutputOptions } from './output-options.ts';
import { ruleClausesFromFlags } from './rule-clauses.ts';
import { chooseRunMode, parseRunOptions } from './run-options.ts';
import { checkSheetCanBeExported, originOfSheets } from './sheet-origin.ts';
import { parseHistoryNamespace, parseJournalOptions, parsePatchOptions } from './write-options.ts';

/** What the user asked for, with the options that this kind of command needs. */
export type Command =
  | ({ is: 'edit cluster' } & EditClusterCommand)
  | ({ is: 'edit manifests' } & EditManifestsCommand)
  | ({ is: 'edit builds' } & EditBuildsCommand)
  /** `--apply-plan` or `--undo`. */
  | ({ is: 'replay' } & ApplyPlanOrUndoCommand)
  | ({ is: 'inspect' } & InspectCommand)
  | ({ is: 'history' } & HistoryCommand);

/** A command line that has been parsed and checked. */
export interface ParsedCommandLine {
  command: Command;
  runOptions: RunOptions;
  output: OutputOptions;
  warnings: Diagnostic[];
}

type ClusterOptions = ReturnType<typeof parseClusterOptions>;

/** Parses the command line and the input files that it names, and makes every check that needs no cluster. */
export async function parseCommandLine(flags: Flags, positionals: string[]): Promise<ParsedCommandLine> {
  refuseSecondPathAfterFilename(flags, positionals);
  refuseSecondFolderAfterKustomize(flags, positionals);
  const targets = parseResourceArguments(positionals);
  checkFlagCombinations(flags, targets);
  const output = await parseOutputOptions(flags, positionals);
  const command = await parseCommand(flags, positionals, targets);
  const ruleSet = 'ruleSet' in command ? command.ruleSet : undefined;
  const mode = chooseRunMode(flags, ruleSet?.hasEdits ?? command.is === 'replay');
  checkFlagsAllowedInMode(flags, mode);
  return { command, runOptions: await parseRunOptions(flags, mode), output, warnings: ruleSet?.warnings ?? [] };
}

/**
 * A shell expands `-f *.yaml` to several paths, and all but the first become positional arguments. Only the first
 * positional argument is checked, because the later ones are object names, which may end in `.yaml`.
 */
function refuseSecondPathAfterFilename(flags: Flags, [firstPositional = '']: string[]): void {
  if (!flags.filename || !/\.(ya?ml|json)$/i.test(firstPositional)) return;
  throw new UsageError(
    `-f takes one path, and ${firstPositional} follows it`,
    'Give each file its own -f, or name their folder.',
  );
}

/** A shell expands `-k overlays/*` in the same way. A second folder would be read as a type, and not be built. */
function refuseSecondFolderAfterKustomize({ kustomize = [] }: Flags, [second = '']: string[]): void {
  // A type such as `deploy` is also a common name for a folder, so a word with no slash is taken as a type.
  const isSibling = kustomize.some((folder) => folder !== second && path.dirname(folder) === path.dirname(second));
  if (!second.includes('/') || !isSibling || !hasKustomization(second)) return;
  throw new UsageError(
    `-k takes one folder, and ${second} follows it`,
    'Give each folder its own -k, or name the folder above them and add -R.',
  );
}

async function parseCommand(flags: Flags, positionals: string[], targets: ResourceArgument[]): Promise<Command> {
  const namespace = flags.namespace && checkNamespace(flags.namespace);
  if (flags.history) return { is: 'history', targets, namespace, ...parseHistorySource(flags) };
  const was = await parseWasConditions(flags.was ?? [], flags['allow-empty'] ?? false);
  if (flags.inspect) return { is: 'inspect', fileOrRunId: flags.inspect, was, ...parseHistorySource(flags) };

  const clusterOptions = parseClusterOptions(flags, positionals);
  const planOrRun = flags['apply-plan'] ?? flags.undo;
  if (!planOrRun) return parseEditCommand(flags, targets, namespace, clusterOptions);

  const clauses = ruleClausesFromFlags(flags);
  const rule = clauses.length > 0 ? await compileRule({ clauses }, undefined, true) : undefined;
  const narrowing = { targets, namespace, selection: rule?.selection };
  return { is: 'replay', fileOrRunId: planOrRun, isUndo: flags.undo !== undefined, narrowing, was, ...clusterOptions };
}

function parseHistorySource(flags: Flags) {
  const historyNamespace = parseHistoryNamespace(flags);
  if (historyNamespace) return { historyNamespace, ...parseClusterFlags(flags) };
  if (flags.contexts) {
    throw new UsageError(
      `--${flags.history ? 'history' : 'inspect'} cannot go with --contexts, unless it reads the history from clusters`,
      'Leave out --contexts, or add --history-namespace NS.',
    );
  }
  // No cluster is contacted, so the connection flags have no effect.
  return parseClusterFlags({});
}

function parseClusterFlags(flags: Flags) {
  return {
    connection: parseConnectionOptions(flags),
    contexts: parseContexts(flags),
    singleContextFlags: singleContextFlags(flags),
  };
}

function parseClusterOptions(flags: Flags, positionals: string[]) {
  return {
    chunkSize: parseCount('--chunk-size', flags['chunk-size']),
    ...parseClusterFlags(flags),
    patchOptions: parsePatchOptions(flags),
    journalOptions: parseJournalOptions(flags, positionals),
  };
}

/** A query is the same command as an edit. Its rules only have no edits. */
async function parseEditCommand(
  flags: Flags,
  targets: ResourceArgument[],
  namespace: string | undefined,
  clusterOptions: ClusterOptions,
): Promise<Command> {
  const ruleSet = await parseRuleSet(flags, targets);
  const exportsSheet = flags.output === 'sheet';
  if (exportsSheet) checkSheetCanBeExported(ruleSet);
  const {
    files: filesOfSheet,
    folders: foldersOfSheet,
    contexts: contextsOfSheet,
  } = originOfSheets(ruleSet.rules, flags);
  const paths = flags.filename ?? filesOfSheet;
  const recursive = flags.recursive ?? false;
  const manifests = paths && { paths, recursive };
  const folders = flags.kustomize ?? foldersOfSheet;
  const builds =
    folders || flags.build ? { folders: folders ?? [], recursive, commands: flags.build ?? [] } : undefined;
  const localFlag = (['local', 'in-place'] as const).find((name) => flags[name]);
  if (localFlag && !manifests && !builds) throw needsManifestsError(localFlag);

  const commandScope = {
    targets,
    allKinds: flags['all-kinds'] ?? false,
    namespace,
    allNamespaces: flags['all-namespaces'] ?? false,
    ignoreNotFound: flags['ignore-not-found'] ?? false,
    tables: ruleSet.rules.flatMap(({ table }) => table ?? []),
  };
  const inPlace = flags['in-place'] ?? false;
  if (builds && localFlag) return { is: 'edit builds', ruleSet, commandScope, builds, inPlace };
  if (manifests && localFlag) {
    checkPodTemplateRulesInFiles(ruleSet.rules);
    const nested = ruleSet.rules.some((rule) => rule.nested);
    return { is: 'edit manifests', ruleSet, commandScope, manifests, inPlace, nested };
  }
  return {
    is: 'edit cluster',
    ruleSet,
    commandScope,
    manifests,
    builds,
    ...clusterOptions,
    contextsOfSheet,
    exportsSheet,
  };
}

async function parseRuleSet(flags: Flags, targets: ResourceArgument[]): Promise<RuleSet> {
  const hasManifests = Boolean(flags.filename || flags.kustomize || flags.build);
  const fileRules = flags.rules ? await (await import('../rules/file/read.ts')).readRuleFiles(flags.rules) : [];
  return compileRuleSet({ clauses: ruleClausesFromFlags(flags) }, fileRules, {
    hasTypes: targets.length > 0 || Boolean(flags['all-kinds']) || hasManifests,
    hasNames: targets.some(({ name }) => name !== undefined) || hasManifests,
  });
}
