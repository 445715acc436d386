import { expect, test } from 'vitest';
import { deploymentToolAdvisor } from '../../src/advisors/deployment-tools.ts';
import { configMapWith, runAdvisor } from './run-advisor.js';

const helmLabels = { 'app.kubernetes.io/managed-by': 'Helm' };

test.for([
  ['helm-managed', { labels: helmLabels }],
  ['argocd-managed', { annotations: { 'argocd.argoproj.io/tracking-id': 'a' } }],
  ['flux-managed', { managedFields: [{ manager: 'helm-controller' }] }],
  ['kapp-managed', { labels: { 'kapp.k14s.io/app': 'a' } }],
])('an object with the marks of a deployment tool gets %s', async ([code, metadata]) => {
  const diagnostics = await runAdvisor(deploymentToolAdvisor(), [configMapWith(metadata)]);
  expect(diagnostics).toMatchObject([{ code, severity: 'warning', objects: [{ name: 'a' }] }]);
});

test('an object that only has copies of the labels of its owner gets no warning', async () => {
  const dependent = configMapWith({ labels: helmLabels, ownerReferences: [{ controller: true }] });
  expect(await runAdvisor(deploymentToolAdvisor(), [dependent])).toEqual([]);
});
