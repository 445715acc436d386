import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { root } from '../../../scripts/lib/paths.js';
import { test } from '../../support/controller.js';
import { service, workload } from '../../support/objects.js';

const guide = readFileSync(path.join(root, 'docs/guide.md'), 'utf8');
const codeBlocks = [...guide.matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language, text]) => ({ language, text }));
const firstCodeBlock = (language) => codeBlocks.find((block) => block.language === language).text;

/** A `console` block is a command with its output, and may end with `echo $?`. An `sh` block is only a command. */
function parseStep({ language, text }) {
  if (language === 'sh') return { command: text.trim(), exitCode: 0 };
  const [, command, output, exitCode = 0] = /^\$ (.*?)\n(.*?)(?:\$ echo \$\?\n(\d+)\n)?$/s.exec(text);
  return { command, output, exitCode: Number(exitCode) };
}

/** Leaves out what differs between runs: ids, times, ports, and the order of parallel writes. */
function comparableLines(output) {
  return output
    .replaceAll(/\b[0-9a-f]{8}\b/g, 'ID')
    .replaceAll(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME')
    .replaceAll(/127\.0\.0\.1:\d+/g, 'SERVER')
    .split('\n')
    .sort();
}

// The test servers have no nodes, so no pod can become ready. `--batch` does not wait for a Deployment with no replicas.
const deployment = (name) =>
  workload('Deployment', name, {
    annotations: { owner: 'platform' },
    template: { logs: 'text' },
    spec: { replicas: 0 },
  });

const shopObjects = [
  service('api', { owner: 'team-one' }),
  service('checkout', { owner: 'team-one' }, { labels: { app: 'checkout' } }),
  service('legacy'),
  service('web', { owner: 'team-two' }),
  deployment('api'),
  deployment('web'),
];

/** What the guide asks the reader to do in a spreadsheet. */
function giveLegacyAnOwner(sheet) {
  const rows = sheet.split(/\r?\n/).map((line) => line.split(','));
  rows.find((cells) => cells.some((cell) => /^'?legacy$/.test(cell)))[rows[0].indexOf('owner')] = 'platform';
  return rows.map((cells) => cells.join(',')).join('\n');
}

test('the commands of the guide, run in order, print what it shows', { timeout: 240_000 }, async ({ fleet }) => {
  async function kubectl(args) {
    const { code, stdout, stderr } = await fleet.shell(`kubectl ${args}`);
    expect(code, stderr).toBe(0);
    return stdout;
  }

  // As in the guide, the namespace has the same name in both clusters.
  const { namespace } = fleet.east;
  fleet.define('staging', fleet.east.plane, { namespace });
  fleet.define('prod', fleet.west.plane, { namespace });
  await kubectl('config use-context staging');
  await kubectl(`--context prod create namespace ${namespace}`);
  fleet.write('objects.json', { apiVersion: 'v1', kind: 'List', items: shopObjects });
  for (const context of ['staging', 'prod']) await kubectl(`--context ${context} create -f objects.json`);
  fleet.write('teams.csv', firstCodeBlock('csv'));
  fleet.write('policy.yaml', firstCodeBlock('yaml'));
  cpSync(path.join(root, 'examples/shop'), fleet.path('shop'), { recursive: true });

  const steps = codeBlocks.filter(({ language }) => ['console', 'sh'].includes(language)).map(parseStep);
  for (const { command, output, exitCode } of steps) {
    if (command.includes('--table owners.csv')) fleet.write('owners.csv', giveLegacyAnOwner(fleet.read('owners.csv')));
    const { code, stdout } = await fleet.shell(`exec 2>&1; ${command}`);
    const printed = stdout.replaceAll(namespace, 'shop');
    expect.soft(code, `${command}\n${printed}`).toBe(exitCode);
    if (output !== undefined) expect.soft(comparableLines(printed), command).toEqual(comparableLines(output));
  }

  const values = (context, type, field) =>
    kubectl(`--context ${context} get ${type} -o 'jsonpath={.items[*]${field}}'`);
  expect(await values('staging', 'svc', '.metadata.annotations.owner')).toBe('platform payments platform storefront');
  expect(await values('prod', 'svc', '.metadata.annotations.owner')).toBe('platform payments storefront');
  for (const context of ['staging', 'prod']) {
    expect(await values(context, 'deploy', '.spec.template.metadata.annotations.logs')).toBe('json json');
  }
  expect(fleet.read('shop/base/service.yaml')).toContain('owner: platform');
});
