// Compiles the bundle in the given folder, for the Node that runs this.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { bytecodeFolder } from './load-parts.cjs';

const folder = path.resolve(process.argv[2] ?? '');
const target = bytecodeFolder(folder);
const names = readdirSync(path.join(folder, 'parts'));
rmSync(path.dirname(target), { recursive: true, force: true });
mkdirSync(target, { recursive: true });

for (const name of names) {
  const source = readFileSync(path.join(folder, 'parts', name));
  // V8 compiles a function at its first call unless told otherwise, and takes only bytecode saved under its usual flags.
  setFlagsFromString('--no-lazy');
  const script = new Script(source.toString(), { filename: name });
  setFlagsFromString('--lazy');
  writeFileSync(path.join(target, name), Buffer.concat([source, script.createCachedData()]));
}
