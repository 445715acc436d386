import yargs from 'yargs';
import { type Flag, type Flags, flagGroups, flagsByName } from './flags.ts';
import { spellOut } from './spelling.ts';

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

const epilogue = `Exit codes: 0 done; 1 something failed; 2 bad command line or input file; 3 outside --min-matches or --max-matches; 130, 143 interrupted.`;

export function parseArgv(argv: string[]): { flags: Flags; positionals: string[] } {
  const { flagWords, positionals } = spellOut(argv);
  // Every value stays text: `nargs` keeps its quotes, and the rest keeps `1.10` and `a.b` as they are.
  const parsed = parser(flagWords)
    .options(Object.fromEntries([...flagsByName.keys()].map((name) => [name, { type: 'string', nargs: 1 } as const])))
    .parseSync();

  const given = [...flagsByName].flatMap(([name, flag]): [string, unknown][] => {
    const values = [parsed[name] ?? []].flat() as string[];
    if (values.length === 0) return [];
    if (flag.repeats) return [[name, [...new Set(values)]]];
    return [[name, flag.value || flag.modes ? values.at(-1) : values.at(-1) === 'true']];
  });
  return { flags: Object.fromEntries(given), positionals };
}

export async function helpText(columns = HELP_WIDTH): Promise<string> {
  const help = parser([])
    .wrap(Math.max(60, Math.min(columns, HELP_WIDTH)))
    .usage('')
    .epilogue(epilogue);
  for (const [group, flags] of Object.entries(flagGroups)) {
    for (const [name, flag] of Object.entries<Flag>(flags)) {
      const alias = flag.short === name ? undefined : flag.short;
      help.option(name + placeholder(flag), { alias, group: `${group}:`, describe: flag.description });
    }
  }
  // yargs would fold the examples, which then could not be pasted.
  return `${introduction}\n\n${(await help.getHelp()).trim()}\n`;
}

export function placeholder({ value, modes }: Flag): string {
  if (modes) return `[=${modes.join('|')}]`;
  return value ? ` ${value}` : '';
}

function parser(words: string[]) {
  return yargs(words).locale('en').help(false).version(false).exitProcess(false).parserConfiguration({
    'boolean-negation': false,
    'camel-case-expansion': false,
    'dot-notation': false,
    'nargs-eats-options': true,
    'parse-numbers': false,
  });
}
