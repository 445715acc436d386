import { expect, test } from 'vitest';
import { complete } from '../../src/cli/completion/complete.ts';
import { UsageError } from '../../src/util/errors.ts';
import { invocationOf, textOf } from '../support/options.js';

const FLAG = '--warnings-as-errors';
const bothCodes = new Set(['repeated-flag', 'suspicious-negation']);

test.for([
  ['svc', undefined],
  [`${FLAG} svc`, 'all'],
  [`svc ${FLAG}=true`, 'all'],
  [`svc ${FLAG}=1`, 'all'],
  [`svc ${FLAG}=false`, undefined],
  [`svc ${FLAG}=repeated-flag,suspicious-negation`, bothCodes],
  [`svc ${FLAG}=repeated-flag ${FLAG}=suspicious-negation`, bothCodes],
  [`svc ${FLAG} ${FLAG}=repeated-flag`, 'all'],
  [`svc ${FLAG}=repeated-flag ${FLAG}=false`, undefined],
  [`svc ${FLAG} ${FLAG}=false ${FLAG}`, 'all'],
  [`svc ${FLAG} ${FLAG}=false ${FLAG}=repeated-flag`, new Set(['repeated-flag'])],
  [`--undo last ${FLAG}`, 'all'],
  [`--apply-plan plan.json ${FLAG}`, 'all'],
  [`--inspect plan.json ${FLAG}`, 'all'],
  [`--history ${FLAG}`, 'all'],
])('%s gives %o', async ([args, expected]) => {
  expect((await invocationOf(args)).output.warningsAsErrors).toEqual(expected);
});

test.for([
  [`svc ${FLAG}=`, /empty value/],
  [`svc ${FLAG}=repeated-flag,`, /empty code/],
  [`svc ${FLAG}=repeated-flg`, /unknown code "repeated-flg"\nDid you mean repeated-flag\?/],
  [`svc ${FLAG}=constructor`, /unknown code/],
  [`svc ${FLAG}=nonsense ${FLAG}=false`, /unknown code/],
  [`svc ${FLAG} repeated-flag`, /Type --warnings-as-errors=repeated-flag/],
  [`svc ${FLAG} false`, /Type --warnings-as-errors=false/],
])('%s is a usage error', async ([args, message]) => {
  const error = await invocationOf(args).catch((caught) => caught);
  expect(error).toBeInstanceOf(UsageError);
  expect(textOf(error)).toMatch(message);
});

test('suggested follow-up commands do not keep the flag', async () => {
  const { output } = await invocationOf(`--undo last --match a --qps 5 ${FLAG}`);
  expect([...output.followUpFlags, ...output.narrowingFlags]).toEqual(['--qps=5', '--match=a']);
});

test('completion offers the codes, also after a comma', async () => {
  expect(await complete([`${FLAG}=repeated-fl`])).toBe('repeated-flag\n:4\n');
  expect(await complete([`${FLAG}=repeated-flag,suspicious-neg`])).toBe('repeated-flag,suspicious-negation\n:4\n');
});
