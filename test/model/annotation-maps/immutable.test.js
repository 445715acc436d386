import { expect, test } from 'vitest';
import { immutableFieldAt } from '../../../src/model/annotation-maps/immutable.ts';

const CLAIM = ['spec', 'volumeClaimTemplates', 0, 'metadata', 'annotations'];
const POD = ['spec', 'template', 'metadata', 'annotations'];

test.each([
  ['apps/v1', 'StatefulSet', CLAIM, 'spec.volumeClaimTemplates'],
  ['batch/v1', 'Job', POD, 'spec.template'],
  [undefined, 'Job', POD, 'spec.template'],
  ['apps/v1', 'StatefulSet', POD, undefined],
  ['batch/v1', 'Job', ['metadata', 'annotations'], undefined],
  ['batch/v1', 'CronJob', ['spec', 'jobTemplate', ...POD], undefined],
  ['apps.kruise.io/v1beta1', 'StatefulSet', CLAIM, undefined],
  ['batch.volcano.sh/v1alpha1', 'Job', POD, undefined],
])('%s %s at %j', (apiVersion, kind, path, field) => {
  expect(immutableFieldAt(apiVersion, kind, path)).toBe(field);
});
