import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readRunFile } from '../../src/history/read-run-file.ts';
import { scratchFiles } from '../support/scratch.js';

const readContent = (content) => readRunFile(scratchFiles({ file: content })[0]);

// These files are examples of what users have stored. Never generate them again.
const fixture = (name) => readFileSync(new URL(`../fixtures/${name}.jsonl`, import.meta.url), 'utf8');
const [plan, journal] = ['plan-v1', 'journal-v1'].map(fixture);

test.for([
  [1, 'plan', '', [undefined, undefined]],
  [1, 'journal', '', ['changed', 'failed']],
  [2, 'plan', '', [undefined, undefined, undefined]],
  [2, 'journal', '', ['changed', 'changed', 'changed']],
  [3, 'plan', '', [undefined, undefined, undefined]],
  [3, 'journal', '', ['changed', 'changed', 'changed']],
  ...['-conditions', '-items', '-namespace-selector', '-typed-fields'].flatMap((form) => [
    [3, 'plan', form, [undefined]],
    [3, 'journal', form, ['changed']],
  ]),
])('a version %i %s%s is read without losing a field', async ([version, type, form, results]) => {
  const text = fixture(`${type}-v${version}${form}`);
  const { header, entries } = await readContent(text);
  const [storedHeader, ...storedEntries] = text
    .split('\n')
    .slice(0, 1 + results.length)
    .map((line) => JSON.parse(line));
  expect([header.version, header.type, header]).toEqual([version, type, storedHeader]);
  expect(entries).toEqual(storedEntries.map((entry, index) => ({ ...entry, result: results[index] })));
});

test.for([
  ['broken JSON', fixture('plan-v3-typed-fields').replace('{"json":"true"}', '{"json":"tru"}')],
  ['a string', fixture('plan-v3-typed-fields').replace('{"json":"true"}', '{"json":"\\"a\\""}')],
  ['in an annotation', fixture('plan-v3-typed-fields').replace('"field":"spec"', '"field":"annotations"')],
])('a typed value that is %s is damage', async ([, text]) => {
  await expect(readContent(text)).rejects.toThrow(/is damaged: line 2 .*"changes/);
});

test('a plan that went through Windows or an editor reads the same', async () => {
  const saved = `\uFEFF${plan.replaceAll('\n', '\r\n\r\n').trimEnd()}`;
  const expected = await readContent(plan);
  for (const encoding of ['utf8', 'utf16le']) {
    expect(await readContent(Buffer.from(saved, encoding))).toEqual(expected);
  }
});

test('a journal can be read if a crash cut it off at any byte after its header', async () => {
  const bytes = Buffer.from(journal);
  for (let length = bytes.indexOf('\n'); length < bytes.length; length++) {
    const kept = bytes.subarray(0, length);
    const wholeLines = kept
      .toString()
      .split('\n')
      .filter((line) => journal.split('\n').includes(line) && line !== '');
    const { entries } = await readContent(kept);
    expect(entries.length + entries.filter(({ result }) => result).length).toBe(wholeLines.length - 1);
  }
});

test.for([
  [
    'a path that is not an annotation map',
    fixture('plan-v3').replaceAll('.spec.infrastructure.annotations', '.spec.selector'),
    /line 2 has a missing or invalid "changes.0.field"/,
  ],
  ['a newer version', plan.replace('"version":1', '"version":99'), /version 99, which is newer/],
  ['another kind of file', 'apiVersion: v1\n', /not a plan or a journal/],
  ['an empty file', '', /not a plan or a journal/],
  ['a plan cut in a line', plan.slice(0, -20), /line 3 is not a JSON object/],
  ['a plan cut between lines', plan.split('\n').slice(0, 2).join('\n'), /lists 1 objects.* says 2/],
  ['a plan with a repeated line', plan + plan.split('\n')[1], /line 4 lists an object a second time/],
  ['a value that is not a string', plan.replace('"to":"web"', '"to":7'), /line 2 .*"changes.3.to"/],
  ['a name that is a path', plan.replace('"name":"api"', '"name":".."'), /line 2 .*"name"/],
  ['a journal damaged in the middle', journal.replace('"name":"api"', '"name'), /line 2 is not a JSON object/],
  ['an entry that names a missing rule', fixture('plan-v2').replace('"rule":4', '"rule":5'), /line 2 names a rule/],
  ['a journal that lost an entry', journal.split('\n').toSpliced(1, 1).join('\n'), /does not list/],
])('%s is refused with the cause', async ([, text, cause]) => {
  await expect(readContent(text)).rejects.toThrow(cause);
});
