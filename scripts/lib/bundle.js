import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { dist, root } from './paths.js';

/** Bundles the command into dist/, with the licences of what is inside. */
export async function bundle() {
  rmSync(dist, { recursive: true, force: true });
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['src/main.ts', 'src/complete.ts'],
    outdir: dist,
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    target: 'node20',
    // CommonJS starts faster than ESM, and what is behind an import() is still run only when it is needed.
    format: 'cjs',
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: "'use strict';const bundleUrl=require('node:url').pathToFileURL(__filename).href;" },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: 'none',
    metafile: true,
    logLevel: 'warning',
    // The Node build of yaml reads process.env for every token that it parses.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    plugins: [startQuickly],
  });
  writeFileSync(path.join(dist, 'THIRD-PARTY-LICENSES'), licences(metafile));
}

const startQuickly = {
  name: 'start-quickly',
  setup(builder) {
    builder.onResolve({ filter: /^\.\/main\.ts$/ }, () => ({ path: './main.cjs', external: true }));

    // client-node's kubeconfig module imports its generated clients, its loaders and its agents, none of them used here.
    const unused =
      /^(\.\/gen\/index\.js|node-fetch|js-yaml|hpagent|socks-proxy-agent|openid-client|rfc4648|jsonpath-plus)$/;
    builder.onResolve({ filter: unused }, ({ importer }) =>
      importer.includes('client-node') ? { path: 'unused', namespace: 'stub' } : undefined,
    );
    builder.onLoad({ filter: /^unused$/, namespace: 'stub' }, () => ({ contents: 'module.exports = {};' }));

    // yargs needs string-width only to lay out help, and loading it takes longer than the rest of yargs.
    builder.onResolve({ filter: /^string-width$/ }, ({ namespace, resolveDir }) =>
      namespace === 'deferred' ? undefined : { path: path.relative(root, resolveDir), namespace: 'deferred' },
    );
    builder.onLoad({ filter: /./, namespace: 'deferred' }, (args) => ({
      contents: "export default (...args) => require('string-width').default(...args);",
      resolveDir: path.join(root, args.path),
    }));
  },
};

function licences(metafile) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(
    inputs.flatMap((input) => /^node_modules\/(?:.*\/node_modules\/)?(?:@[^/]+\/)?[^/]+/.exec(input) ?? []),
  );
  const notices = [...folders].map((folder) => {
    const read = (name) => readFileSync(path.join(root, folder, name), 'utf8');
    const { name, version, license } = JSON.parse(read('package.json'));
    const files = readdirSync(path.join(root, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    if (files.length === 0 && !license) throw new Error(`${name} has no licence`);
    return `${name} ${version} (${license})\n\n${files.map(read).join('\n').trim()}\n`;
  });
  return [...new Set(notices)].sort().join(`\n${'-'.repeat(80)}\n\n`);
}
