import { Parser } from 'yargs/helpers';
import { type Flag, type Flags, flagsByName } from '../flags.ts';
import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { UsageError } from '../util/errors.ts';
import { normalizeArgv } from './normalize-argv.ts';

const FLAGS_WITH_CREDENTIALS = ['token', 'password', 'server'];

export function parseArgv(argv: string[]): { flags: Flags; positionals: string[]; warnings: Diagnostic[] } {
  const { flagWords, positionals } = normalizeArgv(argv);
  const names = [...flagsByName.keys()];
  // Values must arrive as they were typed: `narg` keeps their quotes, and `string` keeps `1.10` from becoming a number.
  const parsed = Parser(flagWords, {
    string: names,
    narg: Object.fromEntries(names.map((name) => [name, 1])),
    configuration: { 'boolean-negation': false, 'camel-case-expansion': false, 'nargs-eats-options': true },
  });

  const flags: Record<string, unknown> = {};
  const warnings: Diagnostic[] = [];
  for (const [name, flag] of flagsByName) {
    const values = [parsed[name] ?? []].flat() as string[];
    if (values.length === 0) continue;
    if (!flag.repeats && new Set(values).size > 1) {
      if (flag.hintIfRepeated) throw new UsageError(`--${name} can be given only once`, flag.hintIfRepeated);
      // The last value is used, as in kubectl, but a user who typed two values may have meant both.
      const lastValue = FLAGS_WITH_CREDENTIALS.includes(name) ? undefined : values.at(-1);
      warnings.push(warning('repeated-flag', { flag: `--${name}`, lastValue }));
    }
    flags[name] = combineRepeatedFlagValues(flag, values);
  }
  return { flags, positionals, warnings };
}

function combineRepeatedFlagValues(flag: Flag, values: string[]): string[] | string | boolean | undefined {
  // `=false` cancels the values before it, so a value that comes again after it is not a duplicate.
  if (flag.optionalValue) return values;
  if (flag.repeats) return [...new Set(values)];
  return flag.value || flag.modes ? values.at(-1) : values.at(-1) === 'true';
}
