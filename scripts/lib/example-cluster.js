import { cpSync } from 'node:fs';
import path from 'node:path';
import { startControlPlane } from './control-plane.js';
import { createTemporaryFolder, runCommand } from './lifetime.js';
import { root } from './paths.js';
import { createWorkspace } from './workspace.js';

export const CHANGE_OWNER_FLAGS = '--match owner=team-one --set owner=new-team';

export function copyExamples() {
  const folder = createTemporaryFolder();
  cpSync(path.join(root, 'examples'), folder, { recursive: true });
  return folder;
}

/** Starts a control plane with the example objects in the namespace `shop`. Returns environment variables for using it. */
export async function startExampleCluster(binaries) {
  const folder = copyExamples();
  const plane = await startControlPlane({ binaries, folder: path.join(folder, 'plane') });
  const env = createWorkspace(folder, plane, 'shop');
  const quietOptions = { env, stdio: ['ignore', 'ignore', 'inherit'] };
  await runCommand('kubectl', ['create', 'namespace', 'shop'], quietOptions);
  await runCommand('kubectl', ['create', '-f', path.join(folder, 'deploy')], quietOptions);
  return { env, folder };
}
