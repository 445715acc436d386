import yargs from 'yargs';
import { type Flag, flagGroups, flagsByName, flagValuePlaceholder, mainFlags } from '../flags.ts';

const HELP_WIDTH = 100;

const introduction = `Find Kubernetes objects by their annotations, and edit them in bulk.

Examples:
  # Give team-one's Services a new owner. Add --dry-run to only show the changes
  kubectl annotate-where svc --match owner=team-one --set owner=new-team

  # With no edit, list the matches or count them
  kubectl annotate-where svc -A --match owner=team-one
  kubectl annotate-where --all-kinds -A --count-by owner

  # Make the same edit in a kustomize repository. For plain manifests, use -f
  kubectl annotate-where -k . -R --in-place --match owner=a --set owner=b

  # Export a spreadsheet, edit it, review and apply the changes, then undo them
  kubectl annotate-where svc,deploy -A --show owner -o sheet >owners.csv
  kubectl annotate-where --table owners.csv -i
  kubectl annotate-where --undo last

Usage:
  kubectl annotate-where TYPE[,TYPE...] [NAME...] [selection] [edits] [flags]`;

const exitCodesText = `Exit codes: 0 done; 1 something failed; 2 bad command line or input file; 3 outside --min-matches or --max-matches, or --check found something; 130, 143 interrupted.`;

/** The other connection flags are the same as in kubectl, so the help lists them without a description. */
const describedConnectionFlags = ['context', 'contexts'];

type Section = readonly [title: string, flagNames: string[]];

const mainSection: Section = ['The flags to know first', mainFlags];

/** What `-h` prints. */
export function shortHelpText(columns = HELP_WIDTH): Promise<string> {
  const epilogue = 'For every flag and the exit codes, use --help.';
  return formatHelp([mainSection], (flag) => flag.summary ?? flag.description, epilogue, columns);
}

/** What `--help` prints. */
export function helpText(columns = HELP_WIDTH): Promise<string> {
  const undescribedFlags = Object.keys(flagGroups.Connection).filter(
    (name) => !describedConnectionFlags.includes(name),
  );
  const epilogue = `As in kubectl: ${undescribedFlags.map(shortAndLongName).join(', ')}.\n\n${exitCodesText}`;
  const listedElsewhere = new Set([...mainFlags, ...undescribedFlags]);
  const sections = Object.entries(flagGroups).map(
    ([title, flags]): Section => [title, Object.keys(flags).filter((name) => !listedElsewhere.has(name))],
  );
  return formatHelp([mainSection, ...sections], (flag) => flag.description, epilogue, columns);
}

async function formatHelp(
  sections: Section[],
  describe: (flag: Flag) => string,
  epilogue: string,
  columns: number,
): Promise<string> {
  const width = Math.max(60, Math.min(columns, HELP_WIDTH));
  const help = yargs([]).locale('en').help(false).version(false).wrap(width).usage('').epilogue(epilogue);
  for (const [title, names] of sections) {
    for (const name of names) {
      const flag = flagsByName.get(name) as Flag;
      help.option(name + flagValuePlaceholder(flag), {
        alias: flag.short,
        group: `${title}:`,
        describe: describe(flag),
      });
    }
  }
  // The introduction does not go through yargs, which would wrap the examples so that they could not be pasted.
  return `${introduction}\n\n${(await help.getHelp()).trim()}\n`;
}

function shortAndLongName(name: string): string {
  const short = flagsByName.get(name)?.short;
  return `${short ? `-${short}/` : ''}--${name}`;
}
