import { expect, test } from 'vitest';
import { checkKey, checkKeyOrPrefix, checkKeyPattern, LAST_APPLIED, patternMatchesKey } from '../../src/model/keys.ts';

test.each([
  ['ad.datadoghq.com/*.logs', 'ad.datadoghq.com/web.logs', true],
  ['ad.datadoghq.com/*.logs', 'ad.datadoghq.com/web.logs2', false],
  ['ad.datadoghq.com/*.logs', 'ad.datadoghq.com/webxlogs', false],
  ['*/owner', 'example.com/owner', true],
  ['*owner', 'owner', true],
  ['a*b*c', 'a.io/b.b.c', true],
  ['ab*ba', 'aba', false],
  ['a*b*b', 'ab', false],
  [`${'*a'.repeat(40)}*b`, 'a'.repeat(300), false],
  ['*', LAST_APPLIED, false],
  ['*/last-applied-*', LAST_APPLIED, false],
  [LAST_APPLIED, LAST_APPLIED, true],
])('%s against %s is %s', (pattern, key, matches) => {
  expect(patternMatchesKey(pattern, key)).toBe(matches);
});

test.each(['*', '**', '*/*', '*.*'])('%s is too wide', (pattern) => {
  expect(() => checkKeyPattern(pattern, '--remove')).toThrow(/too wide/);
});

test.each(['/*', '.*', 'a/*/b', 'a?*', 'a\\.b/*', '*.io/'])('no key can match %s', (pattern) => {
  expect(() => checkKeyPattern(pattern, '--remove')).toThrow(/no key can match/);
});

test('a pattern is refused where a key or a prefix is needed', () => {
  expect(() => checkKey('a*b', '--set')).toThrow(/one exact key/);
  expect(() => checkKeyOrPrefix('a*b*', '--rename')).toThrow(/a key or a prefix/);
  expect(checkKeyOrPrefix('a.io/*', '--rename')).toBe('a.io/*');
});
