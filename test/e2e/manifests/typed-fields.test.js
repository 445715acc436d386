import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';

const widget = (spec) => `apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: a\nspec:\n${spec}`;
const edit = (local, file, ...args) => local.run(['-f', file, '--in-place', '--all', ...args]);

test.for([
  ['.spec.n:=9007199254740993', '  n: 9007199254740992 # why\n', '  n: 9007199254740993 # why\n'],
  ['.spec.n:=1', '  n: "1"\n', '  n: 1\n'],
  ['.spec.n:="1"', '  n: 1\n', '  n: "1"\n'],
  ['.spec.n:=false', '  n: yes\n', '  n: false\n'],
  ['.spec.n:=null', '  a: 1\n  n:\n    b: 2\n', '  a: 1\n'],
  ['.spec.m.n:=null', '  m:\n    n: 1\n', '  m: {}\n'],
  ['.spec.n:=[3,"4",{"a":true}]', '  n:\n  - 1\n  - 2\n  z: 1\n', '  n: [3, "4", {a: true}]\n  z: 1\n'],
  ['.spec.n:=[3]', '  n: [1]\n', '  n: [3]\n'],
  ['.spec.n:={"a":1,"c":{"d":2}}', '  n:\n    a: 1 # why\n    b: 2\n', '  n:\n    a: 1 # why\n    c:\n      d: 2\n'],
  ['.spec.n:={}', '  n:\n    a: 1\n', '  n: {}\n'],
  ['.spec.n:="text"', '  n:\n    a: 1\n', '  n: text\n'],
  ['.spec.n:={"a":1}', '  n: |\n    text\n  z: 1\n', '  n:\n    a: 1\n  z: 1\n'],
  ['.spec.n=a:=1', '  n: b\n', '  n: a:=1\n'],
  [".spec['a:=b']:=1", '  z: 1\n', '  z: 1\n  a:=b: 1\n'],
])('%s changes only that field, and a second run changes nothing', async ([field, before, after], { local }) => {
  // YAML 1.1 reads the key `n` as false.
  const named = (text) => text.replace(/\bn\b/g, 'value');
  local.write('a.yaml', widget(named(before)));
  const { code, stderr } = await edit(local, 'a.yaml', '--overwrite', '--set-field', named(field));
  expect([code, local.read('a.yaml')], stderr).toEqual([0, widget(named(after))]);
  expect((await edit(local, 'a.yaml', '--check', '--set-field', named(field))).code).toBe(0);
});

test('a JSON file stays JSON', async ({ local }) => {
  const object = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'a' }, spec: { a: [1] } };
  local.write('a.json', JSON.stringify(object, null, 2));
  const spec = { a: ['x', { b: 'c' }], d: { e: ['f'] } };
  const fields = Object.entries(spec).map(([key, value]) => `--set-field=.spec.${key}:=${JSON.stringify(value)}`);
  await edit(local, 'a.json', '--overwrite', ...fields);
  expect(JSON.parse(local.read('a.json')).spec).toEqual(spec);
});

test('previews, records and CSV tell "1" from 1', async ({ local }) => {
  local.write('a.yaml', widget('  size: "1"\n'));
  const output = async (...args) =>
    (await edit(local, 'a.yaml', '--dry-run', '--overwrite', '--set-field', '.spec.size:=1', ...args)).stdout;
  expect(JSON.parse(await output('-o', 'jsonl')).changes).toEqual([
    { field: 'spec', key: 'size', from: '1', to: '1', toType: 'number' },
  ]);
  expect(await output('-o', 'csv')).toMatch(/,from,to,from type,to type,.*\n.*,size,1,1,string,number,/);
  expect(await output('-o', 'github')).toContain('.spec.size: "1" → 1');
});

test.for([
  ['.spec.size=2', '.spec.size is a number, not a string; use .spec.size:=JSON'],
  ['.spec.size:=2', 'use --overwrite'],
  ['.spec.enabled:=false', 'use --overwrite'],
  ['.spec.ports.port:=2', 'kubectl set or kubectl patch'],
  ['.spec.template.metadata.labels:={"a":1}', '.spec.template.metadata.labels.a must be a string'],
  ['.spec.wrapped.data:=null', "holds a Secret's data"],
])('%s fails the object', async ([field, message], { local }) => {
  const text = widget(
    '  size: 1\n  enabled: true\n  ports: [{port: 1}]\n  template: {spec: {containers: []}}\n  wrapped: {kind: Secret, data: {a: aHVzaA==}}\n',
  );
  local.write('a.yaml', text);
  const { code, stdout, stderr } = await edit(local, 'a.yaml', '--set-field', field, '-o', 'jsonl');
  expect([code, local.read('a.yaml'), JSON.parse(stdout).reason]).toEqual([1, text, expect.stringContaining(message)]);
  expect(stdout + stderr).not.toContain('aHVzaA');
});

test.for([
  ['.spec.a:=', 'not valid JSON'],
  ['.spec.a:=True', 'not valid JSON'],
  ['.spec.a:=1,2', 'not valid JSON'],
  ['.spec.a:={.metadata.name}', 'not valid JSON'],
  ['.spec.a:={"b":null}', 'null inside'],
  ['.spec.a:={"b":1,"b":2}', 'twice'],
  ['.spec.a:={"__proto__":1}', '__proto__'],
  ['.spec.a:=1e400', 'would be rounded'],
  ['.spec:={}', 'below .spec'],
  ['.spec.ports[0].port:=1', 'kubectl set or kubectl patch'],
])('%s is a usage error', async ([field, message], { local }) => {
  local.write('a.yaml', widget('  z: 1\n'));
  const { code, stderr } = await edit(local, 'a.yaml', '--set-field', field);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('rules may set typed fields, but not a field and also a part of it', async ({ local }) => {
  local.write('a.yaml', widget('  suspend: false\n'));
  const rules = (...fields) =>
    `rules:\n${fields.map((field, index) => `- name: r${index}\n  all: true\n  set-field: '${field}'\n`).join('')}`;
  local.write('rules.yaml', rules('.spec.a:={"b":1}', '.spec.a.c:=2'));
  const run = () => local.run('-f a.yaml --in-place --rules rules.yaml');
  expect((await run()).stderr).toContain('.spec.a is edited as a whole');
  local.write('rules.yaml', rules('.spec.suspend:=true', '.spec.a.c:=2'));
  expect([(await run()).code, local.read('a.yaml')]).toEqual([0, widget('  suspend: true\n  a:\n    c: 2\n')]);
});

test('the removal of a misspelled field gets a warning', async ({ local }) => {
  local.write('a.yaml', widget('  loadBalancerIP: 192.0.2.1\n'));
  const stderrOf = async (name) => (await edit(local, 'a.yaml', '--set-field', `.spec.${name}:=null`)).stderr;
  expect(await stderrOf('loadBalancerIp')).toContain('Did you mean loadBalancerIP?');
  expect(await stderrOf('loadBalancerIP')).not.toContain('Warning');
});
