import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { decodeText } from '../../io/read-text.ts';
import { errorMessage, RunError } from '../../util/errors.ts';
import type { Connection } from './connection.ts';

const TOKEN_FILE_LIFETIME_MS = 60_000;

export interface Credential {
  authorization?: string;
  tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername'>;
  /** When to get another, in epoch milliseconds. A credential without it is never renewed. */
  expires?: number;
}

/** What the kubeconfig and the flags hold themselves, read through client-node. */
export async function storedCredential({ server, cluster, user }: Connection, last?: Credential): Promise<Credential> {
  const expires = user.tokenFile ? Date.now() + TOKEN_FILE_LIFETIME_MS : undefined;
  const request: RequestOptions & { headers: Record<string, string> } = { headers: {} };
  try {
    const config = new KubeConfig();
    config.loadFromClusterAndUser(
      {
        name: 'cluster',
        server,
        skipTLSVerify: false,
        caFile: cluster['certificate-authority'],
        caData: cluster['certificate-authority-data'],
        tlsServerName: cluster['tls-server-name'] || undefined,
      },
      {
        name: 'user',
        token: tokenOf(user),
        certFile: user['client-certificate'],
        certData: user['client-certificate-data'],
        keyFile: user['client-key'],
        keyData: user['client-key-data'],
        username: user.username,
        password: user.password ?? '',
      },
    );
    await config.applyToHTTPSOptions(request);
  } catch (error) {
    // As in kubectl, a token outlives its file.
    if (last && user.tokenFile) return { ...last, expires };
    throw new RunError(`cannot read the credentials: ${errorMessage(error)}`);
  }
  const { ca, cert, key, servername, auth, headers } = request;
  return {
    authorization: auth ? `Basic ${Buffer.from(auth).toString('base64')}` : headers.Authorization,
    tls: { ca, cert, key, servername },
    expires,
  };
}

/** As in kubectl, a token file wins over a token for as long as it can be read. */
function tokenOf({ token, tokenFile }: Connection['user']): string | undefined {
  try {
    const content = tokenFile ? decodeText(readFileSync(tokenFile), tokenFile).trim() : token;
    if (tokenFile && !content) throw new Error(`${tokenFile} is empty`);
    return content;
  } catch (error) {
    if (token) return token;
    throw error;
  }
}
