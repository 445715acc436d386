import { expect, test } from 'vitest';
import { parseValueListFile } from '../../src/select/list-file.ts';
import { evaluatorOf, invocationOf } from '../support/options.js';
import { scratchFiles } from '../support/scratch.js';
import { thrownMessage } from '../support/sheet.js';

test.for([
  ['pay\ntax', ['pay', 'tax']],
  ['\uFEFFpay\r\n\r\n tax \r\n', ['pay', 'tax']],
  ['# teams, by name\n#pay\r0080\r', ['#pay', '0080']],
  ['team,note\npay,"a\nb"\n,\ntax,x;y\n', ['team', 'pay', 'tax']],
  ['👩\u200D💻\n', ['👩\u200D💻']],
  ['pay;1,5\ntax;2', ['pay', 'tax']],
  ['Doe, Jane\tx\ntax\t', ['Doe, Jane', 'tax']],
  ['"Doe, Jane"\n"- a"\nteam one', ['Doe, Jane', '- a', 'team one']],
])('the list file %j has the values %j', ([text, values]) => {
  expect([...parseValueListFile(text, 'f')]).toEqual(values);
});

test.for([
  ['', 'is empty'],
  ['\uFEFF\r\n,,\n# none\n', 'is empty'],
  ['pay,tax,web\n', 'line 1: the only row'],
  ['Teams,\n,pay\n', 'line 2: the first column is empty'],
  ['pay\tx\n\ttax\n', 'line 2: the first column is empty'],
  ['pay\r\nDoe, Jane\r\n', 'line 2: the "," after "Doe"'],
  ['pay;x\na,b;y\n', 'line 2: the "," after "a"'],
  ['pay,1\ntax,a\tb\n', 'line 1: the "," after'],
  ['- pay\n- tax', 'looks like YAML'],
  ["'pay'\n", 'has quotes'],
  ['pay # ours\n', 'comment'],
  ['pay   Active\n', 'several columns'],
  ['pay\u200B\n', 'invisible'],
  ['pay\n#N/A\n', 'spreadsheet error'],
  ['"pay\ntax\n', 'not valid CSV'],
])('%j is refused', ([text, expectedMessage]) => {
  expect(thrownMessage(() => parseValueListFile(text, 'f'))).toContain(expectedMessage);
});

test.for([
  ['in', [true, false, false]],
  ['notin', [false, true, true]],
])('%s selects objects by the values in the file', async ([operator, expected]) => {
  const [file] = scratchFiles({ 'our teams.txt': 'pay\ntax\n' });
  const { evaluate } = await evaluatorOf(['cm', '--match', `owner ${operator} @${file}`]);
  const objects = [{ owner: 'tax' }, { owner: 'gone' }, {}].map((annotations) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'a', annotations },
  }));
  expect(objects.map((object) => evaluate(object) !== undefined)).toEqual(expected);
});

test('a list needs a file name, and the file needs more than a header', async () => {
  const [file] = scratchFiles({ list: 'Owner\n' });
  await expect(invocationOf(['cm', '--match', `a8r.io/owner notin @${file}`])).rejects.toThrow(
    'its only line is a header',
  );
  await expect(invocationOf(['cm', '--match', 'owner notin @'])).rejects.toThrow("needs a file's name");
});

test('a list path is relative to its rules file, and each list is read only once', async () => {
  const rules = 'rules: [{match: owner in @list}, {match: owner notin @./list}]';
  const [a, b, listA, listB] = scratchFiles({ 'a/r': rules, 'b/r': rules, 'a/list': 'pay', 'b/list': 'tax' });
  const { ruleSet } = (await invocationOf(['cm', '--rules', a, '--rules', b])).command;
  expect(ruleSet.lists).toEqual({ [listA]: ['pay'], [listB]: ['tax'] });
  expect(ruleSet.rules[0].selection.lists.get(listA)).toBe(ruleSet.rules[1].selection.lists.get(listA));
});
