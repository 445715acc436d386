import yargs from 'yargs';
import { type Flag, flagGroups, flagsByName, mainFlags, placeholder } from '../flags.ts';

const HELP_WIDTH = 100;

const introduction = `Find Kubernetes objects by their annotations, and edit them in bulk.

Examples:
  # Hand team-one's Services over; with --dry-run, only show the changes
  kubectl annotate-where svc --match owner=team-one --set owner=new-team

  # With no edit, list the matches or count them
  kubectl annotate-where svc -A --match owner=team-one
  kubectl annotate-where --all-kinds -A --count-by owner

  # Make the same edit in a repository
  kubectl annotate-where -f deploy/ --in-place --match owner=a --set owner=b

  # Migrate by sheet: export it, edit it, apply it after a look, take it back
  kubectl annotate-where svc,deploy -A --show owner -o sheet >owners.csv
  kubectl annotate-where --table owners.csv -i
  kubectl annotate-where --undo last

Usage:
  kubectl annotate-where TYPE[,TYPE...] [NAME...] [selection] [edits] [flags]`;

const exitCodes = `Exit codes: 0 done; 1 something failed; 2 bad command line or input file; 3 outside --min-matches or --max-matches, or --check found something; 130, 143 interrupted.`;

/** The other connection flags are kubectl's own, and are only named. */
const describedConnectionFlags = ['context', 'contexts'];

export async function helpText(columns = HELP_WIDTH): Promise<string> {
  const width = Math.max(60, Math.min(columns, HELP_WIDTH));
  const folded = Object.keys(flagGroups.Connection).filter((name) => !describedConnectionFlags.includes(name));
  const epilogue = `As in kubectl: ${folded.map(spellingOf).join(', ')}.\n\n${exitCodes}`;
  const help = yargs([]).locale('en').help(false).version(false).wrap(width).usage('').epilogue(epilogue);

  const placed = new Set([...mainFlags, ...folded]);
  const sections = Object.entries(flagGroups).map(
    ([title, flags]) => [title, Object.keys(flags).filter((name) => !placed.has(name))] as const,
  );
  for (const [title, names] of [['The flags to know first', mainFlags] as const, ...sections]) {
    for (const name of names) {
      const flag = flagsByName.get(name) as Flag;
      help.option(name + placeholder(flag), { alias: flag.short, group: `${title}:`, describe: flag.description });
    }
  }
  // yargs would fold the examples, which then could not be pasted.
  return `${introduction}\n\n${(await help.getHelp()).trim()}\n`;
}

function spellingOf(name: string): string {
  const short = flagsByName.get(name)?.short;
  return `${short ? `-${short}/` : ''}--${name}`;
}
