import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { collectLicences, createSbom, findBundledPackages } from './bundled-packages.js';
import { dist, root } from './paths.js';
import { replaceImports, stub } from './replacements.js';

/** The kubeconfig module of @kubernetes/client-node imports these modules for features that this plugin does not use. */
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

/** Modules that the bundle replaces with smaller or faster ones, so that the plugin starts quickly. */
const replacements = [
  ...unusedInClientNode.map((name) => stub(name, '@kubernetes/client-node')),
  { name: 'yargs/helpers', by: path.join(root, 'scripts/lib/yargs-helpers.js') },
  // The browser build of `yaml` is faster, because the Node build reads process.env for every token that it parses.
  { name: 'yaml', by: path.join(root, 'node_modules/yaml/browser/index.js') },
];

/**
 * Code that is imported statically, but that most runs never call. Each entry becomes a part of its own, which
 * load-parts.cjs loads only when one of its exports is first used.
 */
const lazyParts = {
  'lazy-messages': /src[\\/]report[\\/]messages[\\/]/,
  'lazy-jsonpath': /node_modules[\\/]jsonpath-plus[\\/]/,
  'lazy-jsonc-parser': /node_modules[\\/]jsonc-parser[\\/]/,
};

/** Bundles the plugin into dist/, together with its V8 bytecode, and the licences and the list of the bundled packages. */
export async function bundle() {
  rmSync(dist, { recursive: true, force: true });
  const { output } = await build({
    cwd: root,
    input: 'src/main.ts',
    platform: 'node',
    // Rolldown requires this together with `includeDependenciesRecursively: false`.
    preserveEntrySignatures: 'allow-extension',
    transform: { target: 'node20', define: { 'import.meta.url': 'bundleUrl', 'import.meta': '{}' } },
    // The main build of jsonc-parser passes `require` around as an argument, which no bundler can follow.
    resolve: { alias: { 'jsonc-parser': path.join(root, 'node_modules/jsonc-parser/lib/esm/main.js') } },
    plugins: [replaceImports(replacements)],
    output: {
      // Each dynamic import() becomes a separate file in parts/, so that a run reads only the code that it needs.
      dir: path.join(dist, 'parts'),
      codeSplitting: {
        includeDependenciesRecursively: false,
        groups: [
          ...Object.entries(lazyParts).map(([name, test]) => ({ name, test })),
          // Without this group, the rest of the code that every run needs would be split into many small parts.
          { name: 'main', tags: ['$initial'] },
        ],
      },
      // Node starts CommonJS faster than an ES module, and can load cached bytecode only for CommonJS.
      format: 'cjs',
      dynamicImportInCjs: false,
      postBanner: "(function(exports,require,bundleUrl){'use strict';",
      postFooter: '})',
      // Names and line breaks are kept, so that stack traces stay readable.
      minify: { mangle: false, codegen: { removeWhitespace: false } },
      minifyInternalExports: false,
      comments: false,
      // Node decodes a file several times faster if all of it is ASCII.
      charset: 'ascii',
    },
  });
  writeExecutables();
  writeBytecode(process.execPath, dist);
  const packages = findBundledPackages(output.flatMap((part) => (part.type === 'chunk' ? part.moduleIds : [])));
  const plugin = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
  writeFileSync(path.join(dist, 'THIRD-PARTY-LICENSES'), collectLicences(packages));
  writeFileSync(path.join(dist, 'sbom.cdx.json'), `${JSON.stringify(createSbom(plugin, packages), null, 2)}\n`);
}

/**
 * Compiles the bundle in `folder` to bytecode for the Node executable at the path `node`. Older bytecode is removed.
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
    // For shell completion of a plugin's arguments, kubectl runs a separate executable.
    'complete.cjs': `process.argv.splice(2, 0, '__complete');\nrequire('./main.cjs');`,
  };
  for (const [name, code] of Object.entries(executables)) {
    writeFileSync(path.join(dist, name), `#!/usr/bin/env node\n${code}\n`, { mode: 0o755 });
  }
}
