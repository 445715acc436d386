import { expect, test } from 'vitest';
import { parseListFile } from '../../src/select/list-file.ts';
import { configMap } from '../support/objects.js';
import { invocationOf, judgeOf } from '../support/options.js';
import { scratchFiles } from '../support/scratch.js';

test.for([
  ['pay\ntax', ['pay', 'tax']],
  ['\uFEFFpay\r\n\r\n tax \r\n', ['pay', 'tax']],
  ['# teams, by name\n#pay\r0080\r', ['#pay', '0080']],
  ['team,note\npay,"a\nb"\n,\ntax,x;y\n', ['team', 'pay', 'tax']],
  ['👩\u200D💻\n', ['👩\u200D💻']],
  ['pay;1,5\ntax;2', ['pay', 'tax']],
  ['Doe, Jane\tx\ntax\t', ['Doe, Jane', 'tax']],
  ['"Doe, Jane"\n"- a"\nteam one', ['Doe, Jane', '- a', 'team one']],
])('%j holds %j', ([text, values]) => {
  expect([...parseListFile(text, 'f')]).toEqual(values);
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
])('%j is refused', ([text, cause]) => {
  expect(() => parseListFile(text, 'f')).toThrow(cause);
});

test.for([
  ['in', [true, false, false]],
  ['notin', [false, true, true]],
])('%s selects by the file', async ([operator, expected]) => {
  const [file] = scratchFiles({ 'our teams.txt': 'pay\ntax\n' });
  const { verdictOn } = await judgeOf(['cm', '--match', `owner ${operator} @${file}`]);
  const objects = [{ owner: 'tax' }, { owner: 'gone' }, {}].map((annotations) => configMap('a', annotations));
  expect(objects.map((object) => verdictOn(object) !== undefined)).toEqual(expected);
});

test('a list needs a file, and more than a header', async () => {
  const [file] = scratchFiles({ list: 'Owner\n' });
  await expect(invocationOf(['cm', '--match', `a8r.io/owner notin @${file}`])).rejects.toThrow('but for its header');
  await expect(invocationOf(['cm', '--match', 'owner notin @'])).rejects.toThrow("needs a file's name");
});

test('each rules file has its own lists, and rules share one reading', async () => {
  const rules = 'rules: [{match: owner in @list}, {match: owner notin @./list}]';
  const [a, b, listA, listB] = scratchFiles({ 'a/r': rules, 'b/r': rules, 'a/list': 'pay', 'b/list': 'tax' });
  const { ruleSet } = (await invocationOf(['cm', '--rules', a, '--rules', b])).command;
  expect(ruleSet.lists).toEqual({ [listA]: ['pay'], [listB]: ['tax'] });
  expect(ruleSet.rules[0].selection.lists.get(listA)).toBe(ruleSet.rules[1].selection.lists.get(listA));
});
