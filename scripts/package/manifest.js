import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse, stringify } from 'yaml';
import { root } from '../lib/paths.js';

/** Fills in plugin.yaml for the archives of this version that are in the folder, and leaves out the other platforms. */
export function writeManifest(version, baseUrl, folder) {
  const manifest = parse(readFileSync(path.join(root, 'plugin.yaml'), 'utf8').replace(/\$\{VERSION\}/g, version));
  manifest.spec.platforms = manifest.spec.platforms.flatMap((platform) => {
    const name = path.posix.basename(platform.uri);
    if (!existsSync(path.join(folder, name))) return [];
    const sha256 = createHash('sha256')
      .update(readFileSync(path.join(folder, name)))
      .digest('hex');
    return { ...platform, uri: `${baseUrl.replace(/\/+$/, '')}/${name}`, sha256 };
  });
  if (manifest.spec.platforms.length === 0) throw new Error(`${folder} has no archive of version ${version}`);

  const file = path.join(folder, 'annotate-where.yaml');
  writeFileSync(file, stringify(manifest, { lineWidth: 0 }));
  return file;
}
