import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseYaml } from '../../../src/formats/yaml.ts';
import { editText, HEAD } from '../../support/manifests.js';

const withMetadata = (lines) => `${HEAD}metadata:\n  name: a\n${lines}data: {}\n`;
const withAnnotations = (lines) => withMetadata(`  annotations:\n${lines}`);
const sharedValue = (details) => ({ code: 'yaml-value-shared', details });

test.for([
  ['--set a=2', "    a:   '1'  # why\n", "    a:   '2'  # why\n"],
  ["--set a=it's", "    a: 'x'\n", "    a: 'it''s'\n"],
  ['--set a=y2', '    a: "x"\n', '    a: "y2"\n'],
  ['--set a=1.2.3', '    a: x\n', '    a: 1.2.3\n'],
  ['--set a=on', '    a: x\n', '    a: "on"\n'],
  ['--set a=x', '    a: # why\n', '    a: x # why\n'],
  ['--set a=x', '    a: one\n      two\n    b: c\n', '    a: x\n    b: c\n'],
  ['--set a=x', '    a: 1\n    a: 2\n', '    a: 1\n    a: x\n'],
  ['--set on=x', '    a: b # why\n    # last\n', '    a: b # why\n    "on": x\n    # last\n'],
  ['--rename a=z', '    # above\n    a: x # why\n    b: y1\n', '    # above\n    z: x # why\n    b: y1\n'],
  ['--rename a=m --copy a=z', '    a: x # why\n', '    m: x # why\n    z: x\n'],
  ['--remove a', '    # above\n    a: |\n      x\n\n    b: c\n', '    # above\n\n    b: c\n'],
  ['--remove a --set b=c', '    a: x\n', '    b: c\n'],
  [
    '--replace a=/two/2/',
    '    a: | # why\n      one\n      \ttwo \n\n    b: c\n',
    '    a: | # why\n      one\n      \t2 \n\n    b: c\n',
  ],
  ['--replace a=/x/z/', '    a: |+\n      x\n\n    b: c\n', '    a: |+\n      z\n\n    b: c\n'],
  ['--set a=z', '    a: >-\n      x\n', '    a: >-\n      z\n'],
  ['--set a=', '    a: | # why\n      x \n', '    a: "" # why\n'],
  ['--set b=c', '    a: |\n      x\n        \n', '    a: |\n      x\n        \n    b: c\n'],
  ['--set b=c', "    a: '[\n      1\n    ]'\n    b: x\n", "    a: '[\n      1\n    ]'\n    b: c\n"],
  ['--set b=c', '    a: &shared x\n    b: *shared\n', '    a: &shared x\n    b: c\n'],
  ['--rename a=b', '    a: true # why\n', '    b: "true" # why\n'],
  ['--rename a=b', '    a:\n', '    b: ""\n'],
  ['--copy a=b', '    a: 1.10\n', '    a: 1.10\n    b: "1.10"\n'],
])('%s changes only what it must in the annotations %j', async ([args, before, after]) => {
  expect(await editText(withAnnotations(before), args)).toBe(withAnnotations(after));
});

test.for([
  ['--set a=b', '', '  annotations:\n    a: b\n'],
  ['--set a=b', '  annotations: # why\n', '  annotations: # why\n    a: b\n'],
  ['--set a=b', '  annotations: null\n', '  annotations:\n    a: b\n'],
  ['--set a=b', '  annotations: {} # why\n', '  annotations: # why\n    a: b\n'],
  ['--set a=b', '  annotations: # why\n    {}\n', '  annotations: # why\n    a: b\n'],
  [
    '--set a=b --set-label c=d',
    '  annotations:\n    x: z\n',
    '  annotations:\n    x: z\n    a: b\n  labels:\n    c: d\n',
  ],
  ['--remove a', '  annotations:\n    # kept\n    a: b\n', '    # kept\n'],
  ['--remove a', '  annotations: {a: b}\n', ''],
  ['--remove a --set c=d,e', '  annotations: { x: z, a: b }\n', '  annotations: { x: z, c: "d,e" }\n'],
  ['--set c=d', '  annotations: {\n    a: b, # why\n  }\n', '  annotations: {\n    a: b, # why\n    c: d,\n  }\n'],
])('%s changes only what it must in the metadata %j', async ([args, before, after]) => {
  expect(await editText(withMetadata(before), args)).toBe(withMetadata(after));
});

test('a pod template with no metadata gets it, indented like the rest of the file', async () => {
  const before =
    'apiVersion: apps/v1\nkind: Deployment\nmetadata:\n    name: a\nspec:\n    template:\n        spec: {}';
  const after = await editText(before, '--pod-template --set a=b');
  expect(after).toBe(`${before}\n        metadata:\n            annotations:\n                a: b`);
  expect(await editText(after, '--pod-template --remove a')).toBe(before);
});

test.for([
  ['--set-label a=x', '  labels: &l\n    a: b\n  annotations: *l\n', sharedValue({ through: 'anchor', anchor: 'l' })],
  ['--set a=x', '  annotations:\n    a: &v b\n  labels:\n    a: *v\n', sharedValue({ through: 'anchor', anchor: 'v' })],
  ['--set c=x', '  annotations: &m {a: b}\n  labels: {<<: *m}\n', sharedValue({ through: 'anchor', anchor: 'm' })],
  ['--set a=x', '  labels: &l {a: b}\n  annotations: {a: c, <<: *l}\n', sharedValue({ through: 'merge', name: 'a' })],
  ['--set a=x', '  annotations: &m {b: c}\n  labels: {a: z, <<: *m}\n', sharedValue({ through: 'merge', name: 'a' })],
  ['--set a=x', '  annotations: [a]\n', { code: 'yaml-not-a-map', details: { name: 'annotations' } }],
])('%s fails on %j', async ([args, lines, reason]) => {
  expect(await editText(withMetadata(lines), args)).toEqual(reason);
});

test.for([
  ['a tag would decode the new value', '    a: !!binary aGk=\n', '--set a=aG8='],
  ['a tag would keep the new value a number', '    a: !!int 3\n', '--set a=4'],
])('parsing the edited text again rejects an edit where %s', async ([, lines, args]) => {
  expect(await editText(withAnnotations(lines), args)).toEqual({
    code: 'yaml-edit-unsafe',
    details: { why: 'changes too much' },
  });
});

test('40 levels of merges that each use the previous level twice do not take exponential time', async () => {
  const levels = Array.from({ length: 40 }, (_, n) => `l${n + 1}: &l${n + 1} {<<: [*l${n}, *l${n}]}\n`).join('');
  const text = `l0: &l0 {a: b}\n${levels}${withAnnotations('    <<: *l40\n')}`;
  expect(await editText(text, '--set c=d')).toBe(text.replace('data: {}', '    c: d\ndata: {}'));
  expect(await editText(text, '--remove a')).toBe(`l0: &l0 {a: b}\n${levels}${withMetadata('')}`);
});

const keys = ['a', 'b', 'c', 'x.io/d'];
const value = fc.oneof(
  fc.string({ unit: fc.constantFrom(...'ab1 :#\'"\n\t-{},é\\') }),
  fc.constantFrom('true', '0080', 'null', '~', '1.10'),
);
const edits = fc.dictionary(fc.constantFrom(...keys), fc.option(value), { minKeys: 1 });
const argsFor = (wanted) =>
  Object.entries(wanted).map(([key, to]) => (to === null ? `--remove=${key}` : `--set=${key}=${to}`));
const expectedAnnotations = (before, wanted) =>
  Object.fromEntries(Object.entries({ ...before, ...wanted }).filter(([, to]) => to !== null));

const withNullAsEmpty = (map) => Object.fromEntries(Object.entries(map).map(([key, text]) => [key, text ?? '']));

test('in YAML, every byte outside the edited entries stays the same', async () => {
  const valueText = fc.constantFrom(
    ' plain',
    '   spaced  # why',
    " 'single'",
    ' "double" # why',
    ' |\n>one\n>two',
    ' >- # why\n>folded',
    ' long\n>plain',
    '',
  );
  const entry = fc.record({ key: fc.constantFrom(...keys), valueText, above: fc.constantFrom('', '\n', '# above\n') });
  const layout = fc.record({
    indent: fc.constantFrom(' ', '  ', '    '),
    eol: fc.constantFrom('\n', '\r\n'),
    tail: fc.constantFrom('', '\n# end\n', 'data:\n  z: [1,  2] # kept\n'),
  });

  await fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(entry, { selector: ({ key }) => key }),
      layout,
      edits,
      async (entries, { indent, eol, tail }, wanted) => {
        const lineOf = ({ key, valueText: text }) =>
          `${indent}${indent}${key}:${text.replaceAll('\n>', `\n${indent.repeat(3)}`)}\n`;
        const head = `# top\n${HEAD}metadata:\n${indent}name:  "a"\n${indent}annotations:\n${indent}${indent}keep: me\n`;
        const before = (head + entries.map((item) => item.above + lineOf(item)).join('') + tail).replaceAll('\n', eol);
        const after = await editText(before, argsFor(wanted));

        const original = withNullAsEmpty(parseYaml(before).metadata.annotations);
        expect(withNullAsEmpty(parseYaml(after).metadata.annotations)).toEqual(expectedAnnotations(original, wanted));

        const editedEntry = new RegExp(
          `^${indent}${indent}(${Object.keys(wanted).join('|')}):.*${eol}((${eol})*${indent.repeat(3)}.*${eol})*`,
          'gm',
        );
        expect(after.replace(editedEntry, '')).toBe(before.replace(editedEntry, ''));
      },
    ),
  );
});

test('edited JSON is formatted exactly as JSON.stringify would format it', async () => {
  const annotations = fc.option(fc.dictionary(fc.constantFrom(...keys), value));
  await fc.assert(
    fc.asyncProperty(annotations, edits, fc.constantFrom(0, 2, 4, '\t'), async (before, wanted, indent) => {
      const print = (map) =>
        JSON.stringify(
          { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', annotations: map }, data: {} },
          null,
          indent,
        );
      const after = await editText(print(before), argsFor(wanted));
      const stored = JSON.parse(after).metadata.annotations;
      expect(stored ?? {}).toEqual(expectedAnnotations(before, wanted));
      expect(after).toBe(print(stored));
    }),
  );
});
