import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';

const SERVICE = 'apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n  annotations:\n    k: v\n';

test.for([
  ['', 0, 'spec:\n  selector:\n    app: v\n'],
  ['spec:\n  selector: null\n', 1, 'spec:\n  selector: null\n'],
])(
  '--set-field adds a field to a kustomize patch with %j, unless the patch deletes the parent map',
  async ([spec, code, after], { local }) => {
    local.write('o/kustomization.yaml', 'patches:\n- path: patch.yaml\n');
    local.write('o/patch.yaml', SERVICE + spec);
    const run = await local.run('-f o --in-place --match k --set-field .spec.selector.app={.metadata.annotations.k}');
    expect([run.code, local.read('o/patch.yaml')]).toEqual([code, SERVICE + after]);
  },
);

test.for([
  ['.spec.secret.a=x', 1],
  ['.spec.open=x{.spec.secret.b}', 1],
  ['.spec.open=x', 0],
])('in a SOPS file, --set-field %s exits %i', async ([edit, code], { local }) => {
  const sopsMetadata = 'sops:\n  mac: ENC[x]\n  mac_only_encrypted: true\n  encrypted_regex: ^secret$\n';
  local.write('a.yaml', `${SERVICE}spec:\n  secret:\n    b: ENC[y]\n${sopsMetadata}`);
  expect((await local.run(`-f a.yaml --in-place --set-field ${edit}`)).code).toBe(code);
});
