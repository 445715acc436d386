import path from 'node:path';
import { findCondaPackage } from './lib/binaries.js';
import { runCommand, runScript } from './lib/lifetime.js';
import { findOnPath, root } from './lib/paths.js';

await runScript(async () => {
  const actionlint = findOnPath('actionlint') ?? path.join(await findCondaPackage('actionlint', '1.7'), 'actionlint');
  await runCommand(actionlint, [], { cwd: root });
  await runCommand(actionlint, ['examples/pull-request-workflow.yaml'], { cwd: root });
});
