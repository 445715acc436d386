import { type FlagName, type Flags, flagsByName, givenFlagsInGroup } from '../flags.ts';
import { quoteForPosix } from '../text/shells.ts';

/**
 * The command line that a plan or a journal stores, and that `--history` shows. It is rebuilt from the parsed flags,
 * so that a credential is hidden however its flag was spelled.
 */
export function commandLineForHistory(flags: Flags, positionals: string[]): string {
  const flagWords = [...flagsByName].flatMap(([name, { short, value: takesValue }]) => {
    // The message is stored in a field of its own.
    if (name === 'message') return [];
    return givenValuesOfFlag(flags, name as FlagName).map((value) => {
      const flag = short ? `-${short}` : `--${name}`;
      if (value === true) return flag;
      const word = quoteWithoutCredentials(name, String(value));
      return takesValue && !word.startsWith('-') ? `${flag} ${word}` : `--${name}=${word}`;
    });
  });
  return ['kubectl annotate-where', ...positionals.map(quoteForPosix), ...flagWords].join(' ');
}

/**
 * The flags to add to a suggested command, such as the one that undoes this run, so that it connects and writes as
 * this run did. Credentials are replaced with shell variables.
 */
export function followUpFlags(given: Flags, historyNamespace: string | undefined): string[] {
  // Another machine may not have the variable that set the namespace.
  const flags = { ...given, 'history-namespace': historyNamespace };
  // --contexts is not needed, because a plan or a journal records its contexts.
  const connectionFlags = givenFlagsInGroup(flags, 'Connection').filter((name) => name !== 'contexts');
  const patchFlags: FlagName[] = ['field-manager', 'qps', 'concurrency', 'batch', 'timeout', 'wait-for'];
  const words = [...connectionFlags, 'history-namespace' as const, ...patchFlags].flatMap((name) =>
    givenValuesOfFlag(flags, name).map((value) => `--${name}=${quoteWithoutCredentials(name, String(value))}`),
  );
  return flags['keep-managers'] ? [...words, '--keep-managers'] : words;
}

/**
 * The selection flags that limited an `--undo` or an `--apply-plan` to some of its objects. The journal does not
 * record these flags, so the suggested command that finishes the run has to repeat them.
 */
export function narrowingFlags(flags: Flags): string[] {
  if (!flags['apply-plan'] && !flags.undo) return [];
  return (['match', 'where', 'selector', 'namespace-selector', 'pod-template', 'allow-empty'] as const).flatMap(
    (name) =>
      givenValuesOfFlag(flags, name).map((value) =>
        value === true ? `--${name}` : `--${name}=${quoteForPosix(String(value))}`,
      ),
  );
}

/** The words that limited an `--apply-plan` to some types, names or one namespace. */
export function objectArguments({ namespace }: Flags, positionals: string[]): string[] {
  return [...positionals.map(quoteForPosix), ...(namespace ? [`--namespace=${quoteForPosix(namespace)}`] : [])];
}

function givenValuesOfFlag(flags: Flags, name: FlagName): (string | boolean)[] {
  return [flags[name] ?? []].flat();
}

function quoteWithoutCredentials(flagName: string, value: string): string {
  // Any word of a build command may be a password.
  if (['token', 'password', 'build'].includes(flagName)) return `"$${flagName.toUpperCase()}"`;
  // A URL can hold a credential before an `@`, or in its query.
  return quoteForPosix(flagName === 'server' ? value.replace(/(?<=^|\/\/)[^/]*@|[?#].*/g, '') : value);
}
