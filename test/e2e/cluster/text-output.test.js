import { describe, expect } from 'vitest';
import { countOf, HANDOVER, many } from '../../support/fixtures.js';
import { test } from '../../support/fleet.js';
import { workload } from '../../support/objects.js';
import { printedCommand } from '../../support/printed-commands.js';

const runIdOf = ({ stderr }) => /the run ([\da-f]{8})\./.exec(stderr)[1];
const warningsOf = ({ stderr }) => stderr.match(/^Warning: .*/gm) ?? [];
const HELM_RELEASE = { 'meta.helm.sh/release-name': 'shop' };

describe('objects that do not change', () => {
  const edit = 'cm --match owner --set owner=old';
  const seedOneChange = (cluster, unchangedCount) => cluster.seed({ ...many(unchangedCount), odd: { owner: 'x' } });

  test('are only counted in a large run', async ({ cluster }) => {
    await seedOneChange(cluster, 40);
    const preview = await cluster.run(`${edit} --dry-run`);
    expect(preview.stdout).toBe('configmap/odd\n  - owner: x\n  + owner: old\n');
    expect(preview.stderr).toContain('Not listed: 40 unchanged. To list them, add -v 1.\n');
    for (const flags of ['-v 1', '--show owner', '-o jsonl']) {
      const { stdout, stderr } = await cluster.run(`${edit} --dry-run ${flags}`);
      expect([stdout.match(/unchanged/g).length, stderr.includes('Not listed')], flags).toEqual([40, false]);
    }

    const write = await cluster.run(edit);
    expect(write.stdout).toBe('configmap/odd annotated\n');
    expect(write.stderr).toContain('1 changed, 40 unchanged');
  });

  test('are listed in a small run', async ({ cluster }) => {
    await seedOneChange(cluster, 29);
    const { stdout, stderr } = await cluster.run(edit);
    expect([stdout.match(/unchanged/g).length, stderr.includes('Not listed')]).toEqual([29, false]);
  });

  test('are listed in a large run if a rule with no edit found them', async ({ cluster }) => {
    await cluster.seed({ ...many(40), odd: { owner: 'old', note: 'x' } });
    cluster.write('rules.yaml', 'rules:\n- {match: owner, set: owner=old}\n- {name: has a note, match: note}\n');
    expect((await cluster.run('cm --rules rules.yaml')).stdout).toMatch(/^configmap\/odd \w+ \[has a note\]\n$/);
  });

  test('are counted with their reason after a stopped batch', async ({ cluster }) => {
    const names = Object.keys(many(35));
    await cluster.create(...names.map((name) => workload('Deployment', name, { annotations: { owner: 'old' } })));
    const { code, stdout, stderr } = await cluster.run(`deploy ${HANDOVER} --batch 1 --timeout 1s`);
    expect([code, stdout]).toEqual([1, expect.stringMatching(/^deployment.apps\/\S+ annotated\n$/)]);
    expect(stderr).toMatch(/34 objects skipped: .*1 changed, 34 skipped/s);
  });
});

describe('the printed commands', () => {
  for (const journalFlag of ['', '--journal canary.jsonl']) {
    test(`of a canary also undo the later steps ${journalFlag}`, async ({ cluster }) => {
      await cluster.seed(many(3));
      const canary = await cluster.run(`cm ${HANDOVER} --limit 1 ${journalFlag}`);
      const id = runIdOf(canary);
      expect(printedCommand('undo', canary)).toBe(`kubectl annotate-where --undo ${id}`);
      expect(printedCommand('finish', canary)).toBe(
        `kubectl annotate-where --apply-plan ${journalFlag ? 'canary.jsonl' : id}`,
      );
      await cluster.shell(printedCommand('finish', canary));
      expect(countOf(await cluster.owners(), 'new')).toBe(3);

      const undo = await cluster.shell(printedCommand('undo', canary));
      expect([undo.code, countOf(await cluster.owners(), 'old')]).toEqual([0, 3]);
      expect(undo.stderr).toContain(`Undoing the run ${id} of `);
    });
  }

  test('name the journal if the state folder cannot list it', async ({ cluster }) => {
    await cluster.seed(many(1));
    cluster.write('not-a-folder', '');
    const withoutState = (command) => cluster.shell(`XDG_STATE_HOME=$PWD/not-a-folder ${command}`);
    const run = await withoutState(`kubectl annotate-where cm ${HANDOVER} --journal run.jsonl`);
    expect(printedCommand('undo', run)).toBe('kubectl annotate-where --undo run.jsonl');
  });

  test('finish only the part of a plan that the step was given', async ({ cluster }) => {
    await cluster.seed({ a: { owner: 'old' }, b: { owner: 'old' }, c: { owner: 'old' }, d: { owner: 'old' } });
    await cluster.run(`cm ${HANDOVER} --save-plan plan`);
    const first = await cluster.run('--apply-plan plan cm a b --limit 1');
    await cluster.run('--apply-plan plan cm c d --limit 1');
    await cluster.shell(printedCommand('finish', first));
    expect(await cluster.owners()).toEqual({ a: 'new', b: 'new', c: 'new', d: 'old' });
  });
});

describe('a warning about the edit', () => {
  const helmObjects = Object.fromEntries([...'abcd'].map((name) => [name, { owner: 'old', ...HELM_RELEASE }]));
  const inFull = expect.stringContaining('managed by Helm');

  for (const nextStep of ['--apply-plan plan', 'the printed command']) {
    test(`is one line in a later step with ${nextStep}`, async ({ cluster }) => {
      await cluster.seed(helmObjects);
      await cluster.run(`cm ${HANDOVER} --save-plan plan`);
      const canary = await cluster.run('--apply-plan plan --limit 1');
      expect(warningsOf(canary)).toContainEqual(inFull);
      const command = nextStep.startsWith('--')
        ? `kubectl annotate-where ${nextStep}`
        : printedCommand('finish', canary);

      for (const flags of ['--dry-run', '--limit 1 -v 1'])
        expect(warningsOf(await cluster.shell(`${command} ${flags}`)), flags).toContainEqual(inFull);
      const stopped = await cluster.shell(`${command} --warnings-as-errors=helm-managed`);
      expect([stopped.code, warningsOf(stopped)]).toEqual([1, expect.arrayContaining([inFull])]);

      expect(warningsOf(await cluster.shell(command))).toEqual([
        'Warning: as in an earlier step of this run: helm-managed (2 objects). To read more, add -v 1.',
      ]);
    });
  }

  test('is printed in full in a later step if no earlier step had it', async ({ cluster }) => {
    await cluster.seed(many(1));
    await cluster.seed({ z: { owner: 'old' } });
    const canary = await cluster.run(`cm ${HANDOVER} --limit 1`);
    await cluster.meddle('z', { annotations: HELM_RELEASE });
    expect(warningsOf(await cluster.shell(printedCommand('finish', canary)))).toEqual([inFull]);
  });

  test('is printed in full in a later step if the earlier step had only the same code', async ({ cluster }) => {
    for (const name of ['ansible', 'terraform']) {
      cluster.write('a.json', {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name, annotations: { owner: 'old' } },
      });
      await cluster.shell(`kubectl apply --server-side --field-manager=${name} -f a.json`);
    }
    await cluster.run(`cm ${HANDOVER} --save-plan plan`);
    await cluster.run('--apply-plan plan cm ansible');
    expect(warningsOf(await cluster.run('--apply-plan plan'))).toEqual([expect.stringContaining('"terraform"')]);
  });

  test('is printed once if Helm both deployed the object and owns the key', async ({ cluster }) => {
    const metadata = { name: 'a', annotations: { owner: 'old', ...HELM_RELEASE } };
    cluster.write('a.json', { apiVersion: 'v1', kind: 'ConfigMap', metadata });
    await cluster.shell('kubectl apply --server-side --field-manager=helm -f a.json');
    expect(warningsOf(await cluster.run(`cm ${HANDOVER} --dry-run`))).toEqual([
      expect.stringContaining('[applier-owns-key]'),
    ]);
    // A pipeline that fails on the general warning must still fail.
    const stopped = await cluster.run(`cm ${HANDOVER} --warnings-as-errors=helm-managed`);
    expect([stopped.code, warningsOf(stopped)]).toEqual([1, expect.arrayContaining([inFull])]);
  });

  test('does not advise --batch to a run that has it', async ({ cluster }) => {
    await cluster.create(workload('Deployment', 'a', { template: { logs: 'text' } }));
    const edit = 'deploy --pod-template --match logs --set logs=json --dry-run';
    expect((await cluster.run(edit)).stderr).toContain('add --batch');
    expect((await cluster.run(`${edit} --batch 1`)).stderr).toMatch(/^(?!.*add --batch).*\[pods-restart\]/s);
  });

  test('names its contexts and its example in the order given, whichever cluster answers first', async ({ fleet }) => {
    for (const cluster of [fleet.east, fleet.west]) await cluster.seed({ a: HELM_RELEASE });
    await fleet.run('cm a --contexts west,east --set owner=new --save-plan plan');
    await fleet.west.proxy(() => new Promise((resolve) => setTimeout(resolve, 200)));
    for (const args of ['cm a --contexts west,east --set owner=new', '--apply-plan plan --contexts west,east']) {
      expect((await fleet.run(`${args} --dry-run`)).stderr, args).toMatch(
        /contexts west, east: 2 objects: managed by Helm.*\n.*For example: configmap\/a \(.*context west/,
      );
    }
  });
});

test('an undo does not advise changing the chart, because it restores what Helm deployed', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old', ...HELM_RELEASE } });
  await cluster.run(`cm ${HANDOVER}`);
  const undo = await cluster.run('--undo last --warnings-as-errors');
  expect([undo.code, warningsOf(undo)]).toEqual([0, []]);
});

test('--pod-template says how to select by a key that only the workloads have', async ({ cluster }) => {
  await cluster.create(workload('Deployment', 'a', { annotations: { owner: 'old' } }));
  const edit = 'deploy --pod-template --set inject=true --dry-run';
  const { stderr } = await cluster.run(`${edit} --match owner=old`);
  expect(stderr).toMatch(/no pod template has the annotation owner.*\[key-only-on-workload\]/);
  const [, suggested] = /such as (--where '.*')/.exec(stderr);
  const corrected = await cluster.shell(`kubectl annotate-where ${edit} ${suggested.replace('VALUE', 'old')}`);
  expect(corrected.stdout).toBe('deployment.apps/a\n  + pod template inject: true\n');

  // Copying the key to the template is a reason to select by its absence.
  const copy = "deploy --pod-template --match '!owner' --set-from 'owner={.metadata.annotations.owner}' --dry-run";
  expect((await cluster.shell(`kubectl annotate-where ${copy}`)).stderr).not.toContain('key-only-on-workload');
});
