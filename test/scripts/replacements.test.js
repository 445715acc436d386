import { createRequire } from 'node:module';
import path from 'node:path';
import { compileFunction } from 'node:vm';
import { build } from 'rolldown';
import { expect, test } from 'vitest';
import { root } from '../../scripts/lib/paths.js';
import { replaceImports, stub } from '../../scripts/lib/replacements.js';

const clientNode = '@kubernetes/client-node';
const exportKubeConfig = `export { KubeConfig } from '${clientNode}/dist/config.js';`;
const stubs = ['./gen/index.js', 'js-yaml', 'node-fetch', 'openid-client'].map((name) => stub(name, clientNode));

/** Bundles the code, runs it, and returns its exports. */
async function bundleAndRun(contents, replacements) {
  const input = path.join(root, 'entry.js');
  const entry = { resolveId: (id) => (id === input ? id : null), load: (id) => (id === input ? contents : null) };
  const { output } = await build({
    input,
    platform: 'node',
    write: false,
    logLevel: 'silent',
    plugins: [entry, replaceImports(replacements)],
    output: { format: 'cjs', codeSplitting: false },
  });
  const exports = {};
  compileFunction(output[0].code, ['exports', 'require'])(exports, createRequire(import.meta.url));
  return exports;
}

test('client-node loads with stubs, and using a stub throws an error that names the missing module', async () => {
  const { KubeConfig } = await bundleAndRun(exportKubeConfig, stubs);
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ name: 'cluster', server: 'https://127.0.0.1' }, { name: 'user' });

  expect(() => config.loadFromString('{}')).toThrow(`js-yaml (imported by ${clientNode}) is needed but was left out`);
  expect(() => config.makeApiClient(class {})).toThrow('./gen/index.js (imported by');
  await expect(config.applyToFetchOptions({})).rejects.toThrow('node-fetch (imported by');
});

test.each([
  "import { value } from 'gone'; export const use = () => value;",
  "import * as all from 'gone'; export const use = () => all.value?.();",
  "import main from 'gone'; export const use = () => main.value;",
  "import main from 'gone'; export const use = () => main();",
  "import Main from 'gone'; export const use = () => new Main();",
  "const all = require('gone'); export const use = () => all.value;",
])('a stub fails on use, not on import: %s', async (code) => {
  const { use } = await bundleAndRun(code, [{ name: 'gone', by: stub('gone', 'some-package').by }]);
  expect(use).toThrow('gone (imported by some-package) is needed but was left out');
});

test('a stub for one package does not replace the module for other importers', async () => {
  const { parse } = await bundleAndRun(`${exportKubeConfig} export { load as parse } from 'js-yaml';`, stubs);
  expect(parse('a: 1')).toEqual({ a: 1 });
});

test.each([
  [stub('js-yaml', clientNode), `${clientNode} no longer imports "js-yaml"`],
  [{ name: 'ora', by: 'other.js' }, 'the bundled code no longer imports "ora"'],
])('the build fails on a replacement that matches no import: $name', async (replacement, message) => {
  await expect(bundleAndRun("export { load } from 'js-yaml';", [replacement])).rejects.toThrow(message);
});
