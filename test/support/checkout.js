import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/lib/paths.js';

/** A copy of the project, since a build in the real one would pull dist/ from under the other tests. */
export function copyCheckout(sandbox, { installed = true } = {}) {
  const checkout = sandbox.path('checkout');
  const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: root });
  for (const file of listed
    .toString()
    .split('\0')
    .filter((name) => name && existsSync(path.join(root, name)))) {
    cpSync(path.join(root, file), path.join(checkout, file));
  }
  if (installed) symlinkSync(path.join(root, 'node_modules'), path.join(checkout, 'node_modules'));
  return checkout;
}

/** npm keeps the user's own settings, and takes packages from the cache that installing the project filled. */
export const npmEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) =>
      /^(HOME|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY|NPM_CONFIG_(REGISTRY|CACHE|USERCONFIG))$/i.test(name),
    ),
  ),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
};
