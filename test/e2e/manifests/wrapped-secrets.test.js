import { describe, expect } from 'vitest';
import { stringify } from 'yaml';
import { test } from '../../support/fixtures.js';

const COPY = 'kubectl.kubernetes.io/last-applied-configuration';
const PASSWORD = 'hunter2';

const withCopy = (object) => ({
  ...object,
  metadata: { ...object.metadata, annotations: { owner: 'a', [COPY]: JSON.stringify(object) } },
});
const object = (apiVersion, kind, rest) => ({ apiVersion, kind, metadata: { name: 'a' }, ...rest });
const secret = withCopy(object('v1', 'Secret', { stringData: { password: PASSWORD } }));
const template = object('template.openshift.io/v1', 'Template', { objects: [secret] });
const fluxPatch = (patch) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', {
    spec: { patches: [{ target: { kind: 'Secret' }, patch: stringify(patch) }] },
  });

describe.for(
  Object.entries({
    'Helm values': { extraObjects: [secret] },
    'a HelmRelease': object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', {
      spec: { values: { extraObjects: [secret] } },
    }),
    'a Template': template,
    'a Template that was applied': withCopy(template),
    'a List': { apiVersion: 'v1', kind: 'List', items: [secret] },
    'an inline patch': fluxPatch(secret),
    'a JSON patch': fluxPatch([{ op: 'add', path: '/metadata/annotations', value: secret.metadata.annotations }]),
    'Helm values in a string': object('argoproj.io/v1alpha1', 'Application', {
      spec: { helm: { values: stringify({ extraObjects: [secret] }) } },
    }),
  }),
)('a Secret in %s', ([, document]) => {
  test('is redacted in every output', async ({ local }) => {
    local.write('f.yaml', stringify(document, { lineWidth: 0 }));
    for (const args of [
      `--match ${COPY}`,
      `--match ${COPY} -o jsonl --show .spec,.objects,.metadata,.stringData`,
      `--match ${COPY} -o sheet`,
      `--match owner --count-by ${COPY}`,
      `--match ${COPY} --copy ${COPY}=backup --dry-run`,
      `--match ${COPY} --remove ${COPY} --dry-run -o csv`,
    ]) {
      const { stdout, stderr } = await local.run(`-f f.yaml --local --nested ${args}`);
      expect(stdout, args).toContain('<redacted>');
      expect(stdout + stderr, args).not.toContain(PASSWORD);
    }
    const { stdout } = await local.run(`-f f.yaml --local --nested --match ${COPY} -o csv`);
    expect(stdout).toMatch(/,,f\.yaml:\d+$/m);
  });
});

test('a template cannot read a wrapped Secret', async ({ local }) => {
  local.write('f.yaml', stringify(template));
  const { code, stdout } = await local.run(
    '-f f.yaml --local --dry-run --set-from a={.objects[0].stringData.password}',
  );
  expect([code, stdout]).toEqual([1, expect.stringContaining('Secret')]);
  expect(stdout).not.toContain(PASSWORD);
});

test('the copy of a wrapped object that only refers to a Secret is shown', async ({ local }) => {
  const gateway = withCopy(object('example.com/v1', 'Gateway', { spec: { ref: { kind: 'Secret', name: 'tls' } } }));
  local.write('f.yaml', stringify({ extraObjects: [gateway] }));
  const { stdout } = await local.run(`-f f.yaml --local --nested --match ${COPY} -o jsonl`);
  expect(JSON.parse(stdout).annotations[COPY]).toBe(gateway.metadata.annotations[COPY]);
});
