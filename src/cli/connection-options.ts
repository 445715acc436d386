import type { ConnectionOptions } from '../cluster/connection/connection.ts';
import { type FlagName, type Flags, flagsByName, givenFlags } from '../flags.ts';
import { quoteForShell } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import { parseDuration } from '../util/parse-numbers.ts';

export function parseConnection(flags: Flags): ConnectionOptions {
  return {
    kubeconfig: flags.kubeconfig,
    kuberc: flags.kuberc,
    context: flags.context,
    clusterName: flags.cluster,
    userName: flags.user,
    requestTimeoutMs: parseDuration('--request-timeout', flags['request-timeout']),
    cluster: {
      server: flags.server,
      'certificate-authority': flags['certificate-authority'],
      'insecure-skip-tls-verify': flags['insecure-skip-tls-verify'],
      'tls-server-name': flags['tls-server-name'],
      'disable-compression': flags['disable-compression'],
    },
    user: {
      token: flags.token,
      username: flags.username,
      password: flags.password,
      'client-certificate': flags['client-certificate'],
      'client-key': flags['client-key'],
      as: flags.as,
      'as-groups': flags['as-group'],
      'as-uid': flags['as-uid'],
    },
  };
}

export function parseContexts(flags: Flags): string[] | undefined {
  const words = flags.contexts?.flatMap((list) => list.split(',')).map((word) => word.trim());
  if (!words?.includes('')) return words;
  throw new UsageError(
    '--contexts has an empty name',
    'Type names or patterns with commas between. Is a shell variable unset?',
  );
}

/** The flags that pick a cluster or an identity, and so cannot hold for several contexts. */
export function flagsOfOneContext(flags: Flags): string[] {
  const forAll =
    /^(contexts|kubeconfig|kuberc|as|as-.*|insecure-skip-tls-verify|request-timeout|disable-compression|cache-dir)$/;
  return givenFlags(flags, 'Connection').filter((name) => !forAll.test(name));
}

/** The command as a history shows it. It is put together again, so that no spelling can smuggle a credential in. */
export function storedCommand(flags: Flags, positionals: string[]): string {
  const words = [...flagsByName].flatMap(([name, { short, value: takesValue }]) =>
    [name === 'message' ? [] : (flags[name as FlagName] ?? [])].flat().map((value) => {
      const flag = short ? `-${short}` : `--${name}`;
      if (value === true) return flag;
      const word = withoutCredentials(name, String(value));
      return takesValue && !word.startsWith('-') ? `${flag} ${word}` : `--${name}=${word}`;
    }),
  );
  return ['kubectl annotate-where', ...positionals.map(quoteForShell), ...words].join(' ');
}

/** The flags that a follow-up command needs to write in the same way, with placeholders for credentials. */
export function followUpFlags(flags: Flags): string[] {
  // A file names its own contexts.
  const connection = givenFlags(flags, 'Connection').filter((name) => name !== 'contexts');
  const words = [
    ...connection,
    ...(['field-manager', 'qps', 'concurrency', 'batch', 'timeout', 'wait-for'] as const),
  ].flatMap((name) =>
    [flags[name] ?? []].flat().map((value) => `--${name}=${withoutCredentials(name, String(value))}`),
  );
  return flags['keep-managers'] ? [...words, '--keep-managers'] : words;
}

/** A journal holds a narrowed run's objects but not its narrowing, which the command that finishes it has to repeat. */
export function narrowingFlags(flags: Flags): string[] {
  if (!flags['apply-plan'] && !flags.undo) return [];
  return (['match', 'where', 'selector', 'pod-template', 'allow-empty'] as const).flatMap((name) =>
    [flags[name] ?? []]
      .flat()
      .map((value) => (value === true ? `--${name}` : `--${name}=${quoteForShell(String(value))}`)),
  );
}

function withoutCredentials(name: string, value: string): string {
  if (name === 'token' || name === 'password') return `"$${name.toUpperCase()}"`;
  return quoteForShell(name === 'server' ? value.replace(/(?<=^|\/\/)[^/]*@|[?#].*/g, '') : value);
}
