import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { tryParseJson } from '../../formats/json.ts';
import { getPath } from '../../model/object.ts';
import { RunError } from '../../util/errors.ts';
import { type Connection, resolveConnection } from './connection.ts';

const EXPIRY_MARGIN_MS = 5000;

/**
 * The token of the legacy `oidc` auth-provider. Renewing it can use up the refresh token, whose successor must be
 * saved in the kubeconfig under kubectl's lock, so kubectl is left to do that.
 */
export async function oidcToken(
  { user, options }: Connection,
  signal: AbortSignal,
): Promise<{ authorization: string; expires: number }> {
  const provider = user['auth-provider']?.name;
  if (provider !== 'oidc') {
    throw new RunError(
      `the auth-provider "${provider}" was removed from kubectl`,
      "Switch to your cloud's exec credential plugin.",
    );
  }

  const storedToken = () => resolveConnection(options).user['auth-provider']?.config?.['id-token'] ?? '';
  let token = storedToken();
  if (expiryOf(token) <= Date.now()) {
    const { kubeconfig, context, clusterName: cluster, userName, cluster: overrides } = options;
    const flags = Object.entries({ kubeconfig, context, cluster, user: userName, ...overrides }).filter(
      ([, value]) => value,
    );
    const args = ['get', '--raw=/version', ...flags.map(([name, value]) => `--${name}=${value}`)];
    // Whether it worked shows in the kubeconfig.
    await promisify(execFile)('kubectl', args, { signal }).catch(() => {});
    token = storedToken();
  }
  const expires = expiryOf(token);
  if (expires <= Date.now()) {
    throw new RunError(
      'the OIDC token has expired, and kubectl did not renew it',
      'To see why, run: kubectl get --raw /version',
    );
  }
  return { authorization: `Bearer ${token}`, expires };
}

function expiryOf(jwt: string): number {
  const claims = tryParseJson(Buffer.from(jwt.split('.')[1] ?? '', 'base64url').toString());
  return Number(getPath(claims, ['exp'])) * 1000 - EXPIRY_MARGIN_MS || 0;
}
