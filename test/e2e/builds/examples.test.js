import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { root } from '../../../scripts/lib/paths.js';
import { parseDocuments } from '../../../src/manifests/read/documents.ts';
import { test } from '../../support/fixtures.js';
import { useOracles } from '../../support/oracles.js';

const copyExamples = (sandbox) => cpSync(path.join(root, 'examples'), sandbox.folder, { recursive: true });

async function builtObject(sandbox, overlay, kind) {
  const { stdout } = await sandbox.exec(`kubectl kustomize shop/${overlay}`);
  return parseDocuments(stdout, overlay).find(({ value }) => value.kind === kind).value;
}

test('haproxy.yaml moves staging, and leaves the Ingress whose production patch adds auth-url', async ({ local }) => {
  copyExamples(local);
  const before = await builtObject(local, 'prod', 'Ingress');
  const migrate = () => local.records('-k shop -R --in-place --rules haproxy.yaml');

  const { code, stderr, records } = await migrate();
  expect(code, stderr).toBe(0);
  expect(records.find(({ build }) => build === 'shop/prod').rules).toContain('needs a person');
  expect(await builtObject(local, 'prod', 'Ingress')).toEqual(before);
  const { metadata, spec } = await builtObject(local, 'staging', 'Ingress');
  expect([spec.ingressClassName, metadata.annotations]).toEqual(['haproxy', { 'haproxy.org/timeout-server': '60s' }]);
  expect((await migrate()).records.filter(({ result }) => result === 'changed')).toEqual([]);
});

test('reorg.csv also changes the pager that only an overlay patches', async ({ local }) => {
  copyExamples(local);
  expect(await local.run('-k shop -R --in-place --table reorg.csv')).toMatchObject({ code: 0 });
  const { metadata } = await builtObject(local, 'prod', 'Service');
  expect(metadata.annotations).toMatchObject({ owner: 'platform', pager: 'platform@example.com' });
});

test("the README's commands for a repository work", async ({ local, skip }) => {
  useOracles(local, skip, 'kubernetes-helm');
  copyExamples(local);
  local.write('charts/shop/Chart.yaml', 'apiVersion: v2\nname: shop\nversion: 1.0.0\n');
  local.write(
    'charts/shop/templates/a.yaml',
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  annotations: {{- toYaml .Values.annotations | nindent 4 }}\n',
  );
  local.write('prod.yaml', 'annotations:\n  owner: team-one\n');
  const [, commands] = /^```sh\n(kubectl annotate-where -k .*?)^```/ms.exec(
    readFileSync(path.join(root, 'README.md'), 'utf8'),
  );

  const { code, stderr } = await local.shell(`set -e\n${commands}`);
  expect(code, stderr).toBe(0);
  for (const file of ['shop/base/service.yaml', 'prod.yaml', 'deploy/services.yaml']) {
    expect(local.read(file)).toContain('owner: platform');
  }
});
