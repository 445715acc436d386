import { Parser } from 'yargs/helpers';
import { type Flags, flagsByName } from './flags.ts';
import { spellOut } from './spelling.ts';

export function parseArgv(argv: string[]): { flags: Flags; positionals: string[] } {
  const { flagWords, positionals } = spellOut(argv);
  const names = [...flagsByName.keys()];
  // Every value stays text: `narg` keeps its quotes, and `string` keeps `1.10` from becoming a number.
  const parsed = Parser(flagWords, {
    string: names,
    narg: Object.fromEntries(names.map((name) => [name, 1])),
    configuration: { 'boolean-negation': false, 'camel-case-expansion': false, 'nargs-eats-options': true },
  });

  const given = [...flagsByName].flatMap(([name, flag]): [string, unknown][] => {
    const values = [parsed[name] ?? []].flat() as string[];
    if (values.length === 0) return [];
    if (flag.repeats) return [[name, [...new Set(values)]]];
    return [[name, flag.value || flag.modes ? values.at(-1) : values.at(-1) === 'true']];
  });
  return { flags: Object.fromEntries(given), positionals };
}
