import { expect } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';

// No controller runs here, so a Deployment never becomes healthy.
test.concurrent.for(['--match owner=old', '--where @.metadata.generation==1'])(
  'a step that %s narrowed, and that stopped at an unhealthy object, is not finished past it',
  async (narrowing, { cluster }) => {
    await cluster.create(...['a', 'b'].map((name) => workload('Deployment', name, { annotations: { owner: 'old' } })));
    await cluster.run(`deploy ${HANDOVER} --save-plan plan`);
    const stopped = await cluster.run(`--apply-plan plan ${narrowing} --batch 1 --timeout 1s`);
    const finished = await cluster.shell(/To finish: (.*)/.exec(stopped.stderr)[1]);
    expect([stopped.code, finished.code, await cluster.owners('deploy')]).toEqual([1, 1, { a: 'new', b: 'old' }]);
  },
);
