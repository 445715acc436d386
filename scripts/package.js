import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { runScript } from './lib/lifetime.js';
import { root } from './lib/paths.js';
import { installAndBuild } from './lib/setup.js';

await runScript(async () => {
  const { values } = parseArgs({
    options: { node: { type: 'string' }, 'base-url': { type: 'string' }, 'manifest-only': { type: 'boolean' } },
  });
  const folder = path.join(root, 'release');
  const baseUrl = values['base-url'] ?? pathToFileURL(folder).href;
  if (!URL.canParse(baseUrl))
    throw new Error('--base-url must be the URL of the folder that the archives will be published in');

  await installAndBuild();
  const { version } = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
  mkdirSync(folder, { recursive: true });
  if (!values['manifest-only']) {
    const node = path.resolve(values.node ?? process.execPath);
    const write = node.endsWith('.exe')
      ? (await import('./package/windows-archive.js')).writeWindowsArchive
      : (await import('./package/archive.js')).writeArchive;
    console.log(await write(node, version, folder));
  }
  const { writeKrewManifest } = await import('./package/krew-manifest.js');
  console.log(writeKrewManifest(version, baseUrl, folder));
  if (!values['base-url']) {
    console.error('Without --base-url, the krew manifest points to local files, so it works only on this machine.');
  }
});
