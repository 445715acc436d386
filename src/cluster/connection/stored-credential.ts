import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { decodeText } from '../../io/read-text.ts';
import { errorMessage, RunError } from '../../util/errors.ts';
import type { Connection } from './connection.ts';

const TOKEN_FILE_REREAD_INTERVAL_MS = 60_000;

export interface Credential {
  authorization?: string;
  tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername'>;
  /** When to renew the credential, in epoch milliseconds. A credential without this field is never renewed. */
  expiresAt?: number;
}

/** Reads the token, password and certificates that the kubeconfig or the flags give. It runs no credential plugin. */
export async function readStoredCredential(
  { server, cluster, user }: Connection,
  previous?: Credential,
): Promise<Credential> {
  const expiresAt = user.tokenFile ? Date.now() + TOKEN_FILE_REREAD_INTERVAL_MS : undefined;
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
        token: readToken(user),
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
    // As in kubectl, the previous token stays in use if the token file can no longer be read.
    if (previous && user.tokenFile) return { ...previous, expiresAt };
    throw new RunError(
      `cannot read the credentials: ${errorMessage(error)}`,
      'Check the token, certificate and key of this user in the kubeconfig.',
    );
  }
  const { ca, cert, key, servername, auth, headers } = request;
  return {
    authorization: auth ? `Basic ${Buffer.from(auth).toString('base64')}` : headers.Authorization,
    tls: { ca, cert, key, servername },
    expiresAt,
  };
}

/** As in kubectl, `tokenFile` takes priority over `token`, unless the file is empty or cannot be read. */
function readToken({ token, tokenFile }: Connection['user']): string | undefined {
  try {
    const content = tokenFile ? decodeText(readFileSync(tokenFile), tokenFile).trim() : token;
    if (tokenFile && !content) throw new Error(`${tokenFile} is empty`);
    return content;
  } catch (error) {
    if (token) return token;
    throw error;
  }
}
