import { expect, test } from 'vitest';
import { reformattedValueAdvisor } from '../../src/advisors/reformatted-values.ts';

const ref = { apiVersion: 'v1', kind: 'ConfigMap', name: 'a' };

function warningsForTableEdit(from, to) {
  const ruleResults = [{ rule: 0, row: 2, changes: [{ field: 'annotations', key: 'k', from, to }] }];
  return reformattedValueAdvisor().checkObject({ ref, matchesFieldSelector: true }, { result: 'planned', ruleResults });
}

test.for([
  ['true', 'TRUE'],
  ['80,443', '80443'],
  ['1.10', '1.1'],
  ['50%', '50.00%'],
  ['10:30', '10:30:00 AM'],
  ['22:30', '10:30:00 PM'],
  ['007', '7'],
  ['1e3', '1.00E+03'],
  ['123456789012', '1.23457E+11'],
  ['+1', '1'],
  ['2024-01-02', '1/2/2024'],
  ['2024-01-02', '02.01.24'],
  ['1/2', '01/02/26'],
  ['mar-1', '1-Mar'],
  ['line\n', 'json:"line\\n"'],
])('%s to %s looks like a spreadsheet reformatted the value', ([from, to]) => {
  expect(warningsForTableEdit(from, to)).toMatchObject([
    { code: 'respelled-value', details: { changes: [{ key: 'k', from, to }] }, objects: [ref] },
  ]);
});

test.for([
  ['true', 'false'],
  ['80', '443'],
  ['1.10', '1.11'],
  ['10:30', '11:30'],
  ['2024-01-02', '2024-02-01'],
  ['2024-01-02', '3/4/2024'],
  ['team', 'Team'],
  ['1.2.3', '1.2.4'],
  ['10.0.0.1', '10.0.0.10'],
])('%s to %s is an ordinary edit', ([from, to]) => {
  expect(warningsForTableEdit(from, to)).toBeUndefined();
});
