import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { dist, root } from './paths.js';
import { replaceImports, stub } from './replacements.js';

/** client-node's kubeconfig module imports its generated clients, its loaders and its agents, none of them used here. */
const unusedInClientNode = [
  './gen/index.js',
  'hpagent',
  'js-yaml',
  'jsonpath-plus',
  'node-fetch',
  'openid-client',
  'rfc4648',
  'socks-proxy-agent',
];

/** What keeps the start quick. */
const replacements = [
  ...unusedInClientNode.map((name) => stub(name, '@kubernetes/client-node')),
  { name: 'yargs/helpers', by: path.join(root, 'scripts/lib/yargs-helpers.js') },
  { name: 'jsonpath-plus', by: path.join(root, 'scripts/lib/lazy-jsonpath.cjs') },
  // The Node build of yaml reads process.env for every token that it parses.
  { name: 'yaml', by: path.join(root, 'node_modules/yaml/browser/index.js') },
];

/** Bundles the command into dist/, with its bytecode and the licences of what is inside. */
export async function bundle() {
  rmSync(dist, { recursive: true, force: true });
  const { output } = await build({
    cwd: root,
    input: 'src/main.ts',
    platform: 'node',
    transform: { target: 'node20', define: { 'import.meta.url': 'bundleUrl', 'import.meta': '{}' } },
    plugins: [replaceImports(replacements)],
    output: {
      // Each import() starts a part, which other runs need not even read.
      dir: path.join(dist, 'parts'),
      // Node starts a script faster than an ES module, and takes bytecode only for a script.
      format: 'cjs',
      dynamicImportInCjs: false,
      postBanner: "(function(exports,require,bundleUrl){'use strict';",
      postFooter: '})',
      // Names and lines are kept, for stack traces.
      minify: { mangle: false, codegen: { removeWhitespace: false } },
      minifyInternalExports: false,
      comments: false,
    },
  });
  writeExecutables();
  writeBytecode(process.execPath, dist);
  const inputs = output.flatMap((part) => (part.type === 'chunk' ? part.moduleIds : []));
  writeFileSync(path.join(dist, 'THIRD-PARTY-LICENSES'), licences(inputs));
}

/**
 * Replaces the bytecode of the bundle in `folder` with that of another Node.
 * @param {string} node
 * @param {string} folder
 */
export function writeBytecode(node, folder) {
  const env = { ...process.env, NODE_OPTIONS: '' };
  execFileSync(node, [path.join(root, 'scripts/lib/write-bytecode.js'), folder], { env });
}

function writeExecutables() {
  const loader = readFileSync(path.join(root, 'scripts/lib/load-parts.cjs'), 'utf8');
  const executables = {
    'main.cjs': `${loader}partsIn(__dirname)('./main.js');`,
    // kubectl completes a plugin by running a second executable.
    'complete.cjs': `process.argv.splice(2, 0, '__complete');\nrequire('./main.cjs');`,
  };
  for (const [name, code] of Object.entries(executables)) {
    writeFileSync(path.join(dist, name), `#!/usr/bin/env node\n${code}\n`, { mode: 0o755 });
  }
}

/** @param {string[]} inputs */
function licences(inputs) {
  const folders = new Set(
    inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input.replaceAll(path.sep, '/')) ?? []),
  );
  const notices = [...folders].map((folder) => {
    const read = (name) => readFileSync(path.join(folder, name), 'utf8');
    const { name, version, license } = JSON.parse(read('package.json'));
    const files = readdirSync(path.join(folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    if (files.length === 0 && !license) throw new Error(`${name} has no licence`);
    return `${name} ${version} (${license})\n\n${files.map(read).join('\n').trim()}\n`;
  });
  return [...new Set(notices)].sort().join(`\n${'-'.repeat(80)}\n\n`);
}
