import { expect, test } from 'vitest';
import { formatFileDiff } from '../../../src/report/printers/file-diff.ts';

const diff = (originalText, editedText) => formatFileDiff({ path: 'f', originalText, editedText }, (_, text) => text);

test('a diff has the line numbers, and no context', () => {
  expect(diff('a: 1\nb: 2\nc: 3\n', 'a: 1\nb: 4\nc: 3\nd: 5\n')).toBe(
    '--- f\n+++ f\n@@ -2,1 +2,1 @@\n-b: 2\n+b: 4\n@@ -3,0 +4,1 @@\n+d: 5\n',
  );
});

test.for([
  ['braces', 'x: {password: hunter2, owner: a}', 'x: {password: hunter2, owner: b}'],
  ['braces that get an entry', 'x: {password: hunter2}', 'x: {password: hunter2, owner: b}'],
  ['a line that gets a comma', '{\n  "password": "hunter2"\n}', '{\n  "password": "hunter2",\n  "owner": "b"\n}'],
  [
    'a line that gets a comma before its comment',
    '{\n  password: hunter2 # x\n}',
    '{\n  password: hunter2, # x\n  owner: b\n}',
  ],
  ['a quoted string', 'patch: "password: hunter2\\nowner: a"', 'patch: "password: hunter2\\nowner: b"'],
  [
    'a quoted string that is joined',
    "patch: 'password: hunter2\n\n  owner: a'",
    'patch: "password: hunter2\\nowner: b"',
  ],
  [
    'a quoted string that is joined and ends in a value',
    "patch: 'owner: a\n\n  password: hunter2'",
    'patch: "owner: b\\npassword: hunter2"',
  ],
  ['a last line that gets a line break', '- password=hunter2', '- password=hunter2\nowner: b'],
])('a value in %s is not shown', ([, before, after]) => {
  expect(diff(before, after)).not.toContain('hunter2');
  expect(diff(before, after)).toMatch(/^\+.*\bb\b/m);
});
