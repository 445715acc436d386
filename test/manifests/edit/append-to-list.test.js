import { expect, test } from 'vitest';
import { appendToList } from '../../../src/manifests/edit/append-to-list.ts';

test.for([
  ['a new list', 'a:\n- x\n# end\n', 'a:\n- x\nlist:\n- k: v\n# end\n'],
  ['a new list, indented like the first one', '---\na:\n  - x\n', '---\na:\n  - x\nlist:\n  - k: v\n'],
  ['a list in the middle', 'list:\n  - x # note\n\n# next\nb: c\n', 'list:\n  - x # note\n  - k: v\n\n# next\nb: c\n'],
  ['a list that ends in a block', 'list:\n- p: |-\n    text\nb: c\n', 'list:\n- p: |-\n    text\n- k: v\nb: c\n'],
  ['an empty list', 'list: [] # none\n', 'list: # none\n- k: v\n'],
  ['a null', 'list:\nb: c\n', 'list:\n- k: v\nb: c\n'],
  [
    'CRLF with a byte order mark and no final line break',
    '\uFEFFa: b\r\nc: d',
    '\uFEFFa: b\r\nc: d\r\nlist:\r\n- k: v',
  ],
  ['a block with no final line break', 'list:\n- p: |\n    text', 'list:\n- p: |\n    text\n- k: v'],
  ['a list in brackets', 'list: [x]\n', 'list: [x, {"k":"v"}]\n'],
  ['JSON', '{\n  "a": "b"\n}\n', '{\n  "a": "b",\n  "list": [{"k":"v"}]\n}\n'],
])('appends to %s', ([, before, after]) => {
  expect(appendToList(before, 'list', [{ k: 'v' }])).toBe(after);
});

test('a list that an alias shares is left alone', () => {
  expect(appendToList('list: &shared\n- x\nother: *shared\n', 'list', ['y'])).toBeUndefined();
});
