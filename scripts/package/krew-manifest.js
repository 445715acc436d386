import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse, stringify } from 'yaml';
import { root } from '../lib/paths.js';

/** Writes the krew manifest from the template plugin.yaml. It lists only the platforms that have an archive in `folder`. */
export function writeKrewManifest(version, baseUrl, folder) {
  const manifest = parse(readFileSync(path.join(root, 'plugin.yaml'), 'utf8').replace(/\$\{VERSION\}/g, version));
  manifest.spec.platforms = manifest.spec.platforms.flatMap((platform) => {
    const name = path.posix.basename(platform.uri);
    if (!existsSync(path.join(folder, name))) return [];
    const sha256 = createHash('sha256')
      .update(readFileSync(path.join(folder, name)))
      .digest('hex');
    return { ...platform, uri: `${baseUrl.replace(/\/+$/, '')}/${name}`, sha256 };
  });
  if (manifest.spec.platforms.length === 0)
    throw new Error(`${folder} has no archive of version ${version}; run "npm run package" to create one`);

  const file = path.join(folder, 'annotate-where.yaml');
  writeFileSync(file, stringify(manifest, { lineWidth: 0 }));
  return file;
}
