import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { root } from '../../scripts/lib/paths.js';
import { test } from '../support/fixtures.js';
import { configMap, service, workload } from '../support/objects.js';

const sections = readFileSync(path.join(root, 'docs/recipes.md'), 'utf8').split(/^## /m);
const recipes = sections.flatMap((section) => {
  const blocks = [...section.matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block);
  return blocks.length > 0 ? [[section.split('\n')[0], blocks.join('')]] : [];
});

const ALL = 'svc,deploy,cm';

/** What each recipe must leave behind. */
const checks = {
  async 'Reorganise from a spreadsheet'(cluster) {
    expect(await cluster.owners(ALL)).toEqual({
      api: 'platform',
      mail: 'ops@acme.com',
      web: 'platform',
      settings: 'platform',
    });
  },
  async 'Hand over a Deployment for good'(cluster) {
    expect(await cluster.owners('deploy,rs')).toEqual({ web: 'new-team', 'web-1': 'new-team' });
  },
  async 'Change a mail domain'(cluster) {
    expect(await cluster.owners(ALL)).toMatchObject({ api: 'team-one', mail: 'ops@acme.io' });
  },
  async 'Change a key prefix'(cluster) {
    const moved = { owner: 'team-one', 'new.io/tier': '1' };
    expect(await cluster.annotations('svc,deploy')).toEqual({
      api: moved,
      web: moved,
      mail: { owner: 'ops@acme.com' },
    });
  },
  async 'Let Helm adopt objects'(cluster) {
    expect(await cluster.annotations(`${ALL} -l app.kubernetes.io/managed-by=Helm`)).toEqual({
      api: expect.objectContaining({ 'meta.helm.sh/release-name': 'shop' }),
    });
  },
  'Make owners selectable by the server'(_cluster, stdout) {
    expect(stdout).toBe('configmap/settings annotated\nconfigmap/settings\n');
  },
  async 'Change a flag on pods'(cluster) {
    expect((await cluster.get('deploy web')).spec.template.metadata.annotations).toEqual({
      'sidecar.istio.io/inject': 'true',
    });
  },
  async 'Migrate from CI'(cluster, _stdout, script) {
    expect(await cluster.owners(ALL)).toMatchObject({ api: 'new-team', settings: 'new-team', web: 'team-one' });
    expect(await cluster.shell(script)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('unexpected number'),
    });
  },
  async 'Run another command on the matches'(cluster) {
    expect([(await cluster.get('deploy web')).spec.replicas, await cluster.owners('svc -l audited=yes')]).toEqual([
      2,
      { api: 'team-one' },
    ]);
  },
  'Migrate a repository'(cluster) {
    expect(cluster.read('deploy/services.yaml')).toContain('owner: "new-team"');
  },
};

test.for(recipes)('the recipe "%s" works', async ([title, script], { cluster, skip }) => {
  if (script.includes('jq ') && (await cluster.shell('command -v jq')).code !== 0) skip('jq is not installed');
  const annotations = { owner: 'team-one', 'old.io/tier': '1' };
  await cluster.create(
    service('api', annotations, { labels: { app: 'shop' } }),
    service('mail', { owner: 'ops@acme.com' }),
    workload('Deployment', 'web', { annotations, template: { 'sidecar.istio.io/inject': 'false' } }),
    workload('ReplicaSet', 'web-1', { annotations }),
    configMap('settings', { owner: 'team-one' }),
  );
  cluster.write('teams.csv', 'Old,New\nteam-one,platform\n');
  cpSync(path.join(root, 'examples/deploy'), cluster.path('deploy'), { recursive: true });

  const { code, stdout, stderr } = await cluster.shell(`set -e\n${script}`);
  expect(code, stderr).toBe(0);
  await checks[title](cluster, stdout, script);
});
