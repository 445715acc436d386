import type { ConnectionOptions } from '../cluster/connection/connection.ts';
import { type Flags, givenFlagsInGroup } from '../flags.ts';
import { UsageError } from '../util/errors.ts';
import { parseDuration } from '../util/parse-numbers.ts';

export function parseConnectionOptions(flags: Flags): ConnectionOptions {
  return {
    kubeconfig: flags.kubeconfig,
    kuberc: flags.kuberc,
    cacheDir: flags['cache-dir'],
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
  const namesOrPatterns = flags.contexts?.flatMap((list) => list.split(',')).map((word) => word.trim());
  if (!namesOrPatterns?.includes('')) return namesOrPatterns;
  throw new UsageError(
    '--contexts has an empty name',
    'Type names or patterns with one comma between them. Is a shell variable unset?',
  );
}

/** The given flags that choose one cluster or one user, and therefore cannot apply to several contexts. */
export function singleContextFlags(flags: Flags): string[] {
  const appliesToEveryContext =
    /^(contexts|kubeconfig|kuberc|as|as-.*|insecure-skip-tls-verify|request-timeout|disable-compression|cache-dir)$/;
  return givenFlagsInGroup(flags, 'Connection').filter((name) => !appliesToEveryContext.test(name));
}
