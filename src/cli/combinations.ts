import { type FlagName, type Flags, givenFlagsInGroup } from '../flags.ts';
import type { ResourceArgument } from '../model/resource.ts';
import type { RunMode } from '../report/output-options.ts';
import { UsageError } from '../util/errors.ts';
import { singleContextFlags } from './connection-options.ts';

const KEEP_ONE = 'Keep one of them.';

const FLAGS_THAT_NEED_AN_EDIT: FlagName[] = [
  'save-plan',
  'interactive',
  'in-place',
  'journal',
  'message',
  'limit',
  'batch',
  'keep-managers',
];

/** Refuses flags that contradict each other, and any flag that would be ignored because of another. */
export function checkFlagCombinations(flags: Flags, targets: ResourceArgument[]): void {
  const historyFlag = (['history', 'inspect'] as const).find((name) => flags[name]);
  const storedEditsFlag = (['apply-plan', 'undo'] as const).find((name) => flags[name]);
  const localFlag = localModeFlag(flags);

  if (historyFlag) checkHistoryOrInspect(flags, historyFlag, targets);
  else if (storedEditsFlag) checkApplyPlanOrUndo(flags, storedEditsFlag);
  else checkEditOrQuery(flags, targets);

  checkConflictingPairs(flags, localFlag);
  checkDependentFlags(flags);
  checkOutputFlags(flags);
  checkDryRunFlags(flags);
  if (localFlag) checkLocalMode(flags, localFlag);
}

/**
 * Refuses flags that are only for an edit, only for a query or only for a dry run. This check comes after the rules
 * files are read, because the edits may be in those files.
 */
export function checkFlagsAllowedInMode(flags: Flags, mode: RunMode): void {
  if (mode === 'query') {
    const editFlag = FLAGS_THAT_NEED_AN_EDIT.find((name) => flags[name]);
    if (editFlag) throw new UsageError(`--${editFlag} needs an edit`, 'Add an edit, such as --set KEY=V.');
    return;
  }
  if (flags.output === 'sheet') {
    throw new UsageError(
      '-o sheet is for a query, and cannot go with an edit',
      'For a report of the changes, use -o csv.',
    );
  }
  if (mode === 'write' && (flags.output === 'sarif' || flags.output === 'github')) {
    throw new UsageError(
      `-o ${flags.output} is for --check, a dry run or a query, but this command would make the changes`,
      'To report the changes without making them, add --check or --dry-run. To make them, use another format, such as -o jsonl.',
    );
  }
  if (flags['count-by']) {
    throw new UsageError('--count-by is a query, and cannot go with an edit', 'Run the count as a separate command.');
  }
  if (flags.namespace && flags['all-namespaces']) {
    throw new UsageError('an edit cannot have both -n and -A', 'Keep -n for one namespace, or -A for all.');
  }
}

/** The flag that makes the command work on manifest files and use no cluster, if one was given. */
export function localModeFlag(flags: Flags): 'in-place' | 'local' | undefined {
  return (['in-place', 'local'] as const).find((name) => flags[name]);
}

export function needsManifestsError(flag: 'recursive' | 'local' | 'in-place'): UsageError {
  const hint = flag === 'recursive' ? 'Add -f PATH or -k DIR.' : 'Add -f PATH, -k DIR or --build COMMAND.';
  return new UsageError(`--${flag} needs manifests`, hint);
}

function checkConflictingPairs(flags: Flags, localFlag: FlagName | undefined): void {
  const refuse = (name: FlagName | undefined, conflictingFlags: FlagName[], hint: string) => {
    const conflictingFlag = name && flags[name] && conflictingFlags.find((other) => flags[other]);
    if (conflictingFlag) throw new UsageError(`--${name} cannot go with --${conflictingFlag}`, hint);
  };

  const singleContextFlag = flags.contexts && singleContextFlags(flags)[0];
  if (singleContextFlag) {
    throw new UsageError(
      `--contexts cannot go with --${singleContextFlag}`,
      `Leave out --${singleContextFlag}. Each context has its own cluster and user in the kubeconfig.`,
    );
  }
  refuse(
    'namespace-selector',
    ['namespace'],
    'Keep -n to look in one namespace, or --namespace-selector to look in all namespaces with those labels.',
  );
  refuse('undo', ['apply-plan'], KEEP_ONE);
  refuse('journal', ['no-journal'], KEEP_ONE);
  refuse('count-by', ['output', 'show'], `--count-by prints its own table of counts. ${KEEP_ONE}`);
  refuse(
    'filename',
    ['kustomize', 'build'],
    `-f reads the files as they are written, but -k and --build read what is built from them. ${KEEP_ONE}`,
  );
  refuse(
    'all-kinds',
    ['filename', 'kustomize', 'build'],
    'Leave out --all-kinds. Manifests of every kind are read unless a TYPE is given.',
  );
  refuse('interactive', ['save-plan'], `Saving a plan changes nothing, so there is nothing to ask. ${KEEP_ONE}`);
  refuse('interactive', ['check'], `A check changes nothing, so there is nothing to ask. ${KEEP_ONE}`);
  refuse(localFlag, ['contexts'], `Leave out --contexts. --${localFlag} works on files, and uses no cluster.`);
  refuse(
    localFlag,
    ['save-plan', 'journal', 'message', 'history-namespace'],
    'Edits to manifests have no plan or journal. To review or undo them, use version control.',
  );
  refuse(localFlag, ['field-selector'], 'Only an API server can evaluate a field selector. Use --where.');
  refuse(
    localFlag,
    ['qps', 'limit', 'batch', 'timeout', 'keep-managers'],
    'No patches are sent to a cluster when files are edited, so leave out the second flag.',
  );
  refuse('check', ['limit'], 'A check covers every object. To preview a limited run, use --dry-run.');
}

function checkDependentFlags(flags: Flags): void {
  if (flags.timeout && !flags.batch) {
    throw new UsageError(
      '--timeout needs --batch',
      'Add --batch N. To limit the time of each request, use --request-timeout.',
    );
  }
  if (flags['wait-for'] && !flags.batch) throw new UsageError('--wait-for needs --batch', 'Add --batch N.');
  if (flags.was && !flags.undo && !flags.inspect) {
    throw new UsageError(
      '--was needs --undo or --inspect',
      'To select by the values that objects have now, use --match.',
    );
  }
}

function checkOutputFlags(flags: Flags): void {
  if (flags.show && flags.output && !['wide', 'jsonl', 'csv', 'sheet'].includes(flags.output)) {
    throw new UsageError(
      `--show cannot go with -o ${flags.output}`,
      'Use -o wide, jsonl, csv or sheet, or leave -o out.',
    );
  }
  if (flags.output === 'sheet' && flags['no-headers']) {
    throw new UsageError(
      '-o sheet cannot go with --no-headers',
      'Leave out --no-headers. --table needs the header to read the sheet back.',
    );
  }
}

function checkDryRunFlags(flags: Flags): void {
  const dryRun = flags['dry-run'];
  if (flags.check && dryRun === 'none') {
    throw new UsageError('--check is always a dry run, so it cannot go with --dry-run=none', KEEP_ONE);
  }
  if (flags['save-plan'] && dryRun === 'none') {
    throw new UsageError(
      '--save-plan is always a dry run, so it cannot go with --dry-run=none',
      'Save the plan first, and then apply it with --apply-plan.',
    );
  }
  if (flags.interactive && dryRun && dryRun !== 'none') {
    throw new UsageError(
      '--interactive cannot go with --dry-run',
      `--interactive shows the same preview before it asks. ${KEEP_ONE}`,
    );
  }
}

function checkApplyPlanOrUndo(flags: Flags, commandFlag: 'apply-plan' | 'undo'): void {
  const allowedFlags: FlagName[] = ['match', 'where', 'selector', 'namespace', 'namespace-selector', 'allow-empty'];
  if (flags.match) allowedFlags.push('pod-template');
  const refusedFlag = (['Selection', 'Edits', 'Manifests'] as const)
    .flatMap((group) => givenFlagsInGroup(flags, group))
    .find((name) => !allowedFlags.includes(name));
  if (!refusedFlag) return;
  throw new UsageError(
    `--${commandFlag} cannot go with --${refusedFlag}`,
    `Leave out --${refusedFlag}: the plan or journal already says which objects change, and how.`,
    'To take only some of those objects, use a type, a name, -n, --namespace-selector, -l, --match, --where or --contexts.',
  );
}

function checkHistoryOrInspect(flags: Flags, commandFlag: 'history' | 'inspect', targets: ResourceArgument[]): void {
  // Connection flags are allowed even if no cluster is read, because a shell alias may add them to every command.
  const connectionFlags = givenFlagsInGroup(flags, 'Connection');
  const allowedFlags = [
    commandFlag,
    'output',
    'no-headers',
    'v',
    'warnings-as-errors',
    'history-namespace',
    ...connectionFlags,
  ];
  if (commandFlag === 'history') allowedFlags.push('namespace');
  if (commandFlag === 'inspect' && flags.was) allowedFlags.push('was', 'allow-empty');
  const refusedFlag = Object.keys(flags).find((name) => !allowedFlags.includes(name));
  if (refusedFlag) {
    throw new UsageError(`--${commandFlag} cannot go with --${refusedFlag}`, `Leave out --${refusedFlag}.`);
  }
  if (commandFlag === 'inspect' && targets.length > 0) {
    throw new UsageError('--inspect cannot go with a type or name', 'Leave out the type and the name.');
  }
  const runId = targets.find(({ type }) => /^[\da-f]{8}(-|$)/i.test(type));
  if (runId)
    throw new UsageError(`--history takes a type, and ${runId.type} is an id`, 'To see one run, use --inspect ID.');
  const formats = commandFlag === 'history' ? ['jsonl'] : ['jsonl', 'csv', 'name'];
  if (flags.output && !formats.includes(flags.output)) {
    throw new UsageError(`--${commandFlag} cannot print -o ${flags.output}`, `Use one of: ${formats.join(', ')}.`);
  }
}

function checkEditOrQuery(flags: Flags, targets: ResourceArgument[]): void {
  if (flags.recursive && !flags.filename && !flags.kustomize) throw needsManifestsError('recursive');
  const localFlag = (['local', 'in-place'] as const).find((name) => flags[name]);
  // A table made by `-o sheet` can name its files or builds itself. That case is checked after the table has been read.
  const mayHaveManifests = flags.filename || flags.kustomize || flags.build || flags.table || flags.rules;
  if (localFlag && !mayHaveManifests) throw needsManifestsError(localFlag);
  if (targets.length > 0 && flags['all-kinds']) {
    throw new UsageError('--all-kinds cannot go with a type or name', KEEP_ONE);
  }

  const hasNames = targets.some(({ name }) => name !== undefined);
  if (hasNames && flags.all) throw new UsageError('--all cannot go with a name', KEEP_ONE);
  const editFlag =
    flags.rules && givenFlagsInGroup(flags, 'Edits').find((name) => name !== 'rules' && name !== 'nested');
  if (editFlag) {
    throw new UsageError(
      `--${editFlag} cannot go with --rules`,
      `Put "${editFlag}" into the rules that it is meant for.`,
    );
  }
  if (flags.rules?.includes('-') && flags.filename?.includes('-')) {
    throw new UsageError('--rules and -f cannot both read standard input', 'Give one of them a file.');
  }
}

function checkLocalMode(flags: Flags, localFlag: 'in-place' | 'local'): void {
  if (flags['dry-run'] === 'server') {
    throw new UsageError(`--${localFlag} uses no server, so it cannot go with --dry-run=server`, 'Use --dry-run.');
  }
  if (flags.output === 'wide') {
    throw new UsageError(`-o wide needs a server's columns, but --${localFlag} uses no server`, 'Leave out -o.');
  }
  if (flags['in-place'] && flags.filename?.includes('-')) {
    throw new UsageError('--in-place cannot rewrite standard input', 'Use --local to print the edited manifests.');
  }
  if (flags.interactive && !flags['in-place']) {
    throw new UsageError(
      '--local writes no file, so --interactive has nothing to ask',
      'To change the files, use --in-place.',
    );
  }
}
