import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';

const manifest = (kind, owner, namespace) =>
  `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: a\n${namespace ? `  namespace: ${namespace}\n` : ''}  annotations:\n    owner: ${owner} # kept\n`;

test('a UTF-16 table edits manifests by kind and exact namespace', async ({ local }) => {
  const file = (...owners) =>
    [manifest('Service', owners[0], 'shop'), manifest('Service', owners[1]), manifest('ConfigMap', 'old', 'shop')].join(
      '---\n',
    );
  local.write('m.yaml', file('old', 'old'));
  local.write(
    't.tsv',
    Buffer.from('\uFEFFkind\tnamespace\tname\towner\r\nsvc\tshop\ta\tone\r\nsvc\t\ta\ttwo\r\n', 'utf16le'),
  );
  expect((await local.run('-f m.yaml --in-place --table t.tsv')).code).toBe(0);
  expect(local.read('m.yaml')).toBe(file('one', 'two'));
});

test('a table does not treat a key as absent from a kustomize patch, because the base may have it', async ({
  local,
}) => {
  local.write('o/kustomization.yaml', 'patches:\n  - path: patch.yaml\n');
  local.write('o/patch.yaml', manifest('Service', 'old'));
  local.write('absent.csv', 'match tier,tier\n<none>,1\n');
  local.write('split.csv', 'match owner,selector,owner\nold,app=tax,tax\nold,,money\n');
  expect((await local.records('-f o --local --dry-run --table absent.csv')).records).toEqual([]);
  expect(await local.records('-f o --local --dry-run --table split.csv')).toMatchObject({
    results: { a: 'planned' },
    stderr: expect.stringContaining('To work on the built objects, use -k'),
  });
});
