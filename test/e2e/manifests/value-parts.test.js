import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';

const manifest = (item, timeout) => `apiVersion: v1
kind: ConfigMap
metadata:
  name: a
  annotations:
    allow: first, ${item} # office
    config: |
      {
        "timeout": ${timeout},
        "id": 12345678901234567890
      }
`;
const ITEM_EDITS = '--remove-item allow=old --add-item allow=new';
const EDIT = `--match config:.timeout=5 --set config:.timeout:=10 ${ITEM_EDITS}`;
const RULES = `rules:
- match: config:.timeout=5
  set: config:.timeout:=10
  remove-item: allow=old
  add-item: {allow: new}
`;

test.for([
  `-f a.yaml ${EDIT}`,
  `-f a.yaml --nested ${EDIT}`,
  `-k . ${EDIT}`,
  '-f a.yaml --rules rules.yaml',
  `-f a.yaml --table names.csv ${EDIT}`,
])('%s changes only the item and the member', async (args, { local }) => {
  local.write('a.yaml', manifest('old', 5));
  local.write('kustomization.yaml', 'resources: [a.yaml]\n');
  local.write('rules.yaml', RULES);
  local.write('names.csv', 'name,allow-note\na,\n');
  const { code, stderr } = await local.run(`${args} --in-place`);
  expect(code, stderr).toBe(0);
  expect(local.read('a.yaml')).toBe(manifest('new', 10));
});

test('a rule that renames JSON and a later one that breaks it are warned of', async ({ local }) => {
  local.write('a.yaml', manifest('old', 5));
  local.write('rules.yaml', 'rules:\n- {match: config, rename: config=new}\n- {match: new, replace: new=/5/five/}\n');
  expect((await local.run('-f a.yaml --local --rules rules.yaml --dry-run')).stderr).toContain('[json-broken]');
});

test.for(['--add-item deny=a', '--set other:.a=1 --overwrite', '--nested --add-item deny=a'])(
  "%s does not create a key in a patch, where it would hide the base's value",
  async (edit, { local }) => {
    local.write('kustomization.yaml', 'patches:\n- path: a.yaml\n');
    local.write('a.yaml', manifest('old', 5));
    const { code, stderr } = await local.run(`-f . --in-place --match config ${edit}`);
    expect([code, stderr]).toEqual([1, expect.stringContaining('[patch-lacks-value]')]);
    expect(local.read('a.yaml')).toBe(manifest('old', 5));
  },
);
