import { existsSync } from 'node:fs';
import type { Flags } from '../flags.ts';
import { hasKustomization } from '../manifests/kustomize/file-names.ts';
import type { CompiledRule, SheetInfo } from '../rules/compiled-rule.ts';
import type { RuleSet } from '../rules/rule-set.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import { localModeFlag } from './combinations.ts';

type NamedSheet = SheetInfo & { name: string };

/**
 * Where the rows of a run's sheets were exported from. A sheet is a table that `-o sheet` made. The run looks for its
 * objects in these contexts, files or builds, unless the command line names others.
 */
export interface SheetOrigin {
  contexts?: string[];
  files?: string[];
  /** The folders to build, as if `-k` named them. */
  folders?: string[];
}

/** Throws if a sheet from files would be applied to a cluster, or a sheet from a cluster to files. */
export function originOfSheets(rules: CompiledRule[], flags: Flags): SheetOrigin {
  const sheets = rules.flatMap(({ table }) => (table?.sheet ? { ...table.sheet, name: table.file } : []));
  for (const sheet of sheets) checkSheetAgreesWithCommand(sheet, flags);

  // The origin is used only if every rule is a sheet. Otherwise the other rules would also run in the contexts and
  // files of the sheets, which the user did not ask for.
  const everyRuleIsSheet = sheets.length === rules.length;
  const rowContexts = sheets.flatMap((sheet) => sheet.contexts ?? [undefined]);
  const contextNames = [...new Set(rowContexts.flatMap((context) => context ?? []))];
  const everyRowHasContext = everyRuleIsSheet && !rowContexts.includes(undefined);
  if (contextNames.length > 0 && !everyRowHasContext && !flags.contexts && !flags.context) {
    throw new UsageError(
      'some rows of the sheet name a context, but other rows or rules name none',
      'Choose the clusters with --context or --contexts.',
    );
  }
  const usesFilesOfSheets = everyRuleIsSheet && !flags.filename && sheets.every(({ files }) => files);
  const usesBuildsOfSheets =
    everyRuleIsSheet && !flags.kustomize && !flags.build && sheets.every(({ builds }) => builds);
  return {
    folders: usesBuildsOfSheets ? sheets.flatMap(existingFoldersOfSheet) : undefined,
    contexts: everyRowHasContext ? contextNames : undefined,
    files: usesFilesOfSheets ? sheets.flatMap(existingManifestFilesOfSheet) : undefined,
  };
}

/** A row of a sheet has one `in map` cell for all of its keys, so all keys must come from the same annotation map. */
export function checkSheetCanBeExported({ rules, field }: RuleSet): void {
  if (rules.some(({ nested }) => nested) && !rules.every(({ nested }) => nested)) {
    throw new UsageError('-o sheet cannot mix nested rules with other rules', 'Add --nested, or export two sheets.');
  }
  if (rules.every(({ selection }) => selection.field === field)) return;
  throw new UsageError(
    '-o sheet cannot mix the annotations of objects and of pod templates',
    'Give --pod-template on the command line, and run only the rules for pod templates.',
  );
}

function checkSheetAgreesWithCommand({ name, files, builds, contexts, mapKind }: NamedSheet, flags: Flags): void {
  const localFlag = localModeFlag(flags);
  if (builds && (!localFlag || flags.filename)) {
    throw new UsageError(
      `${name} was exported from builds, and this command is for ${localFlag ? 'files' : 'a cluster'}`,
      localFlag ? 'Leave out -f.' : 'Add --in-place to edit their sources, or --local to print them as edited.',
    );
  }
  if (files && (flags.kustomize || flags.build)) {
    throw new UsageError(
      `${name} was exported from files, and this command is for builds`,
      'To edit those files, leave out -k and --build. To edit builds, start from a new sheet: -k DIR --local -o sheet.',
    );
  }
  if ((files || (mapKind === 'nested' && !contexts)) && !localFlag) {
    throw new UsageError(
      `${name} was exported from files, and this command is for a cluster`,
      'Add --in-place to edit those files, or --local to print them as edited.',
    );
  }
  if (contexts && localFlag) {
    throw new UsageError(
      `${name} was exported from a cluster, and --${localFlag} is for files`,
      `Leave out --${localFlag} and -f. To edit files, export them with -f PATH --local -o sheet.`,
    );
  }
}

/** A file that no longer exists is an error only if one of its rows was edited, or if no file of the sheet exists. */
function existingManifestFilesOfSheet({ name, files = [], editedRows }: NamedSheet): string[] {
  if (files.includes('-')) {
    throw new UsageError(`${name} was exported from standard input`, 'Pipe the same manifests to -f - --local.');
  }
  const existingFiles = new Set(files.filter((file) => existsSync(file)));
  const missingFile =
    existingFiles.size === 0 ? files[0] : editedRows.find(({ file = '' }) => !existingFiles.has(file))?.file;
  if (missingFile === undefined) return [...existingFiles];
  throw new UsageError(
    `${name} has rows for the file ${missingFile}, which does not exist`,
    'Run the command in the folder where the sheet was exported, or correct its "in file" cells.',
  );
}

/** A sheet may come from anyone, so a command in it is never run. Only a folder with a kustomization is built. */
function existingFoldersOfSheet({ name, builds = [], editedRows }: NamedSheet): string[] {
  const folders = builds.filter(hasKustomization);
  const missingBuild =
    folders.length === 0 ? builds[0] : editedRows.find(({ build = '' }) => !folders.includes(build))?.build;
  if (missingBuild === undefined) return folders;
  throw new UsageError(
    `${name} has rows for the build ${quoted(missingBuild)}, which is not a folder with a kustomization`,
    'If it is a command, give it with --build. A command in a sheet is never run.',
    'If it is a folder, run this where the sheet was exported, or correct its "in build" cells.',
  );
}
