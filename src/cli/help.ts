import yargs from 'yargs';
import { type Flag, flagGroups, placeholder } from '../flags.ts';

const HELP_WIDTH = 100;

const introduction = `Find Kubernetes objects by their annotations, and edit them in bulk.

Examples:
  # List the Services that team-one owns, in every namespace
  kubectl annotate-where svc -A --match owner=team-one

  # Preview handing them over; then do it
  kubectl annotate-where svc --match owner=team-one --set owner=new-team --dry-run
  kubectl annotate-where svc --match owner=team-one --set owner=new-team

  # Take it back
  kubectl annotate-where --undo last

  # Who owns what?
  kubectl annotate-where --all-kinds -A --count-by owner

  # Select on any field
  kubectl annotate-where deploy --where '@.spec.replicas > 3' --set tier=large

  # Move a key prefix, after a look and a question
  kubectl annotate-where ing -A --match 'old.io/*' --rename 'old.io/*=new.io/*' -i

  # Make the same edit in a repository
  kubectl annotate-where -f deploy/ -R --in-place --match owner=team-one --set owner=new-team

Usage:
  kubectl annotate-where TYPE[,TYPE...] [NAME...] [selection] [edits] [flags]`;

const epilogue = `Exit codes: 0 done; 1 something failed; 2 bad command line or input file; 3 outside --min-matches or --max-matches, or --check found something; 130, 143 interrupted.`;

export async function helpText(columns = HELP_WIDTH): Promise<string> {
  const width = Math.max(60, Math.min(columns, HELP_WIDTH));
  const help = yargs([]).locale('en').help(false).version(false).wrap(width).usage('').epilogue(epilogue);
  for (const [group, flags] of Object.entries(flagGroups)) {
    for (const [name, flag] of Object.entries<Flag>(flags)) {
      help.option(name + placeholder(flag), { alias: flag.short, group: `${group}:`, describe: flag.description });
    }
  }
  // yargs would fold the examples, which then could not be pasted.
  return `${introduction}\n\n${(await help.getHelp()).trim()}\n`;
}
