import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { name, version } from '../../../package.json';
import { packages as locked } from '../../../package-lock.json';
import { dist } from '../../../scripts/lib/paths.js';

const read = (file) => readFileSync(path.join(dist, file), 'utf8');
const sbom = JSON.parse(read('sbom.cdx.json'));
const names = sbom.components.map((component) => component.name);

test('the SBOM is a CycloneDX document about this version', () => {
  expect(sbom).toMatchObject({
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    metadata: { component: { name, version } },
  });
  const references = sbom.components.map((component) => component['bom-ref']);
  expect(sbom.dependencies).toEqual([{ ref: sbom.metadata.component['bom-ref'], dependsOn: [...new Set(references)] }]);
});

test('each component has the version and the licence that the lockfile has, and a package URL', () => {
  const lockedPackages = Object.entries(locked).map(
    ([folder, entry]) => `${folder.split('node_modules/').at(-1)} ${entry.version} ${entry.license}`,
  );
  for (const component of sbom.components) {
    expect(lockedPackages).toContain(`${component.name} ${component.version} ${component.licenses?.[0].expression}`);
    expect(component.purl).toMatch(/^pkg:npm\/(%40[^@/]+\/)?[^@/]+@[^@/]+$/);
    expect(decodeURIComponent(component.purl)).toBe(`pkg:npm/${component.name}@${component.version}`);
  }
});

test('the SBOM lists indirect dependencies, but no build tool and no package that is replaced by a stub', () => {
  expect(names).toEqual(expect.arrayContaining(['@kubernetes/client-node', 'yaml', 'jsonpath-plus', 'jsep', 'socks']));
  for (const absent of ['rolldown', 'vitest', 'tar', 'openid-client', 'node-fetch'])
    expect(names).not.toContain(absent);
});

test('the SBOM and the licence file list the same packages', () => {
  const notices = read('THIRD-PARTY-LICENSES').split(`\n${'-'.repeat(80)}\n\n`);
  expect(notices.map((notice) => notice.split(' ', 1)[0])).toEqual(names);
});
