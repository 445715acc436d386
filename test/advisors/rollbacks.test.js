import { expect, test } from 'vitest';
import { rollbackAdvisor } from '../../src/advisors/rollbacks.ts';
import { runAdvisor } from './run-advisor.js';

function atRevision(kind, revision, metadata) {
  const annotations = { 'deployment.kubernetes.io/revision': String(revision) };
  return { apiVersion: 'apps/v1', kind, metadata: { name: 'web', annotations, ...metadata } };
}
const deployment = (revision) => atRevision('Deployment', revision, { uid: '1' });
const replicaSet = (revision, uid = '1') =>
  atRevision('ReplicaSet', revision, { ownerReferences: [{ uid, controller: true }] });

test.for([
  ['a Deployment with no old ReplicaSets', [deployment(1)], false],
  ['a Deployment without its ReplicaSets', [deployment(2)], true],
  ['a Deployment and only its current ReplicaSet', [deployment(2), replicaSet(2)], true],
  ['a Deployment and its old ReplicaSet', [deployment(2), replicaSet(1)], false],
  ['a Deployment and an old ReplicaSet of another Deployment', [deployment(2), replicaSet(1, '2')], true],
])('editing %s', async ([, objects, isWarned]) => {
  const codes = (await runAdvisor(rollbackAdvisor(), objects)).map(({ code }) => code);
  expect(codes).toEqual(isWarned ? ['rollback-reverts-edit'] : []);
});
