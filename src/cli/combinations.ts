import { type FlagName, type Flags, givenFlags } from '../flags.ts';
import type { ResourceArgument } from '../model/resource.ts';
import { UsageError } from '../util/errors.ts';
import { flagsOfOneContext } from './connection-options.ts';

/** Refuses flags that contradict each other, or of which one would be ignored. */
export function checkCombinations(flags: Flags, targets: ResourceArgument[]): void {
  const replay = (['apply-plan', 'undo'] as const).find((name) => flags[name]);
  const local = (['in-place', 'local'] as const).find((name) => flags[name]);
  const refuse = (name: FlagName | undefined, others: FlagName[], fix: string) => {
    const other = name && flags[name] && others.find((candidate) => flags[candidate]);
    if (other) throw new UsageError(`--${name} cannot go with --${other}`, fix);
  };

  const viewer = (['history', 'inspect'] as const).find((name) => flags[name]);
  if (viewer) checkViewer(flags, viewer, targets);
  else if (replay) checkReplay(flags, replay);
  else checkScope(flags, targets);

  const ofOne = flags.contexts && flagsOfOneContext(flags)[0];
  if (ofOne) throw new UsageError(`--contexts cannot go with --${ofOne}`, 'Each context has its own cluster and user.');

  refuse('undo', ['apply-plan'], 'Keep one of them.');
  refuse('journal', ['no-journal'], 'Keep one of them.');
  refuse('count-by', ['output', 'show'], 'It prints its own table.');
  refuse('all-kinds', ['filename'], 'Manifests of every kind are read unless a TYPE is given.');
  refuse('interactive', ['save-plan'], 'Saving a plan changes nothing, so there is nothing to ask.');
  refuse('interactive', ['check'], 'A check changes nothing, so there is nothing to ask.');
  refuse(local, ['contexts'], 'Manifests belong to no cluster.');
  refuse(local, ['save-plan', 'journal', 'message'], 'Manifests have no plan or journal: use version control.');
  refuse(local, ['field-selector'], 'That needs a cluster. Use --where.');
  refuse(local, ['qps', 'limit', 'batch', 'timeout', 'keep-managers'], 'No patches are sent.');
  refuse('check', ['limit'], 'A check covers every object. To preview a limited run, use --dry-run.');
  if (flags.timeout && !flags.batch) {
    throw new UsageError('--timeout needs --batch', 'Add --batch N. To limit each request, use --request-timeout.');
  }

  if (flags['wait-for'] && !flags.batch) throw new UsageError('--wait-for needs --batch', 'Add --batch N.');
  if (flags.was && !flags.undo && !flags.inspect) {
    throw new UsageError(
      '--was needs --undo or --inspect',
      'To select by the values that objects have now, use --match.',
    );
  }

  if (flags.show && flags.output && !['wide', 'jsonl', 'csv', 'sheet'].includes(flags.output)) {
    throw new UsageError(
      `--show cannot go with -o ${flags.output}`,
      'Use -o wide, jsonl, csv or sheet, or leave -o out.',
    );
  }
  if (flags.output === 'sheet' && flags['no-headers']) {
    throw new UsageError('-o sheet cannot go with --no-headers', '--table needs the header to read the sheet back.');
  }

  const dryRun = flags['dry-run'];
  if (flags.check && dryRun === 'none') throw new UsageError('--check is always a dry run', 'Keep one of them.');
  if (flags['save-plan'] && dryRun === 'none') {
    throw new UsageError('--save-plan is always a dry run', 'Apply it afterwards with --apply-plan.');
  }
  if (flags.interactive && dryRun && dryRun !== 'none') {
    throw new UsageError('--interactive cannot go with --dry-run', 'It shows the same preview before it asks.');
  }
  if (local) checkLocal(flags, local);
}

/** Refuses what is only for an edit, or only for a query. */
export function checkPurpose(flags: Flags, writes: boolean): void {
  const ofEdits: FlagName[] = [
    'save-plan',
    'interactive',
    'in-place',
    'journal',
    'message',
    'limit',
    'batch',
    'keep-managers',
  ];
  const needsEdit = ofEdits.find((name) => flags[name]);
  if (needsEdit && !writes) throw new UsageError(`--${needsEdit} needs an edit`, 'Add one, such as --set KEY=V.');
  if (!writes) return;
  if (flags.output === 'sheet') {
    throw new UsageError(
      '-o sheet is for a query, and cannot go with an edit',
      'For a report of the changes, use -o csv.',
    );
  }
  if (flags['count-by'])
    throw new UsageError('--count-by is a query, and cannot go with an edit', 'Run it on its own.');
  if (flags.namespace && flags['all-namespaces']) {
    throw new UsageError('an edit cannot have both -n and -A', 'Keep -n for one namespace, or -A for all.');
  }
}

function checkReplay(flags: Flags, replay: FlagName): void {
  const narrows: FlagName[] = ['match', 'where', 'selector', 'namespace', 'allow-empty'];
  if (flags.match) narrows.push('pod-template');
  const given = (['Selection', 'Edits', 'Manifests'] as const).flatMap((group) => givenFlags(flags, group));
  const extra = given.find((name) => !narrows.includes(name));
  if (!extra) return;
  throw new UsageError(
    `--${replay} cannot go with --${extra}`,
    'Leave it out: the file already says how objects change. A type, name, -n, -l, --match, --where or --contexts narrows it.',
  );
}

/** Connection flags are let through, as an alias may add them to every command. */
function checkViewer(flags: Flags, viewer: 'history' | 'inspect', targets: ResourceArgument[]): void {
  const harmless = [viewer, 'output', 'no-headers', 'v', ...givenFlags(flags, 'Connection')];
  if (viewer === 'inspect' && flags.was) harmless.push('was', 'allow-empty');
  const extra = flags.contexts ? 'contexts' : Object.keys(flags).find((name) => !harmless.includes(name));
  if (extra || targets.length > 0) {
    const hint = viewer === 'history' && !extra ? 'For one run, use --inspect ID.' : 'Leave that out.';
    throw new UsageError(`--${viewer} cannot go with ${extra ? `--${extra}` : 'a type or name'}`, hint);
  }
  const formats = viewer === 'history' ? ['jsonl'] : ['jsonl', 'csv', 'name'];
  if (flags.output && !formats.includes(flags.output)) {
    throw new UsageError(`--${viewer} cannot print -o ${flags.output}`, `Use one of: ${formats.join(', ')}.`);
  }
}

function checkScope(flags: Flags, targets: ResourceArgument[]): void {
  const needsFiles = (['recursive', 'local', 'in-place'] as const).find((name) => flags[name]);
  // A sheet may name the files itself, which is checked once it has been read.
  const mayHaveSheet = needsFiles !== 'recursive' && (flags.table || flags.rules);
  if (needsFiles && !flags.filename && !mayHaveSheet)
    throw new UsageError(`--${needsFiles} needs manifests`, 'Add -f PATH.');
  if (flags.nested && !flags.local && !flags['in-place']) {
    throw new UsageError(
      '--nested is for files',
      'Add -f PATH with --local or --in-place. On a cluster, use --pod-template.',
    );
  }
  if (targets.length > 0 && flags['all-kinds']) {
    throw new UsageError('--all-kinds cannot go with a type or name', 'Keep one of them.');
  }

  const named = targets.some(({ name }) => name !== undefined);
  if (named && flags.all) throw new UsageError('--all cannot go with a name', 'Keep one of them.');
  const edit = flags.rules && givenFlags(flags, 'Edits').find((name) => name !== 'rules');
  if (edit) {
    throw new UsageError(`--${edit} cannot go with --rules`, `Put "${edit}" into the rules that it is meant for.`);
  }
  if (flags.rules?.includes('-') && flags.filename?.includes('-')) {
    throw new UsageError('--rules and -f cannot both read standard input', 'Give one of them a file.');
  }
}

function checkLocal(flags: Flags, local: FlagName): void {
  if (flags['dry-run'] === 'server') throw new UsageError(`--${local} uses no server`, 'Use --dry-run.');
  if (flags.output === 'wide') {
    throw new UsageError(`-o wide needs a server's columns, and --${local} uses none`, 'Leave out -o.');
  }
  if (flags['in-place'] && flags.filename?.includes('-')) {
    throw new UsageError('--in-place cannot rewrite standard input', 'Use --local to print the edited manifests.');
  }
  if (flags.interactive && !flags['in-place']) {
    throw new UsageError('--local writes no file, so there is nothing to ask', 'Use --in-place.');
  }
}
