import { expect } from 'vitest';
import { test } from '../../support/controller.js';
import { edits } from './edits.js';
import { editOf, runChaos } from './run.js';

const firstSeed = Number(process.env.TEST_SEED ?? 1);
const runs = Number(process.env.TEST_CHAOS_RUNS ?? edits.length);
const seeds = Array.from({ length: runs }, (_, index) => firstSeed + index);

/** Without TEST_CHAOS_RUNS, one seed is enough for the history in the cluster. */
const seedsWithTeamHistory = process.env.TEST_CHAOS_RUNS ? seeds : [firstSeed];
const cases = [
  ...seeds.map((seed) => [seed, editOf(seed).name, 'the state folder']),
  ...seedsWithTeamHistory.map((seed) => [seed, editOf(seed).name, 'the clusters']),
];

test.concurrent.for(cases)(
  'seed %i: %s holds through faults, a rival and kills, and is undone from %s',
  { timeout: 240_000 },
  async ([seed, , store], { fleet }) => {
    const { violations, faults, rivalActs, conflicts, kills, edited, restored, patchedInBatches } = await runChaos(
      fleet,
      seed,
      { hasTeamHistory: store === 'the clusters' },
    );
    if (violations.length > 0) expect.fail(violations.join('\n\n'));

    expect(new Set(faults).size, 'kinds of fault').toBeGreaterThanOrEqual(6);
    expect(new Set(rivalActs).size, 'kinds of rival write').toBeGreaterThanOrEqual(5);
    expect(conflicts, 'patches that the server refused as stale').toBeGreaterThan(0);
    expect(new Set(kills)).toEqual(new Set(['SIGKILL', 'SIGINT']));
    expect(edited).toBeGreaterThan(5);
    expect(restored).toBeGreaterThan(0);
    expect(patchedInBatches, 'patches of steps with --batch').toBeGreaterThan(0);
  },
);

test.concurrent('the checks find the harm when patches lose their precondition', { timeout: 240_000 }, async ({
  fleet,
}) => {
  const tamper = ({ isPatch, body }) => isPatch && delete body.metadata.resourceVersion;
  // The rival comes before most patches, so that each kind of harm is done many times whatever the timing.
  const rivalShares = { before: 0.8, after: 0, elsewhere: 0 };
  const report = (await runChaos(fleet, 1, { isKilled: false, tamper, rivalShares })).violations.join('\n');
  expect(report).toMatch(/TEST_SEED=1: \w+ item-\d+: .*patched though it did not match.*\n +\d+ ADDED by the rival/);
  expect(report).toContain('its patch is not the edit of the values that it had');
  expect(report).toContain("undo reverted the rival's change");
});
