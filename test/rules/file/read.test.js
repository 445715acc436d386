import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readRuleFiles } from '../../../src/rules/file/read.ts';
import { UsageError } from '../../../src/util/errors.ts';
import { invocationOf, textOf } from '../../support/options.js';
import { scratchFiles } from '../../support/scratch.js';

const read = (text) => readRuleFiles(scratchFiles({ 'r.yaml': text }));
const readClauses = async (text) =>
  (await read(text)).flatMap(({ clauses }) =>
    clauses.map(({ key, value, location }) => `${location.line} ${key} ${value}`),
  );

async function errorTextFor(text) {
  const error = await invocationOf(['svc', '--rules', ...scratchFiles({ 'r.yaml': text })]).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  return textOf(error);
}

const sample = `rules:
  - types: &ours [ing, svc]
    match:
      - '!owner'
      - tier in (a,b) # why
    set:
      port: 0080
      version: 1.10
      debug: no
      note: ""
    overwrite: F
  - types: *ours
`;

test.for([
  ['as it is', sample],
  ['with a byte order mark and CRLF', `\uFEFF${sample.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', Buffer.from(`\uFEFF${sample}`, 'utf16le')],
  ['before an empty document', `${sample}---\n`],
])('each value is read as text, with its line: %s', async ([, text]) => {
  expect(await readClauses(text)).toEqual([
    '2 types ing',
    '2 types svc',
    '4 match !owner',
    '5 match tier in (a,b)',
    '7 set port=0080',
    '8 set version=1.10',
    '9 set debug=no',
    '10 set note=',
    '11 overwrite false',
    '2 types ing',
    '2 types svc',
  ]);
});

test('JSON is read too, indented with tabs', async () => {
  const text = JSON.stringify({ $schema: 'x', rules: [{ all: true, set: { port: 80 } }] }, null, '\t');
  expect(await readClauses(text)).toEqual(['5 all true', '7 set port=80']);
});

test('default rule names are numbered across all files, and a file cannot be given twice', async () => {
  const files = scratchFiles({ a: 'rules: [{match: a}, {name: x, match: b}]', b: 'rules: [{match: c}]' });
  expect((await readRuleFiles(files)).map(({ name }) => name)).toEqual(['rule 1', 'x', 'rule 3']);
  await expect(readRuleFiles([files[1], files[1]])).rejects.toThrow('twice');
});

test.for([
  ['mach: a', 'Did you mean match?'],
  ['--match: a', 'Did you mean match?'],
  ['labels: a', 'selector or set-label'],
  ['constructor: a', 'unknown key'],
  ['field-selector: a=b', 'share one list'],
  ['all-namespaces: true', 'Put -A on the command line'],
  ['dry-run: true', 'Put --dry-run on the command line'],
  ['<<: {match: a}', 'cannot merge'],
  ['types: ing', 'repeated from line 2'],
  ['match:', 'has no value'],
  ['match: []', 'has no value'],
  ['match: " "', 'empty value'],
  ['match: !owner', 'as a tag'],
  ['match: [a, !owner]', 'as a tag'],
  ['match: ! owner', 'as a tag'],
  ['where: !@.spec.paused', 'as a tag'],
  ['where: @.spec.paused', 'cannot begin with @'],
  ['remove: *', 'alias'],
  ['remove: *-old', 'alias'],
  ['match: {owner: x}', 'not a map'],
  ['match: [owner: x]', 'must be text'],
  ['match: [owner in (a,b)]', 'a comma in [ ]'],
  ['match: "a=~\\d"', 'single quotes'],
  ['match: |\n      owner!=a', 'line break'],
  ['set: a=1\n      b=2', 'line break'],
  ['match: slack= #tax', 'comment'],
  ['set: {a=b: c}', "no key can hold '='"],
  ['set: {a: x,y}', 'contains a comma'],
  ['set: {a: x, a: y}', 'repeated'],
  ['set-from: {host: {.metadata.name}}', 'in quotes'],
  ['set: {a: ""}', '"allow-empty: true"'],
  ['all: yes', 'Use true or false'],
  ['table: [a, b]', 'takes one value'],
  ['max-matches: many', 'whole number'],
  ['namespace: Shop', 'namespace'],
  ['match: =a', 'the key is empty'],
  ['match: a!=b,c=d', 'its own item in a list'],
  ['where: "@.a == b"', 'not quoted'],
  ['selector: a=b@c', 'use match'],
  ['match: a in @absent.txt', 'no such file'],
])('%j is refused with its line', async ([line, expectedText]) => {
  const errorText = await errorTextFor(`rules:\n  - types: svc\n    ${line}\n`);
  expect(errorText).toContain('r.yaml, line 3: ');
  expect(errorText).toContain(expectedText);
  expect(errorText).not.toMatch(/shell|se --(match|where)/);
});

test.for([
  ['# nothing\n', 'has no rules'],
  ['rules: []', 'line 1: there are no rules'],
  ['- match: a', 'line 1: the key "rules" is missing'],
  ['rule:\n- match: a', 'Did you mean rules?'],
  ['rules:\n  match: a', 'line 1: rules must be a list'],
  ['rules:\n- match: a\n-\n', 'line 3: this rule has no'],
  ['rules:\n- name: a\n- match: a', 'line 2: this rule has no'],
  ['rules:\n- match:\n  - a\n  - # b\n', 'line 4: an item of match has no value'],
  ['rules:\n- all: true\n  set:\n    slack: #tax\n', 'line 4: set has no value for "slack"'],
  ['rules:\n- set: a=b', 'line 2: this edit has no selection'],
  ['rules:\n- {name: a, match: a}\n- {name: a, match: b}', 'line 3: the rule on line 2 is called "a" too'],
  ['rules:\n- match: a\n---\nrules:\n- match: b', 'line 3: a second YAML document'],
  ['rules:\n\t- match: a', 'line 2: YAML cannot be indented with tabs'],
  ['rules: &a [*a]', 'a rule must be a map'],
])('the file %j is refused', async ([text, expectedText]) => {
  expect(await errorTextFor(text)).toContain(expectedText);
});

test.for([
  ['limit of 1000', `rules:\n${'- match: a\n'.repeat(1001)}`],
  ['limit of 1 MiB', `#${' '.repeat(2 ** 20)}`],
  ['aliases written out', `rules:\n- match: &a [${'a,'.repeat(1000)}]\n${'- match: *a\n'.repeat(900)}`],
  ['aliases written out', `rules:\n- match: [&a a=${'x'.repeat(100_000)}${', *a'.repeat(100)}]`],
  ['must be text', `rules:\n- match: [&a [x, x], &b [*a, *a], &c [*b, *b]]`],
  ['line 1', `rules: ${'['.repeat(20_000)}`],
])('input that exceeds a limit is refused: %s', async ([expectedText, text]) => {
  expect(await errorTextFor(text)).toContain(expectedText);
});

test('rules and manifests cannot both come from standard input', async () => {
  await expect(invocationOf('--rules - -f - --local')).rejects.toThrow('cannot both read standard input');
});

const schema = JSON.parse(readFileSync(new URL('../../../docs/rules.schema.json', import.meta.url), 'utf8'));
const fitsSchema = new Ajv({ strictTypes: false }).compile(schema);

test.for([
  [sample, true],
  ['{$schema: x, rules: [{namespace: [a, b], max-matches: 3, all: true, set-label: [a=b]}]}', true],
  ['rules: []', false],
  ['{rules: [{match: a}], other: 1}', false],
  ...[
    'name: a',
    'mach: a',
    'field-selector: a=b',
    'match: ',
    'match: []',
    'match: " "',
    'match: {a: b}',
    'set: {}',
    'set: {a=b: c}',
    'set: {a: [b]}',
    'all: yes',
    'table: [a]',
  ].map((rule) => [`rules:\n- ${rule}`, false]),
])('the schema and the reader agree on %j', async ([text, isValid]) => {
  const isRead = await read(text).then(Boolean, () => false);
  expect([fitsSchema(parse(text)), isRead]).toEqual([isValid, isValid]);
});
