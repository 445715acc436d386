import { createDeployments } from './deployments.js';
import { diceOf } from './dice.js';
import { edits } from './edits.js';
import { startFaults } from './faults.js';
import { Operator } from './operator.js';
import { startRival } from './rival.js';
import { startTeamHistory } from './team-history.js';
import { saidOf, violationsOf } from './violations.js';
import { watch } from './watch.js';

const CONTEXTS = ['east', 'west'];

export const editOf = (seed) => edits[seed % edits.length];

/** Edits both clusters amid faults, finishes and undoes that, and returns what was wrong and what took place. */
export async function runChaos(fleet, seed, { isKilled = true, hasTeamHistory = false, ...proxying } = {}) {
  const dice = diceOf(seed);
  const edit = editOf(seed);
  const teamHistory = hasTeamHistory ? await startTeamHistory(fleet, CONTEXTS) : undefined;
  const operator = new Operator(fleet, dice, { isKilled, betweenSteps: revertOneChange, teamHistory });
  const { steps } = operator;
  const sites = await Promise.all(
    CONTEXTS.map(async (context) => {
      const endWatch = await watch(fleet[context], context);
      const deployments = await createDeployments(fleet[context], context, edit);
      const rival = await startRival(fleet[context], dice.for(context), edit);
      const options = { dice: dice.for(context), rival, currentStep: () => steps.at(-1), ...proxying };
      return { context, endWatch, deployments, rival, ...(await startFaults(fleet[context], options)) };
    }),
  );
  const drain = () => Promise.all(sites.map((site) => site.drain()));
  function revertOneChange({ number, records, journal }) {
    // A kill loses the cluster's last batch of results. A change that is set back then looks like one that was never made.
    const isKnown = (uid) => !teamHistory || journal.some((line) => line.uid === uid && line.result === 'changed');
    const changed = records.filter(
      ({ kind, uid, result, changes }) =>
        isKnown(uid) && kind === 'ConfigMap' && result === 'changed' && changes.some(({ key }) => key === 'owner'),
    );
    const record = dice.for(number).pick('revert', changed);
    return sites.find(({ context }) => context === record?.context)?.rival.revert(record);
  }

  if (edit.file) fleet.write(...edit.file);
  await operator.edit(`${edit.args} --contexts ${CONTEXTS}`);
  // No undo can take back a patch that lands after it.
  await drain();
  const afterEdit = await Promise.all(sites.map(({ deployments }) => deployments.violationsAfter('edit', steps)));
  await operator.undo();
  await drain();
  const afterUndo = await Promise.all(sites.map(({ deployments }) => deployments.violationsAfter('undo', steps)));

  const objects = (await Promise.all(sites.map(objectsOf))).flat();
  const patches = (phase) => objects.flatMap(({ versions }) => versions).filter(({ step }) => step?.phase === phase);
  const ofConfigMaps = objects.flatMap((object) => {
    const violations = violationsOf(object, steps, edit);
    return violations.length > 0 ? describe(seed, object, violations, steps) : [];
  });
  const ofDeployments = [...afterEdit, ...afterUndo].flat().map((violation) => `TEST_SEED=${seed}: ${violation}`);
  return {
    violations: [...ofConfigMaps, ...ofDeployments],
    faults: sites.flatMap(({ injected }) => injected),
    rivalActs: sites.flatMap(({ rival }) => rival.acts),
    conflicts: sites.flatMap(({ conflicts }) => conflicts()).length,
    kills: steps.flatMap(({ killedBy }) => killedBy ?? []),
    edited: patches('edit').length,
    restored: patches('undo').length,
    patchedInBatches: sites
      .flatMap(({ senders }) => [...senders.values()])
      .filter(({ args }) => args.includes('--batch')).length,
  };
}

async function objectsOf({ endWatch, senders, lostReplies }) {
  return (await endWatch()).map((object) => ({
    ...object,
    versions: object.versions.map((version) => ({
      ...version,
      step: senders.get(version.resourceVersion),
      lostReply: lostReplies.get(version.resourceVersion),
    })),
  }));
}

function describe(seed, { context, name, uid, versions }, violations, steps) {
  const history = versions.map(({ type, resourceVersion, annotations, step, lostReply }) => {
    const author = step ? `step ${step.number}${lostReply ? ' (reply lost)' : ''}` : 'the rival';
    return `  ${resourceVersion} ${type} by ${author}: ${JSON.stringify(annotations)}`;
  });
  const accounts = steps.flatMap((step) => {
    const { record, entry, result = 'no result' } = saidOf(uid, step);
    return [
      `  step ${step.number} (${step.killedBy ?? `exit ${step.code}`}): ${step.args}`,
      record ? `    printed ${record.result} ${record.reason ?? JSON.stringify(record.changes)}` : [],
      entry ? `    journalled ${result} ${JSON.stringify(entry.changes)}` : [],
    ].flat();
  });
  return [`TEST_SEED=${seed}: ${context} ${name}: ${violations.join('; ')}`, ...history, ...accounts].join('\n');
}
