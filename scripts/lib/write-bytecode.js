// Compiles the bundle in the given folder to V8 bytecode, for the Node executable that runs this script.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { bytecodeFolder, checksumOf } from './load-parts.cjs';

const distFolder = path.resolve(process.argv[2] ?? '');
const outputFolder = bytecodeFolder(distFolder);
const names = readdirSync(path.join(distFolder, 'parts'));
rmSync(path.dirname(outputFolder), { recursive: true, force: true });
mkdirSync(outputFolder, { recursive: true });

for (const name of names) {
  const source = readFileSync(path.join(distFolder, 'parts', name));
  // --no-lazy makes V8 compile every function now, instead of at its first call. The flag is reset before saving,
  // because V8 rejects bytecode that was saved with different flags.
  setFlagsFromString('--no-lazy');
  const script = new Script(source.toString(), { filename: name });
  setFlagsFromString('--lazy');
  const bytecode = script.createCachedData();
  writeFileSync(path.join(outputFolder, name), Buffer.concat([checksumOf(source, bytecode), bytecode]));
}
