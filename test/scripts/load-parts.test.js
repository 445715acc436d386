import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { writeBytecode } from '../../scripts/lib/bundle.js';
import { bytecodeFolder } from '../../scripts/lib/load-parts.cjs';
import { root } from '../../scripts/lib/paths.js';

const part = (word) => `(function(exports){exports.word=()=>'${word}'})`;
let folder;
let source;
let bytecode;

function wordOf(...flags) {
  const script = "require(process.argv[1]).partsIn(process.argv[2])('./a.js').word()";
  const loader = path.join(root, 'scripts/lib/load-parts.cjs');
  return execFileSync(process.execPath, [...flags, '-p', script, loader, folder], { env: {}, encoding: 'utf8' }).trim();
}

/** Makes the source say "new" and its bytecode "old", so that the result tells which of them ran. */
function disagree() {
  writeFileSync(source, part('new'));
  const compiled = readFileSync(bytecode).subarray(part('old').length);
  writeFileSync(bytecode, Buffer.concat([Buffer.from(part('new')), compiled]));
}

beforeEach(() => {
  folder = mkdtempSync(path.join(tmpdir(), 'parts-'));
  source = path.join(folder, 'parts/a.js');
  bytecode = path.join(bytecodeFolder(folder), 'a.js');
  mkdirSync(path.dirname(source));
  writeFileSync(source, part('old'));
  writeBytecode(process.execPath, folder);
});
afterEach(() => rmSync(folder, { recursive: true }));

test('a part runs from its bytecode, inner functions included', () => {
  disagree();
  expect(wordOf()).toBe('old');
});

test('the bytecode of another source of the same length is not run', () => {
  writeFileSync(source, part('new'));
  expect(wordOf()).toBe('new');
});

test('the bytecode of another Node is not run', () => {
  disagree();
  renameSync(bytecodeFolder(folder), `${bytecodeFolder(folder)}0`);
  expect(wordOf()).toBe('new');
});

test('under other V8 flags, the source runs', () => {
  disagree();
  expect(wordOf('--no-opt')).toBe('new');
});

test('bytecode that is cut short is not run', () => {
  disagree();
  writeFileSync(bytecode, readFileSync(bytecode).subarray(0, -16));
  expect(wordOf()).toBe('new');
});
