import { cpSync } from 'node:fs';
import path from 'node:path';
import { startControlPlane } from './control-plane.js';
import { run, temporaryFolder } from './lifetime.js';
import { root } from './paths.js';
import { createWorkspace } from './workspace.js';

export const HANDOVER = '--match owner=team-one --set owner=new-team';

export function copyExamples() {
  const folder = temporaryFolder();
  cpSync(path.join(root, 'examples'), folder, { recursive: true });
  return folder;
}

/** A control plane with the example objects in the namespace `shop`, and the environment that uses it. */
export async function openShop(binaries) {
  const folder = copyExamples();
  const plane = await startControlPlane({ binaries, folder: path.join(folder, 'plane') });
  const env = createWorkspace(folder, plane, 'shop');
  const quietly = { env, stdio: ['ignore', 'ignore', 'inherit'] };
  await run('kubectl', ['create', 'namespace', 'shop'], quietly);
  await run('kubectl', ['create', '-f', path.join(folder, 'deploy')], quietly);
  return { env, folder };
}
