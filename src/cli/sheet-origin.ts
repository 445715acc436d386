import { existsSync } from 'node:fs';
import type { Flags } from '../flags.ts';
import type { CompiledRule, Sheet } from '../rules/compiled.ts';
import type { RuleSet } from '../rules/rule-set.ts';
import { UsageError } from '../util/errors.ts';

type NamedSheet = Sheet & { name: string };

/** Where the sheets of a run came from, and so where it looks unless the command line says. */
export interface SheetOrigin {
  contexts?: string[];
  files?: string[];
  nested: boolean;
}

/** Refuses a command line that would take a sheet to another kind of place than it came from. */
export function originOfSheets(rules: CompiledRule[], flags: Flags): SheetOrigin {
  const sheets = rules.flatMap(({ table }) => (table?.sheet ? { ...table.sheet, name: table.file } : []));
  const nested = flags.nested ?? sheets.some(({ mapKind }) => mapKind === 'nested');
  for (const sheet of sheets) checkDestination(sheet, flags, nested);
  // Any other rule would be widened to the places of the sheets.
  const onlySheets = sheets.length === rules.length;
  const contexts = sheets.flatMap((sheet) => sheet.contexts ?? [undefined]);
  const named = [...new Set(contexts.flatMap((context) => context ?? []))];
  const allNamed = onlySheets && !contexts.includes(undefined);
  if (named.length > 0 && !allNamed && !flags.contexts && !flags.context) {
    throw new UsageError(
      'some rows of the sheet name a context, but other rows or rules name none',
      'Say where to look, with --context or --contexts.',
    );
  }
  const hasFiles = onlySheets && !flags.filename && sheets.every(({ files }) => files);
  return { contexts: allNamed ? named : undefined, files: hasFiles ? sheets.flatMap(filesToRead) : undefined, nested };
}

/** A sheet has one `in map` value for all of its keys, so they must all come from the same map. */
export function checkExportable({ rules, field }: RuleSet): void {
  if (rules.every(({ selection }) => selection.field === field)) return;
  throw new UsageError(
    '-o sheet cannot mix the annotations of objects and of pod templates',
    'Give --pod-template on the command line, and run only the rules for pod templates.',
  );
}

function checkDestination({ name, files, contexts, mapKind }: NamedSheet, flags: Flags, nested: boolean): void {
  const local = (['in-place', 'local'] as const).find((flag) => flags[flag]);
  if ((files || mapKind === 'nested') && !local) {
    throw new UsageError(
      `${name} was exported from files, and this command is for a cluster`,
      'Add --in-place to edit those files, or --local to print them as edited.',
    );
  }
  if (contexts && local) {
    throw new UsageError(
      `${name} was exported from a cluster, and --${local} is for files`,
      `Leave out --${local} and -f. To edit files, export them with -f PATH --local -o sheet.`,
    );
  }
  if (mapKind && nested !== (mapKind === 'nested')) {
    throw new UsageError(
      `${name} was exported ${nested ? 'without' : 'with'} --nested, unlike the rest of this command`,
      'Apply it in a run of its own, without --nested: each row goes back to where it came from.',
    );
  }
}

/** A file that is gone matters only if one of its rows was edited. */
function filesToRead({ name, files = [], editedRows }: NamedSheet): string[] {
  if (files.includes('-')) {
    throw new UsageError(`${name} was exported from standard input`, 'Pipe the same manifests to -f - --local.');
  }
  const present = new Set(files.filter((file) => existsSync(file)));
  const lost = present.size === 0 ? files[0] : editedRows.find(({ file = '' }) => !present.has(file))?.file;
  if (lost === undefined) return [...present];
  throw new UsageError(
    `${name} has rows for the file ${lost}, which does not exist`,
    'Run the command in the folder where the sheet was exported, or correct its "in file" cells.',
  );
}
