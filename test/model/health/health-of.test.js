import { expect, test } from 'vitest';
import { healthOf, whyStatusMayBeOld } from '../../../src/model/health/health-of.ts';
import { belongsToOtherWorkload, podSelectorOf } from '../../../src/model/health/pods.ts';
import { describeHealthCause } from '../../../src/report/messages/health-causes.ts';

const object = (apiVersion, kind, rest) => ({ apiVersion, kind, metadata: { name: 'a', generation: 2 }, ...rest });
const widget = (ready, status) =>
  object('example.com/v1', 'Deployment', { status: { conditions: [{ type: 'Ready', ...ready }], ...status } });

test.for([
  ['no status', object('example.com/v1', 'Widget'), 'unknown'],
  ['conditions that are not a list', object('example.com/v1', 'Widget', { status: { conditions: 'x' } }), 'unknown'],
  ['Ready, with no generation', widget({ status: 'True' }), 'healthy'],
  ['Ready at the new generation', widget({ status: 'True', observedGeneration: 2 }), 'healthy'],
  [
    'Ready at the old generation',
    widget({ status: 'True', observedGeneration: 1 }, { observedGeneration: 2 }),
    'unready',
  ],
  ['a status of the old generation', widget({ status: 'True' }, { observedGeneration: 1 }), 'unready'],
  ['Ready unknown', widget({ status: 'Unknown' }), 'unready'],
  ['a completed Pod', object('v1', 'Pod', { status: { phase: 'Succeeded' } }), 'exempt'],
  ['paused', object('apps/v1', 'Deployment', { spec: { paused: true, replicas: 1 } }), 'exempt'],
  ['no replicas', object('apps/v1', 'StatefulSet', { spec: { replicas: 0 } }), 'exempt'],
  ['OnDelete', object('apps/v1', 'DaemonSet', { spec: { updateStrategy: { type: 'OnDelete' } } }), 'exempt'],
  ['being deleted', object('apps/v1', 'DaemonSet', { metadata: { deletionTimestamp: '2026-01-01' } }), 'exempt'],
])('%s', ([, candidate, expected]) => {
  expect(healthOf(candidate).is).toBe(expected);
});

const conditions = (states, rest) => Object.entries(states).map(([type, status]) => ({ type, status, ...rest }));
const withStatus = (apiVersion, kind) => (status, spec) => object(apiVersion, kind, { status, spec });
const custom = withStatus('example.com/v1', 'Widget');
const rollout = withStatus('argoproj.io/v1alpha1', 'Rollout');
const application = (status) => object('argoproj.io/v1alpha1', 'Application', { status: { health: { status } } });
const gateway = (states) => withStatus('gateway.networking.k8s.io/v1', 'Gateway')({ conditions: conditions(states) });
const route = (...parents) =>
  withStatus('gateway.networking.k8s.io/v1', 'HTTPRoute')({ parents }, { parentRefs: [{ name: 'a' }, { name: 'b' }] });
const parent = (name, states, observedGeneration = 2) => ({
  parentRef: { name },
  conditions: conditions(states, { observedGeneration }),
});
const pod = withStatus('v1', 'Pod');
const waiting = (reason) => [{ name: 'app', state: { waiting: { reason } } }];
const unschedulable = (ageMs) => ({
  ...pod({ phase: 'Pending', conditions: conditions({ PodScheduled: 'False' }, { reason: 'Unschedulable' }) }),
  metadata: { creationTimestamp: new Date(Date.now() - ageMs).toISOString() },
});
const job = withStatus('batch/v1', 'Job');
const replicaSet = withStatus('apps/v1', 'ReplicaSet');
const claim = withStatus('v1', 'PersistentVolumeClaim');
const crd = (states) =>
  withStatus('apiextensions.k8s.io/v1', 'CustomResourceDefinition')({ conditions: conditions(states) });

test.for([
  [
    'Reconciling while still Ready',
    custom({ conditions: conditions({ Ready: 'True', Reconciling: 'True' }) }),
    'unready',
  ],
  ['Stalled', custom({ conditions: conditions({ Stalled: 'True' }) }), 'broken'],
  [
    'Stalled before the change',
    custom({ conditions: conditions({ Stalled: 'True' }, { observedGeneration: 1 }) }),
    'unready',
  ],
  ['an old generation and no condition', custom({ observedGeneration: 1 }), 'unready'],
  ['the new generation and no condition', custom({ observedGeneration: 2 }), 'healthy'],
  [
    'suspended',
    custom({ conditions: conditions({ Ready: 'True' }, { observedGeneration: 1 }) }, { suspend: true }),
    'exempt',
  ],
  ['NotReady', custom({ conditions: conditions({ NotReady: 'True' }) }), 'unready'],
  [
    'ReconciliationPaused',
    custom({ observedGeneration: 1, conditions: conditions({ ReconciliationPaused: 'True' }) }),
    'exempt',
  ],
  ['not Available', custom({ conditions: conditions({ Available: 'False' }) }), 'unready'],
  ['Available but Degraded', custom({ conditions: conditions({ Available: 'True', Degraded: 'True' }) }), 'unready'],
  ['conditions that are not maps', custom({ conditions: [null, 'Ready'] }), 'unknown'],
  ['a healthy Rollout', rollout({ phase: 'Healthy', observedGeneration: '2' }), 'healthy'],
  [
    'a Rollout that was healthy at the old generation',
    rollout({ phase: 'Healthy', observedGeneration: '1' }),
    'unready',
  ],
  [
    'a Rollout that was degraded at the old generation',
    rollout({ phase: 'Degraded', observedGeneration: '1' }),
    'unready',
  ],
  ['a degraded Rollout', rollout({ phase: 'Degraded', observedGeneration: '2' }), 'broken'],
  ['a Rollout between canary steps', rollout({ phase: 'Paused' }), 'unready'],
  ['a Rollout that a user paused', rollout({ phase: 'Paused' }, { paused: true }), 'exempt'],
  [
    'an aborted Rollout with no phase',
    rollout({ conditions: conditions({ Available: 'True', Progressing: 'False' }) }),
    'unready',
  ],
  [
    'a Gateway with a failed listener',
    withStatus(
      'gateway.networking.k8s.io/v1',
      'Gateway',
    )({
      conditions: conditions({ Programmed: 'True' }),
      listeners: [{ conditions: conditions({ ResolvedRefs: 'False' }) }],
    }),
    'unready',
  ],
  ['a Rollout with no status', rollout(), 'unready'],
  ['a healthy Application', application('Healthy'), 'healthy'],
  ['a progressing Application', application('Progressing'), 'unready'],
  ['a degraded Application', application('Degraded'), 'broken'],
  ['a suspended Application', application('Suspended'), 'exempt'],
  ['a programmed Gateway', gateway({ Accepted: 'True', Programmed: 'True' }), 'healthy'],
  ['a Gateway that is only accepted', gateway({ Accepted: 'True' }), 'unready'],
  ['a Gateway that is not programmed', gateway({ Accepted: 'True', Programmed: 'False' }), 'unready'],
  [
    'a route that one parent refuses',
    route(parent('a', { Accepted: 'True' }), parent('b', { Accepted: 'False' })),
    'unready',
  ],
  ['a route with a missing backend', route(parent('a', { Accepted: 'True', ResolvedRefs: 'False' })), 'unready'],
  ['a route that was accepted at the old generation', route(parent('a', { Accepted: 'True' }, 1)), 'unready'],
  [
    'a route with a removed parent',
    route(parent('a', { Accepted: 'True' }), parent('c', { Accepted: 'False' }, 1)),
    'healthy',
  ],
  ['a ready Pod', pod({ phase: 'Running', conditions: conditions({ Ready: 'True' }) }), 'healthy'],
  ['a pending Pod', pod({ phase: 'Pending' }), 'unready'],
  ['a new Pod that cannot be scheduled', unschedulable(-3_600_000), 'unready'],
  ['an old Pod that cannot be scheduled', unschedulable(60_000), 'broken'],
  [
    'a failed Pod',
    pod({ phase: 'Failed', conditions: conditions({ Ready: 'False' }, { reason: 'PodCompleted' }) }),
    'broken',
  ],
  ['a crashing init container', pod({ initContainerStatuses: waiting('CrashLoopBackOff') }), 'broken'],
  ['a missing image', pod({ containerStatuses: waiting('ImagePullBackOff') }), 'unready'],
  ['a Job that has not started', job({}), 'unready'],
  ['a running Job', job({ startTime: '2026-01-01T00:00:00Z' }), 'healthy'],
  ['a failed Job', job({ startTime: '2026-01-01T00:00:00Z', conditions: conditions({ Failed: 'True' }) }), 'broken'],
  ['an old ReplicaSet', replicaSet({ observedGeneration: 2 }, { replicas: 0 }), 'healthy'],
  ['a ReplicaSet that lacks a pod', replicaSet({ replicas: 2, availableReplicas: 1 }, { replicas: 2 }), 'unready'],
  ['a bound PersistentVolumeClaim', claim({ phase: 'Bound' }), 'healthy'],
  ['a pending PersistentVolumeClaim', claim({ phase: 'Pending' }), 'unready'],
  ['an established CRD', crd({ NamesAccepted: 'True', Established: 'True' }), 'healthy'],
  ['a CRD whose names are taken', crd({ NamesAccepted: 'False' }), 'broken'],
])('%s', ([, candidate, expected]) => {
  expect(healthOf(candidate).is).toBe(expected);
});

test('the status of a custom resource shows a change only through observedGeneration', () => {
  const [annotation, label, spec] = ['annotations', 'labels', 'spec'].map((field) => ({ field }));
  const observing = widget({ status: 'True', observedGeneration: 2 });
  expect(whyStatusMayBeOld(observing, [annotation, label])).toEqual({ is: 'generation-not-raised' });
  expect(whyStatusMayBeOld(observing, [annotation, spec])).toBeUndefined();
  expect(whyStatusMayBeOld(widget({ status: 'True' }), [spec])).toEqual({ is: 'no-observed-generation' });
  expect(whyStatusMayBeOld(object('apps/v1', 'Deployment'), [annotation])).toBeUndefined();
});

test("a workload's pods are those that its selector finds and no other workload controls", () => {
  const matchExpressions = [
    { key: 'tier', operator: 'NotIn', values: ['a', 'b'] },
    { key: 'old', operator: 'DoesNotExist' },
  ];
  const spec = { selector: { matchLabels: { app: 'web' }, matchExpressions } };
  expect(podSelectorOf(object('apps/v1', 'Deployment', { spec }))).toBe('app=web,tier notin (a,b),!old');

  const podOf = (name) => ({
    metadata: { ownerReferences: [{ kind: 'ReplicaSet', name, uid: '2', controller: true }] },
  });
  const web = { kind: 'Deployment', name: 'web', uid: '1' };
  expect(belongsToOtherWorkload(podOf('web-5d8f'), web)).toBe(false);
  expect(belongsToOtherWorkload(podOf('web-canary-5d8f'), web)).toBe(true);
});

test("a failed Pod's cause has the exit code, but not the container's own output", () => {
  const terminated = { exitCode: 3, reason: 'Error', message: 'password=hunter2' };
  const { why } = healthOf(pod({ phase: 'Failed', containerStatuses: [{ name: 'app', state: { terminated } }] }));
  expect(JSON.stringify(why)).not.toContain('hunter2');
  expect(describeHealthCause(why)).toBe('it has failed: container app exited with code 3: Error');
});
