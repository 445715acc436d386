import { parseArgv } from '../../src/cli/argv.ts';
import { parseOptions } from '../../src/cli/options.ts';

/** The options of a command line, without running it. A string is split at spaces. */
export async function optionsOf(args) {
  const { flags, positionals } = parseArgv(typeof args === 'string' ? args.split(' ') : args);
  return parseOptions(flags, positionals);
}

/** All that an error would tell the user. */
export function textOf(error) {
  return [error.message, ...error.hints].join('\n');
}
