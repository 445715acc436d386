import { expect, test } from 'vitest';
import { competingManagerAdvisor } from '../../src/advisors/competing-managers.ts';
import { LAST_APPLIED } from '../../src/model/keys.ts';
import { configMapWith, ownerChange, runAdvisor } from './run-advisor.js';

const advisor = competingManagerAdvisor('kubectl-annotate-where');

function appliedBy(manager, key = 'owner') {
  const fieldsV1 = { 'f:metadata': { 'f:annotations': { [`f:${key}`]: {} } } };
  return configMapWith({ managedFields: [{ manager, operation: 'Apply', apiVersion: 'v1', fieldsV1 }] });
}

test.for(['new', null])('changing a key of a server-side applier to %s gets a warning', async (to) => {
  expect(await runAdvisor(advisor, [appliedBy('helm')], { changes: [{ ...ownerChange, to }] })).toMatchObject([
    { code: 'applier-owns-key', details: { key: 'owner', manager: 'helm', isRemoved: to === null } },
  ]);
});

test('a key that is given back to its applier gets a different warning', async () => {
  const handsBack = [{ field: 'annotations', key: 'owner', manager: 'helm', apiVersion: 'v1' }];
  expect(await runAdvisor(advisor, [appliedBy('helm')], { patchDetails: { handsBack } })).toMatchObject([
    { code: 'applier-keeps-key', details: { managers: ['helm'] } },
  ]);
});

test('last-applied-configuration gets a warning only if it has another value', async () => {
  const appliedWith = (owner) =>
    configMapWith({ annotations: { [LAST_APPLIED]: JSON.stringify({ metadata: { annotations: { owner } } }) } });
  expect(await runAdvisor(advisor, [appliedWith('old')])).toMatchObject([{ code: 'key-in-last-applied' }]);
  expect(await runAdvisor(advisor, [appliedWith('new')])).toEqual([]);
});

test('Flux removes a key only if its field manager starts with kubectl', async () => {
  const objects = [appliedBy('kustomize-controller', 'other')];
  expect(await runAdvisor(advisor, objects)).toMatchObject([{ code: 'flux-removes-key' }]);
  expect(await runAdvisor(competingManagerAdvisor('flux-client-side-apply'), objects)).toEqual([]);
});
