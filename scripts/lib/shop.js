import path from 'node:path';
import { startControlPlane } from './control-plane.js';
import { run, temporaryFolder } from './lifetime.js';
import { root } from './paths.js';
import { createWorkspace } from './workspace.js';

export const examples = path.join(root, 'examples', 'deploy');
export const HANDOVER = '--match owner=team-one --set owner=new-team';

/** A control plane with the example Services in the namespace `shop`, and the environment that uses it. */
export async function openShop(binaries) {
  const folder = temporaryFolder();
  const plane = await startControlPlane({ binaries, folder: path.join(folder, 'plane') });
  const env = createWorkspace(folder, plane, 'shop');
  const quietly = { env, stdio: ['ignore', 'ignore', 'inherit'] };
  await run('kubectl', ['create', 'namespace', 'shop'], quietly);
  await run('kubectl', ['create', '-f', examples], quietly);
  return { env, folder };
}
