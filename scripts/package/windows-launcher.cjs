// The script inside kubectl-annotate_where.exe. It runs the plugin from the folder lib/ beside that file.
// krew calls the executable through a symlink, so symlinks are followed first.
const { realpathSync } = require('node:fs');
const { createRequire } = require('node:module');

// In a single executable, `require` itself loads only Node's built-in modules.
createRequire(realpathSync.native(process.execPath))('./lib/main.cjs');
