import { describe, expect, test } from 'vitest';
import { UsageError } from '../../src/util/errors.ts';
import { invocationOf, textOf } from '../support/options.js';

const EDIT = '--match a=1 --set a=2';

describe.for(['sarif', 'github'])('-o %s', (format) => {
  test.for([
    'svc --match a',
    `svc ${EDIT} --check`,
    `svc ${EDIT} --dry-run`,
    `svc ${EDIT} --dry-run=server`,
    `svc ${EDIT} --save-plan plan.json`,
    `-f . --in-place ${EDIT} --check`,
    '--undo last --dry-run',
  ])('is allowed with %s', async (args) => {
    expect((await invocationOf(`${args} -o ${format}`)).output.output).toBe(format);
  });

  test.for([
    [`svc ${EDIT}`, /add --check or --dry-run/],
    [`svc ${EDIT} --dry-run=none`, /add --check or --dry-run/],
    [`svc ${EDIT} -i`, /add --check or --dry-run/],
    [`-f . --local ${EDIT}`, /add --check or --dry-run/],
    ['--apply-plan plan.json', /add --check or --dry-run/],
    ['--history', /cannot print/],
    ['--inspect plan.json', /cannot print/],
  ])('is refused with %s', async ([args, message]) => {
    const error = await invocationOf(`${args} -o ${format}`).catch((caught) => caught);
    expect(error).toBeInstanceOf(UsageError);
    expect(textOf(error)).toMatch(message);
  });
});
