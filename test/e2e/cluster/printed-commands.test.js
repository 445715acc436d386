import { describe, expect } from 'vitest';
import { HANDOVER, many } from '../../support/fixtures.js';
import { test } from '../../support/fleet.js';
import { otherMachine } from '../../support/other-machine.js';
import { printedCommand } from '../../support/printed-commands.js';
import { loseLocalState, useHistoryNamespace } from '../../support/team-history.js';

// The current context is east.
const seedBoth = ({ east, west }) => Promise.all([east.seed(many(3)), west.seed(many(3))]);

async function savePlanWithTeamHistory(fleet) {
  await seedBoth(fleet);
  await useHistoryNamespace(fleet, [fleet.east, fleet.west]);
  await fleet.run(`cm ${HANDOVER} --contexts east,west --save-plan plan`);
}

async function countEdited({ east, west }) {
  const count = async (cluster) => Object.values(await cluster.owners()).filter((owner) => owner === 'new').length;
  return { east: await count(east), west: await count(west) };
}

async function runPrinted(fleet, purpose, run) {
  const { code } = await fleet.shell(printedCommand(purpose, run));
  return { code, ...(await countEdited(fleet)) };
}

describe('"To finish" edits nothing that the command left out', () => {
  test.concurrent.for([
    ['--contexts west', { east: 1, west: 3 }],
    ['cm item-000 item-001', { east: 2, west: 2 }],
    ['-n WEST', { east: 1, west: 3 }],
  ])('after an earlier step blocks a batch with %s', async ([selection, expected], { fleet }) => {
    await seedBoth(fleet);
    await fleet.run(`cm ${HANDOVER} --contexts east,west --save-plan plan`);
    await fleet.run('--apply-plan plan cm item-000');
    const flags = `${selection.replace('WEST', fleet.west.namespace)} --batch 1 --timeout 1s --wait-for @.metadata.labels.ok`;
    const blocked = await fleet.run(`--apply-plan plan ${flags}`);
    for (const cluster of [fleet.east, fleet.west])
      for (const name of Object.keys(many(3))) await cluster.meddle(name, { labels: { ok: 'yes' } });
    expect([blocked.code, await runPrinted(fleet, 'finish', blocked)]).toEqual([1, { code: 0, ...expected }]);
  });

  test.concurrent.for(['--contexts east', '-n EAST'])(
    'with %s, if its run has since started in another cluster',
    async (selection, { fleet }) => {
      await savePlanWithTeamHistory(fleet);
      const first = await fleet.run(`--apply-plan plan ${selection.replace('EAST', fleet.east.namespace)} --limit 1`);
      await fleet.run('--apply-plan plan --contexts west --limit 1');
      expect(await runPrinted(fleet, 'finish', first)).toEqual({ code: 0, east: 3, west: 1 });
    },
  );
});

test.concurrent('the printed commands go to the cluster that --contexts chose for the plan of one cluster', async ({
  fleet,
}) => {
  await seedBoth(fleet);
  await fleet.run(`cm ${HANDOVER} --context west --save-plan plan`);
  const canary = await fleet.run('--apply-plan plan --contexts west --limit 1');
  expect(await runPrinted(fleet, 'finish', canary)).toEqual({ code: 0, east: 0, west: 3 });
  expect(await runPrinted(fleet, 'undo', canary)).toEqual({ code: 0, east: 0, west: 0 });
});

describe('with a history namespace and no local state, "To undo" undoes the whole run', () => {
  const undone = { code: 0, east: 0, west: 0 };

  test.concurrent.for([
    ['cm --match owner=old --set owner=new --contexts west --journal file'],
    ['--apply-plan plan --contexts west --limit 1', '--apply-plan plan --contexts west'],
    ['--apply-plan plan --contexts west', '--apply-plan plan --contexts east'],
    ['--apply-plan plan --contexts east', '--apply-plan plan --contexts west'],
  ])('after the steps %$, whichever step printed it', { timeout: 120_000 }, async (steps, { fleet }) => {
    await seedBoth(fleet);
    await useHistoryNamespace(fleet, [fleet.east, fleet.west]);
    for (const printingStep of steps.keys()) {
      await fleet.run(`cm ${HANDOVER} --contexts east,west --save-plan plan`);
      const runs = [];
      for (const step of steps) runs.push(await fleet.run(step));
      loseLocalState(fleet);
      expect(await runPrinted(fleet, 'undo', runs[printingStep]), `step ${printingStep}`).toEqual(undone);
    }
  });

  test.concurrent('if the current cluster could not store the part of the step that printed it', async ({ fleet }) => {
    await seedBoth(fleet);
    const name = await useHistoryNamespace(fleet, [fleet.west]);
    const first = await fleet.run(`cm ${HANDOVER} --contexts east,west`);
    await fleet.east.api('POST', '/api/v1/namespaces', { metadata: { name } });
    expect(await runPrinted(fleet, 'finish', first)).toEqual({ code: 0, east: 3, west: 3 });
    loseLocalState(fleet);
    expect(await runPrinted(fleet, 'undo', first)).toEqual(undone);
  });

  test.concurrent.for([
    [['a', 'a,b'], {}],
    [['b', 'a'], { keepsAddresses: true }],
  ])('on a machine with other context names, after steps in %j', async ([steps, options], { fleet }) => {
    await savePlanWithTeamHistory(fleet);
    const other = await otherMachine(fleet, { a: fleet.east, b: fleet.west }, options);
    const runs = [];
    for (const contexts of steps) runs.push(await other.run(`--apply-plan plan --contexts ${contexts}`));
    const inOtherContext = runs[steps.findIndex((contexts) => contexts.includes('b'))];
    const { code } = await other.shell(printedCommand('undo', inOtherContext));
    expect({ code, ...(await countEdited(fleet)) }).toEqual(undone);
  });

  test.concurrent('and names no context if an earlier step edited the current one', async ({ fleet }) => {
    await savePlanWithTeamHistory(fleet);
    await fleet.run('--apply-plan plan --contexts east');
    const second = await fleet.run('--apply-plan plan --contexts west');
    const other = await otherMachine(fleet, { a: fleet.east, b: fleet.west }, { keepsAddresses: true });
    const { code } = await other.shell(printedCommand('undo', second));
    expect({ code, ...(await countEdited(fleet)) }).toEqual(undone);
  });

  test.concurrent('or warns that the kubeconfig lacks another cluster of the plan', async ({ fleet }) => {
    await savePlanWithTeamHistory(fleet);
    const first = await fleet.run('--apply-plan plan --contexts east');
    await fleet.run('--apply-plan plan --contexts west');
    loseLocalState(fleet);
    await fleet.shell('kubectl config delete-context west');
    const { code, stderr } = await fleet.shell(printedCommand('undo', first));
    expect([code, stderr]).toEqual([0, expect.stringMatching(/west.*\[plan-cluster-not-read\]/)]);
  });
});

test.concurrent('an undo in some clusters of a run announces only those', async ({ fleet }) => {
  await seedBoth(fleet);
  const run = await fleet.run(`cm ${HANDOVER} --contexts east,west`);
  const { stderr } = await fleet.shell(`${printedCommand('undo', run)} --contexts west`);
  expect(stderr).toMatch(/^Undoing the run \w+ of \S+ in context "west"/m);
});

test.concurrent.for([
  ['--undo ID --contexts west', 'run-partly-undone'],
  ['--undo last', 'plan-cluster-not-read'],
])('with a history namespace, %s warns that it leaves out a cluster of the run', async ([args, code], { fleet }) => {
  await savePlanWithTeamHistory(fleet);
  const first = await fleet.run('--apply-plan plan --contexts east');
  await fleet.run('--apply-plan plan --contexts west');
  if (args.includes('last')) loseLocalState(fleet);
  const { stderr } = await fleet.run(args.replace('ID', /the run (\w+)/.exec(first.stderr)[1]));
  expect(stderr.match(/\[[a-z-]+\]/g)).toEqual([`[${code}]`]);
});
