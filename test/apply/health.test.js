import { expect, test } from 'vitest';
import { healthOf } from '../../src/model/health.ts';

const object = (apiVersion, kind, rest) => ({ apiVersion, kind, metadata: { name: 'a', generation: 2 }, ...rest });
const widget = (ready, status) =>
  object('example.com/v1', 'Deployment', { status: { conditions: [{ type: 'Ready', ...ready }], ...status } });

test.for([
  ['no status', object('example.com/v1', 'Widget'), 'healthy'],
  ['conditions that are no list', object('example.com/v1', 'Widget', { status: { conditions: 'x' } }), 'healthy'],
  ['Ready, with no generation', widget({ status: 'True' }), 'healthy'],
  ['Ready at the new generation', widget({ status: 'True', observedGeneration: 2 }), 'healthy'],
  ['Ready at the old one', widget({ status: 'True', observedGeneration: 1 }, { observedGeneration: 2 }), 'unready'],
  ['a status of the old one', widget({ status: 'True' }, { observedGeneration: 1 }), 'unready'],
  ['Ready unknown', widget({ status: 'Unknown' }), 'unready'],
  ['a completed Pod', { ...widget({ status: 'False', reason: 'PodCompleted' }), kind: 'Pod' }, 'exempt'],
  ['paused', object('apps/v1', 'Deployment', { spec: { paused: true, replicas: 1 } }), 'exempt'],
  ['no replicas', object('apps/v1', 'StatefulSet', { spec: { replicas: 0 } }), 'exempt'],
  ['OnDelete', object('apps/v1', 'DaemonSet', { spec: { updateStrategy: { type: 'OnDelete' } } }), 'exempt'],
  ['being deleted', object('apps/v1', 'DaemonSet', { metadata: { deletionTimestamp: '2026-01-01' } }), 'exempt'],
])('%s', ([, subject, expected]) => {
  expect(healthOf(subject).is).toBe(expected);
});
