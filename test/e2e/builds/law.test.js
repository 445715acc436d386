import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { choicesOf } from '../../support/builds/choices.js';
import { generateHelmTree } from '../../support/builds/helm-tree.js';
import { followUpOf, generateJob } from '../../support/builds/jobs.js';
import { generateKustomizeTree } from '../../support/builds/kustomize-tree.js';
import { HELM_REFUSALS, KUSTOMIZE_REFUSALS } from '../../support/builds/refusals.js';
import { test } from '../../support/fixtures.js';
import { useOracles } from '../../support/oracles.js';
import { checkJob, openRepository, predict } from './check-law.js';

// To repeat one case, give its seed: TEST_SEED=17 TEST_RUNS=1.
const firstSeed = Number(process.env.TEST_SEED ?? 1);
const runs = Number(process.env.TEST_RUNS ?? 10);
const seedsOf = (count) => Array.from({ length: Math.ceil(count) }, (_, index) => firstSeed + index);

const builders = [
  {
    name: 'kustomize',
    seeds: seedsOf(runs),
    generateTree: generateKustomizeTree,
    refusals: KUSTOMIZE_REFUSALS,
    mostRefused: 0.2,
    install({ env }, skip) {
      if (spawnSync('kubectl', ['kustomize', '--help'], { env }).error) skip('there is no kubectl');
    },
  },
  {
    name: 'Helm',
    seeds: seedsOf(runs / 2),
    generateTree: generateHelmTree,
    refusals: HELM_REFUSALS,
    // No patch can be added to a chart, and many generated jobs aim at a key in a template or at shared values.
    mostRefused: 0.6,
    install: (sandbox, skip) => useOracles(sandbox, skip, 'kubernetes-helm'),
  },
];

/** Draws jobs until one has something to change, and nothing when it is repeated. */
function drawJob(choose, built) {
  const objects = built.flatMap(({ build, objects }) => (build.isNamed ? objects : []));
  for (let draw = 0; draw < 20; draw++) {
    const job = generateJob(choose, objects);
    const { expected, changes } = predict(built, job);
    if (changes.length > 0 && predict(expected, job).changes.length === 0) return { job, changes };
  }
}

/** Draws trees until one builds and has a job. */
async function generateCase(sandbox, choose, generateTree) {
  for (let attempt = 0; attempt < 20; attempt++) {
    rmSync(sandbox.path('work'), { recursive: true, force: true });
    const repository = openRepository(sandbox, generateTree(choose));
    const built = await repository.build();
    if (built.some(({ error }) => error)) continue;
    const drawn = drawJob(choose, built);
    if (drawn) return { repository, built, ...drawn };
  }
  throw new Error('no generated tree builds');
}

describe.for(builders)('with $name', ({ name, seeds, generateTree, refusals, mostRefused, install }) => {
  const outcomes = [];

  test.for(seeds)(
    'seed %i: editing and then building gives what building and then editing does',
    async (seed, { local, skip }) => {
      install(local, skip);
      const choose = choicesOf(name, seed);
      const { repository, built, job, changes } = await generateCase(local, choose, generateTree);
      const first = await checkJob(repository, built, job, refusals, { previews: choose.chance(0.25) });
      outcomes.push(first);

      if (first.reasons || !repository.tree.kustomizations || (!first.addedPatches && choose.chance(0.8))) return;

      // checkJob allows this job no new patch, so it must edit those of the first.
      const written = changes.find(({ to }) => to !== null);
      const followUp =
        written && (await checkJob(repository, first.built, followUpOf(written, job.isNested), refusals));

      // Any other job must work beside the patches that are there now.
      const rebuilt = followUp?.built ?? first.built;
      const other = drawJob(choose, rebuilt);
      if (other) await checkJob(repository, rebuilt, other.job, refusals, { mayAddPatches: true });
    },
  );

  test('few jobs are refused', ({ skip }) => {
    if (outcomes.length === 0) skip('no job has run');
    const refused = outcomes.filter(({ reasons }) => reasons);
    const patched = outcomes.filter(({ addedPatches }) => addedPatches > 0);
    const counts = Object.keys(refusals).map(
      (reason) => `\n  ${refused.filter(({ reasons }) => reasons.includes(reason)).length}: ${reason}`,
    );
    const summary = `${name}: ${outcomes.length} jobs, ${patched.length} added patches, ${refused.length} refused${counts.join('')}`;
    if (process.env.TEST_RUNS) console.log(summary);
    // The constant leaves room for chance in a small sample.
    expect(refused.length, summary).toBeLessThanOrEqual(outcomes.length * mostRefused + 2);
  });
});
