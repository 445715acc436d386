import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { tryParseJson } from '../../formats/json.ts';
import { getFieldByPath } from '../../model/object.ts';
import { RunError } from '../../util/errors.ts';
import { type Connection, resolveConnection } from './connection.ts';

const EXPIRY_MARGIN_MS = 5000;

/**
 * Returns the token of the legacy `oidc` auth-provider. If the token has expired, we run kubectl to renew it. A renewal
 * can replace the refresh token, and the new one must be saved in the kubeconfig while holding kubectl's file lock.
 */
export async function getOidcToken(
  { user, options }: Connection,
  signal: AbortSignal,
): Promise<{ authorization: string; expiresAt: number }> {
  const provider = user['auth-provider']?.name;
  if (provider !== 'oidc') {
    throw new RunError(
      `the auth-provider "${provider}" was removed from kubectl`,
      "Switch to your cloud's exec credential plugin.",
    );
  }

  const readStoredToken = () => resolveConnection(options).user['auth-provider']?.config?.['id-token'] ?? '';
  let token = readStoredToken();
  if (expiryTimeOf(token) <= Date.now()) {
    const { kubeconfig, context, clusterName: cluster, userName, cluster: overrides } = options;
    const flags = Object.entries({ kubeconfig, context, cluster, user: userName, ...overrides }).filter(
      ([, value]) => value,
    );
    const args = ['get', '--raw=/version', ...flags.map(([name, value]) => `--${name}=${value}`)];
    // kubectl's exit code is ignored. What matters is whether the kubeconfig has a new token afterwards.
    await promisify(execFile)('kubectl', args, { signal }).catch(() => {});
    token = readStoredToken();
  }
  const expiresAt = expiryTimeOf(token);
  if (expiresAt <= Date.now()) {
    throw new RunError(
      'the OIDC token has expired, and kubectl did not renew it',
      'To see why, run: kubectl get --raw /version',
    );
  }
  return { authorization: `Bearer ${token}`, expiresAt };
}

/** Returns a time shortly before the token expires, in epoch milliseconds, or 0 if the token is not valid. */
function expiryTimeOf(jwt: string): number {
  const claims = tryParseJson(Buffer.from(jwt.split('.')[1] ?? '', 'base64url').toString());
  return Number(getFieldByPath(claims, ['exp'])) * 1000 - EXPIRY_MARGIN_MS || 0;
}
