import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { root } from '../scripts/lib/paths.js';

const src = path.join(root, 'src');
const files = readdirSync(src, { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .map((name) => sourceFile(name.replaceAll(path.sep, '/'), readFileSync(path.join(src, name), 'utf8')));

/** Reads the text, since a compiler would drop the imports of types. */
function sourceFile(name, text) {
  const code = text.replace(/^\s*(\/\/.*|\/\*[\s\S]*?\*\/)/gm, '');
  const imports = [...code.matchAll(/\b(?:from|import)\s*\(?\s*['"`](\.\.?\/[^'"`]+)/g)].map(([, target]) =>
    path.posix.join(path.posix.dirname(name), target),
  );
  return { name, code, imports };
}

/** A file at the root of src/ counts as a folder of its own. */
const folderOf = (name) => name.split('/')[0];

const fileEdges = (sources) => sources.flatMap(({ name, imports }) => imports.map((target) => [name, target]));
const folderEdges = (sources) =>
  fileEdges(sources)
    .map((edge) => edge.map(folderOf))
    .filter(([from, to]) => from !== to);

/** At least one circle from each tangle, as text. */
function circles(edges) {
  const found = new Set();
  const seen = new Set();
  const visit = (node, trail) => {
    if (trail.includes(node)) found.add([...trail.slice(trail.indexOf(node)), node].join(' -> '));
    if (seen.has(node)) return;
    seen.add(node);
    for (const [from, to] of edges) if (from === node) visit(to, [...trail, node]);
  };
  for (const [from] of edges) visit(from, []);
  return [...found];
}

const importsCli = ({ imports }) => imports.some((target) => folderOf(target) === 'cli');
const usesFlags = ({ code, imports }) => imports.includes('flags.ts') && /\bFlags\b/.test(code);

/** A credential plugin that inherits stderr speaks for itself, and does not count. */
const prints = ({ code, imports }) =>
  imports.includes('report/terminal.ts') ||
  /\bconsole\s*[.[]|\bprocess\??\.(stdout|stderr|emitWarning)\b|'(node:)?(console|process)'/.test(code) ||
  /\b(stdout|stderr)\b[^{}]*\}\s*=\s*process\b|\bwrite(File)?(Sync)?\([12],/.test(code);

const commandLine = ['cli', 'main.ts'];
const offenders = (offends, allowed) =>
  files.filter((file) => !allowed.includes(folderOf(file.name)) && offends(file)).map(({ name }) => name);

describe('src/', () => {
  test('every import leads to a file that is checked', () => {
    const names = new Set(files.map(({ name }) => name));
    expect(fileEdges(files)).toContainEqual(['main.ts', 'cli/run.ts']);
    expect(fileEdges(files).filter(([, to]) => !names.has(to) && to !== '../package.json')).toEqual([]);
  });

  test('files import in no circle', () => {
    expect(circles(fileEdges(files))).toEqual([]);
  });

  test('folders import in no circle', () => {
    expect(circles(folderEdges(files))).toEqual([]);
  });

  test('only the command line knows cli/ and the flags', () => {
    expect(offenders(importsCli, commandLine)).toEqual([]);
    expect(offenders(usesFlags, commandLine)).toEqual([]);
  });

  test('only report/ and the command line print', () => {
    expect(offenders(prints, ['report', ...commandLine])).toEqual([]);
  });
});

describe('the checks', () => {
  test('find circles, and take no diamond for one', () => {
    const circlesIn = (edges) => circles(edges.split(' ').map((edge) => [...edge]));
    expect(circlesIn('ab ac bd cd')).toEqual([]);
    expect(circlesIn('ab bc cd db xx')).toEqual(['b -> c -> d -> b', 'x -> x']);
  });

  test('find a circle of folders whose files have none', () => {
    const sources = [sourceFile('a/x.ts', "import '../b.ts';"), sourceFile('b.ts', "import './a/y.ts';")];
    expect(circles(fileEdges(sources))).toEqual([]);
    expect(circles(folderEdges(sources))).toEqual(['a -> b.ts -> a']);
  });

  test.each([
    [importsCli, "import type {\n  Command,\n} from '../cli/command.ts';"],
    [importsCli, "export * from '../cli/run.ts';"],
    [importsCli, "await import('../cli/run.ts');"],
    [usesFlags, "import { type Flags as Given } from '../flags.ts';"],
    [usesFlags, "type Given = import('../flags.ts').Flags;"],
    [prints, "import type { Terminal } from '../report/terminal.ts';"],
    [prints, 'console.log(1);'],
    [prints, 'process.stderr.write(text);'],
    [prints, 'const { stdout } = process;'],
    [prints, "import { stdout } from 'node:process';"],
    [prints, 'writeSync(1, text);'],
  ])('notice in code, and not in a comment: %$', (offends, code) => {
    expect(offends(sourceFile('plan/x.ts', code))).toBe(true);
    expect(offends(sourceFile('plan/x.ts', `/** ${code} */`))).toBe(false);
  });
});
