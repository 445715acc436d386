import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build, transform } from 'esbuild';
import { dist, root } from './paths.js';

/** Bundles the command into dist/, with the licences of what is inside. */
export async function bundle() {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['src/main.ts', 'src/complete.ts'],
    outdir: dist,
    outExtension: { '.js': '.cjs' },
    bundle: true,
    // What is behind an import() goes into a file of its own, and costs a run that does not need it nothing.
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    define: { 'import.meta.url': 'bundleUrl' },
    legalComments: 'none',
    metafile: true,
    write: false,
    logLevel: 'warning',
    // The Node build of yaml reads process.env for every token that it parses.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    plugins: [startQuickly],
  });

  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist);
  for (const { path: file, text } of outputFiles) {
    writeFileSync(file, await toCommonJs(text), { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  writeFileSync(path.join(dist, 'THIRD-PARTY-LICENSES'), licences(metafile));
}

/** esbuild splits only ES modules, and Node starts CommonJS faster. Names are kept for stack traces. */
async function toCommonJs(module) {
  const options = {
    format: 'cjs',
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
  };
  const { code } = await transform(module, options);
  const url = module.includes('bundleUrl') ? "const bundleUrl=require('node:url').pathToFileURL(__filename).href;" : '';
  return code.replace(/^(#!.*\n)?/, `$1'use strict';${url}`);
}

const startQuickly = {
  name: 'start-quickly',
  setup(builder) {
    // client-node's kubeconfig module imports its generated clients, its loaders and its agents, none of them used here.
    const unused =
      /^(\.\/gen\/index\.js|node-fetch|js-yaml|hpagent|socks-proxy-agent|openid-client|rfc4648|jsonpath-plus)$/;
    builder.onResolve({ filter: unused }, ({ importer }) =>
      importer.includes('client-node') ? { path: 'unused', namespace: 'stub' } : undefined,
    );
    builder.onLoad({ filter: /^unused$/, namespace: 'stub' }, () => ({ contents: 'module.exports = {};' }));

    // Of yargs' helpers only the parser is used, and the others load all that lays out help.
    builder.onLoad({ filter: /yargs[\\/]helpers[\\/]helpers\.mjs$/ }, () => ({
      contents: "export { default as Parser } from 'yargs-parser';",
    }));
  },
};

function licences(metafile) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...folders].map((folder) => {
    const read = (name) => readFileSync(path.join(root, folder, name), 'utf8');
    const { name, version, license } = JSON.parse(read('package.json'));
    const files = readdirSync(path.join(root, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    if (files.length === 0 && !license) throw new Error(`${name} has no licence`);
    return `${name} ${version} (${license})\n\n${files.map(read).join('\n').trim()}\n`;
  });
  return [...new Set(notices)].sort().join(`\n${'-'.repeat(80)}\n\n`);
}
