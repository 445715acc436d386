import { Parser } from 'yargs/helpers';
import { type Flags, flagsByName } from '../flags.ts';
import { quoted } from '../text/wording.ts';
import { type Notice, UsageError } from '../util/errors.ts';
import { spellOut } from './spelling.ts';

const MAY_HOLD_CREDENTIALS = ['token', 'password', 'server'];

export function parseArgv(argv: string[]): { flags: Flags; positionals: string[]; warnings: Notice[] } {
  const { flagWords, positionals } = spellOut(argv);
  const names = [...flagsByName.keys()];
  // Every value stays text: `narg` keeps its quotes, and `string` keeps `1.10` from becoming a number.
  const parsed = Parser(flagWords, {
    string: names,
    narg: Object.fromEntries(names.map((name) => [name, 1])),
    configuration: { 'boolean-negation': false, 'camel-case-expansion': false, 'nargs-eats-options': true },
  });

  const valuesOf = (name: string) => [parsed[name] ?? []].flat() as string[];
  const given = [...flagsByName].flatMap(([name, flag]): [string, unknown][] => {
    const values = valuesOf(name);
    if (values.length === 0) return [];
    if (flag.once && new Set(values).size > 1) {
      throw new UsageError(`--${name} can be given only once`, flag.once);
    }
    if (flag.repeats) return [[name, [...new Set(values)]]];
    return [[name, flag.value || flag.modes ? values.at(-1) : values.at(-1) === 'true']];
  });
  const warnings = [...flagsByName].flatMap(([name, { repeats }]) => (repeats ? [] : overruled(name, valuesOf(name))));
  return { flags: Object.fromEntries(given), positionals, warnings };
}

/** The last value wins, as in kubectl, though whoever typed two may have meant both. */
function overruled(name: string, values: string[]): Notice[] {
  if (new Set(values).size < 2) return [];
  const last = MAY_HOLD_CREDENTIALS.includes(name) ? '' : `: ${quoted(values.at(-1) ?? '')}`;
  return [{ message: `--${name} is given with different values, and only the last counts${last}` }];
}
