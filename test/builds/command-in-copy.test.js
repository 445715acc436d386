import { expect, test } from 'vitest';
import { commandInCopy } from '../../src/builds/command-in-copy.ts';

test.each([
  ['helm template C:\\repo\\chart', 'D:\\copy', 'helm template D:\\copy\\chart'],
  ['helm template c:/REPO/chart', 'D:\\copy', 'helm template D:\\copy/chart'],
  ['helm template C:\\repo', 'D:\\my copy', 'helm template "D:\\my copy"'],
  ['type "C:\\repo\\a b.yaml"', 'D:\\my copy', 'type "D:\\my copy\\a b.yaml"'],
  ['type C:\\repo2\\a "C:\\repo 2\\a"', 'D:\\copy', 'type C:\\repo2\\a "C:\\repo 2\\a"'],
])('on Windows, %s reads the copy only in place of the repository', (command, copyRoot, expected) => {
  expect(commandInCopy(command, 'C:\\repo', copyRoot, 'win32')).toBe(expected);
});
