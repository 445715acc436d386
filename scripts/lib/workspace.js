import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { dist } from './paths.js';

/**
 * Returns environment variables with which `kubectl annotate-where` runs the built plugin. Only PATH is inherited, so
 * that a command cannot use the developer's own kubeconfig, cluster, proxy or journals.
 */
export function createWorkspace(folder, plane, namespace = 'default') {
  const bin = path.join(folder, 'bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(path.join(dist, 'main.cjs'), path.join(bin, 'kubectl-annotate_where'));
  symlinkSync(path.join(dist, 'complete.cjs'), path.join(bin, 'kubectl_complete-annotate_where'));
  symlinkSync(process.execPath, path.join(bin, 'node'));

  const env = {
    PATH: [bin, plane?.binaries, process.env.PATH].filter(Boolean).join(path.delimiter),
    HOME: folder,
    KUBECONFIG: path.join(folder, 'kubeconfig'),
    XDG_STATE_HOME: path.join(folder, 'state'),
  };
  if (plane) writeFileSync(env.KUBECONFIG, JSON.stringify(kubeconfigFor(plane, { namespace })));
  return env;
}

export function kubeconfigFor(
  plane,
  { name = 'local', namespace, cluster = {}, user = { token: plane.tokens.engineer } } = {},
) {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster: { server: plane.server, 'certificate-authority': plane.ca, ...cluster } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
  };
}
