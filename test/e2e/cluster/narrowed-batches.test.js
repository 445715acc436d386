import { expect } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';
import { printedCommand } from '../../support/printed-commands.js';

// No controller runs here, so a Deployment never becomes healthy.
test.concurrent.for(['--match owner=old', '--where @.metadata.generation==1'])(
  'if --apply-plan with %s stops at an unhealthy object, the command that finishes the run stops there too',
  async (selection, { cluster }) => {
    await cluster.create(...['a', 'b'].map((name) => workload('Deployment', name, { annotations: { owner: 'old' } })));
    await cluster.run(`deploy ${HANDOVER} --save-plan plan`);
    const stopped = await cluster.run(`--apply-plan plan ${selection} --batch 1 --timeout 1s`);
    const finished = await cluster.shell(printedCommand('finish', stopped));
    expect([stopped.code, finished.code, await cluster.owners('deploy')]).toEqual([1, 1, { a: 'new', b: 'old' }]);
  },
);
