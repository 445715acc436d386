import { copyFileSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { zipSync } from 'fflate';
import { inject } from 'postject';
import { createTemporaryFolder } from '../lib/lifetime.js';
import { platformOf, root } from '../lib/paths.js';
import { windowsPath, windowsRunner } from '../lib/wine.js';
import { copyPluginAndLicences, DESCRIBE_NODE, isSelfContained } from './archive.js';

/** The text in Node's executable that postject changes, to tell Node that it holds a script. */
const SINGLE_EXECUTABLE_FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';

/**
 * Writes the release archive for Windows, and returns its path. krew needs an .exe there, so the node.exe at the path
 * `node` is made into a single executable that starts the plugin.
 */
export async function writeWindowsArchive(node, version, folder, runOnWindows = windowsRunner(node)) {
  const runNode = (...args) => {
    const { status, stdout, stderr } = runOnWindows(windowsPath(node), args);
    if (status !== 0) throw new Error(`${node} failed: ${stderr}`);
    return stdout;
  };
  const { build, nodeVersion, ...machine } = JSON.parse(runNode('-p', DESCRIBE_NODE));
  const platform = platformOf(machine);
  if (platform !== 'windows-amd64' || !isSelfContained(build)) {
    throw new Error(`${node} is not a self-contained Node for x64; pass an official Node build with --node PATH`);
  }

  const contentFolder = createTemporaryFolder();
  copyPluginAndLicences(node, nodeVersion, contentFolder);
  const executable = path.join(contentFolder, 'kubectl-annotate_where.exe');
  await writeExecutable(node, runNode, executable);

  const lib = path.join(contentFolder, 'lib');
  runNode(windowsPath(path.join(root, 'scripts/lib/write-bytecode.js')), windowsPath(lib));
  // The name of the bytecode's folder ends with the size of the executable that may use it.
  const bytecode = path.join(lib, 'bytecode', readdirSync(path.join(lib, 'bytecode'))[0]);
  renameSync(bytecode, bytecode.replace(/\d+$/, statSync(executable).size));

  const file = path.join(folder, `kubectl-annotate-where-v${version}-${platform}.zip`);
  writeFileSync(file, zipSync(readTree(contentFolder)));
  return file;
}

async function writeExecutable(node, runNode, executable) {
  const cwd = createTemporaryFolder();
  const [main, output, config] = ['launcher.cjs', 'blob', 'config.json'].map((name) => path.join(cwd, name));
  copyFileSync(new URL('windows-launcher.cjs', import.meta.url), main);
  writeFileSync(
    config,
    JSON.stringify({ main: windowsPath(main), output: windowsPath(output), disableExperimentalSEAWarning: true }),
  );
  // The format of the blob depends on the version of Node, so the same Node must write it.
  runNode('--experimental-sea-config', windowsPath(config));
  copyFileSync(node, executable);
  await inject(executable, 'NODE_SEA_BLOB', readFileSync(output), { sentinelFuse: SINGLE_EXECUTABLE_FUSE });
}

/** The zip gets an entry for each folder too, before the files in it, because krew creates folders from those entries. */
function readTree(folder) {
  return Object.fromEntries(
    readdirSync(folder)
      .sort()
      .map((name) => {
        const file = path.join(folder, name);
        return [name, statSync(file).isDirectory() ? readTree(file) : readFileSync(file)];
      }),
  );
}
