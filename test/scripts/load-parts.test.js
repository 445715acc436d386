import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { writeBytecode } from '../../scripts/lib/bundle.js';
import { bytecodeFolder, checksumOf } from '../../scripts/lib/load-parts.cjs';
import { root } from '../../scripts/lib/paths.js';

const sourceReturning = (word) => `(function(exports){exports.word=()=>'${word}'})`;
let folder;
let source;
let bytecode;

function loadAndGetWord(...flags) {
  const script = "require(process.argv[1]).partsIn(process.argv[2])('./a.js').word()";
  const loader = path.join(root, 'scripts/lib/load-parts.cjs');
  return execFileSync(process.execPath, [...flags, '-p', script, loader, folder], { env: {}, encoding: 'utf8' }).trim();
}

/** After this, the source returns "new" and the bytecode returns "old", so the result shows which of the two ran. */
function changeSourceButKeepOldBytecode() {
  writeFileSync(source, sourceReturning('new'));
  const compiled = readFileSync(bytecode).subarray(4);
  writeFileSync(bytecode, Buffer.concat([checksumOf(readFileSync(source), compiled), compiled]));
}

beforeEach(() => {
  folder = mkdtempSync(path.join(tmpdir(), 'parts-'));
  source = path.join(folder, 'parts/a.js');
  bytecode = path.join(bytecodeFolder(folder), 'a.js');
  mkdirSync(path.dirname(source));
  writeFileSync(source, sourceReturning('old'));
  writeBytecode(process.execPath, folder);
});
afterEach(() => rmSync(folder, { recursive: true }));

test('a file of the bundle runs from its bytecode, including its inner functions', () => {
  changeSourceButKeepOldBytecode();
  expect(loadAndGetWord()).toBe('old');
});

test('bytecode is ignored if the source has changed, even if its length is the same', () => {
  writeFileSync(source, sourceReturning('new'));
  expect(loadAndGetWord()).toBe('new');
});

test('bytecode is ignored if another Node executable compiled it', () => {
  changeSourceButKeepOldBytecode();
  renameSync(bytecodeFolder(folder), `${bytecodeFolder(folder)}0`);
  expect(loadAndGetWord()).toBe('new');
});

test('bytecode is ignored if Node runs with other V8 flags', () => {
  changeSourceButKeepOldBytecode();
  expect(loadAndGetWord('--no-opt')).toBe('new');
});

test('bytecode is ignored if its file is truncated', () => {
  changeSourceButKeepOldBytecode();
  writeFileSync(bytecode, readFileSync(bytecode).subarray(0, -16));
  expect(loadAndGetWord()).toBe('new');
});

test('bytecode is ignored if one of its bytes has changed', () => {
  const stored = readFileSync(bytecode);
  writeFileSync(bytecode, stored.fill('x', stored.lastIndexOf('old'), stored.lastIndexOf('old') + 1));
  expect(loadAndGetWord()).toBe('old');
});

test('bytecode is ignored if a block of its file is filled with zeros', () => {
  const stored = readFileSync(bytecode);
  writeFileSync(bytecode, stored.fill(0, stored.length - 256));
  expect(loadAndGetWord()).toBe('old');
});

test.each([0, 3, 4])('bytecode is ignored if its file has only %i bytes', (length) => {
  writeFileSync(bytecode, Buffer.alloc(length));
  expect(loadAndGetWord()).toBe('old');
});
