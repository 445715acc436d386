import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createTemporaryFolder } from './lifetime.js';
import { findOnPath } from './paths.js';

const isWindows = process.platform === 'win32';

/** Under Wine, Node cannot use streams that it inherits from Linux. So a first Node starts the program with pipes. */
const RELAY = `
  const fs = require('node:fs');
  const [command, args, { env, ...options }] = JSON.parse(fs.readFileSync(process.argv[1]));
  const { status, stdout, stderr, error } = require('node:child_process').spawnSync(command, args, {
    ...options, env: { ...process.env, NODE_OPTIONS: '', ...env }, encoding: 'utf8', timeout: 120000,
  });
  fs.writeFileSync(process.argv[1], JSON.stringify({ status, stdout, stderr: error?.message ?? stderr }));`;

/** An absolute path as a Windows program sees it. Wine shows the root folder as the drive Z:. */
export function windowsPath(file) {
  return isWindows ? file : `Z:${file.replaceAll('/', '\\')}`;
}

/**
 * Returns a function like `spawnSync` for Windows programs. `node` is the path of a node.exe. On other systems than
 * Windows it uses Wine, with a new temporary WINEPREFIX.
 */
export function windowsRunner(node) {
  const folder = createTemporaryFolder();
  const options = {
    stdio: 'ignore',
    // The overrides keep Wine from offering to download .NET and a browser engine, and from adding desktop menus.
    env: {
      PATH: process.env.PATH,
      ...(isWindows ? process.env : { HOME: folder, LC_ALL: 'C.UTF-8' }),
      WINEPREFIX: path.join(folder, 'wine'),
      WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
    },
  };
  if (!isWindows) {
    if (!findOnPath('wine')) throw new Error('a node.exe can run here only with Wine; put wine on PATH');
    // Node refuses to start on the version of Windows that Wine 8 reports by default.
    spawnSync('wine', ['winecfg', '-v', 'win10'], options);
  }
  return (command, args, spawnOptions = {}) => {
    const file = path.join(folder, 'call.json');
    writeFileSync(file, JSON.stringify([command, args, spawnOptions]));
    const [program, ...words] = [...(isWindows ? [] : ['wine']), node, '-e', RELAY, windowsPath(file)];
    if (spawnSync(program, words, options).status !== 0) throw new Error(`${node} does not run`);
    return JSON.parse(readFileSync(file, 'utf8'));
  };
}
