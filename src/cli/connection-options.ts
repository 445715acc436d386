import type { ConnectionOptions } from '../cluster/connection.ts';
import { type Flags, givenFlags } from '../flags.ts';
import { parseDuration } from '../numbers.ts';
import { shellWord } from '../wording.ts';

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

/** The flags that a follow-up command needs to write in the same way, with placeholders for credentials. */
export function followUpFlags(flags: Flags): string[] {
  return [...givenFlags(flags, 'Connection'), ...(['field-manager', 'qps', 'concurrency'] as const)].flatMap((name) =>
    [flags[name] ?? []].flat().map((value) => {
      if (name === 'token' || name === 'password') return `--${name}="$${name.toUpperCase()}"`;
      return `--${name}=${shellWord(name === 'server' ? String(value).replace(/[^/]*@/, '') : String(value))}`;
    }),
  );
}
