import { expect, test } from 'vitest';
import { revertedEditAdvisor } from '../../src/advisors/reverted-edits.ts';
import { LAST_APPLIED } from '../../src/model/keys.ts';
import { configMapWith, runAdvisor } from './run-advisor.js';

const labels = { 'app.kubernetes.io/managed-by': 'Helm' };
const appliedBy = (manager, key = 'owner') => [
  { manager, operation: 'Apply', fieldsV1: { 'f:metadata': { 'f:annotations': { [`f:${key}`]: {} } } } },
];
const lastApplied = { [LAST_APPLIED]: JSON.stringify({ metadata: { annotations: { owner: 'old' } } }) };
const argoTracking = { 'argocd.argoproj.io/tracking-id': 'a' };

test.for([
  ['Helm owns the key', { labels, managedFields: appliedBy('helm') }, ['applier-owns-key']],
  ['Helm owns another key', { labels, managedFields: appliedBy('helm', 'other') }, ['helm-managed']],
  ['another applier owns the key', { labels, managedFields: appliedBy('bot') }, ['applier-owns-key', 'helm-managed']],
  [
    "Flux's Helm controller owns the key",
    { labels, managedFields: appliedBy('helm-controller') },
    ['applier-owns-key'],
  ],
  ['Flux applies the object', { managedFields: appliedBy('kustomize-controller', 'other') }, ['flux-removes-key']],
  ['Argo CD applies a chart', { labels, annotations: { ...argoTracking, ...lastApplied } }, ['argocd-managed']],
  ["someone applied over Helm's object", { labels, annotations: lastApplied }, ['key-in-last-applied', 'helm-managed']],
])('there is one message for each cause if %s', async ([, metadata, codes]) => {
  const warnings = await runAdvisor(revertedEditAdvisor('kubectl-annotate-where'), [configMapWith(metadata)]);
  expect(warnings.filter(({ redundancy }) => !redundancy).map(({ code }) => code)).toEqual(codes);
});
