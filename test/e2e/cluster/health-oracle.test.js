import fc from 'fast-check';
import { expect } from 'vitest';
import { healthOf } from '../../../src/model/health/health-of.ts';
import { test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';

// Repeated values are chosen more often, so that enough of the generated workloads are healthy.
const podCount = fc.constantFrom(0, 1, 2, 2, 2, 2);
const observedGeneration = fc.constantFrom(0, 1, 1, 1, 1, 1);
const notProgressing = (reason) => [{ type: 'Progressing', status: 'False', reason }];
const strategies = [{}, { type: 'RollingUpdate' }, { rollingUpdate: { partition: 1 } }];

const generatorsByKind = {
  Deployment: fc.record({
    spec: fc.constant({ replicas: 2 }),
    status: fc
      .record({
        observedGeneration,
        replicas: fc.constantFrom(2, 2, 3),
        updatedReplicas: podCount,
        availableReplicas: podCount,
        conditions: fc.constantFrom([], [], notProgressing('Other'), notProgressing('ProgressDeadlineExceeded')),
      })
      .map((status) => ({ ...status, readyReplicas: 2 })),
  }),
  DaemonSet: fc.record({
    status: fc.record({
      observedGeneration,
      desiredNumberScheduled: podCount,
      updatedNumberScheduled: podCount,
      numberAvailable: podCount,
    }),
  }),
  StatefulSet: fc.record({
    spec: fc.constantFrom(...strategies.map((updateStrategy) => ({ replicas: 2, updateStrategy }))),
    status: fc.record({
      observedGeneration,
      replicas: fc.constant(2),
      readyReplicas: podCount,
      updatedReplicas: fc.nat(2),
      currentRevision: fc.constant('a'),
      updateRevision: fc.constantFrom('a', 'b'),
    }),
  }),
};

test.for(Object.keys(generatorsByKind))(
  'the health of a %s agrees with kubectl rollout status',
  { timeout: 120_000 },
  async (kind, { cluster }) => {
    const collection = `/apis/apps/v1/namespaces/${cluster.namespace}/${kind.toLowerCase()}s`;
    const seenStates = new Set();
    for (const [index, { spec, status }] of fc.sample(generatorsByKind[kind], { seed: 1, numRuns: 50 }).entries()) {
      const name = `w${index}`;
      await cluster.api('POST', collection, workload(kind, name, { spec }));
      const stored = await cluster.api('PATCH', `${collection}/${name}/status`, { status });
      const { stdout, stderr } = await cluster.exec(`kubectl rollout status ${kind}/${name} --watch=false`);
      const rolloutState = /^waiting/i.test(stdout) ? 'unready' : 'healthy';
      const expected = stderr.includes('progress deadline') ? 'broken' : stdout && rolloutState;
      expect(healthOf(stored).is, JSON.stringify({ spec, status, stdout, stderr })).toBe(expected);
      seenStates.add(expected);
    }
    // The samples must cover every state. Only a Deployment has a progress deadline, so only it can be broken.
    expect(seenStates.size).toBe(kind === 'Deployment' ? 3 : 2);
  },
);
