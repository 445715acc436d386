import { expect, test } from 'vitest';
import { errorDiagnostic, warning } from '../../src/model/diagnostics/diagnostic.ts';
import { DiagnosticLog } from '../../src/report/diagnostic-log.ts';
import { formatDiagnostics } from '../../src/report/diagnostics.ts';
import { messages, messagesByTopic } from '../../src/report/messages/catalog.ts';

const service = (name, context) => ({ apiVersion: 'v1', kind: 'Service', name, context });
const serverChange = (path, ...objects) => warning('server-changed-field', { path }, { objects });

test('every code is in one topic, is in kebab case, and says what it means and what to do', () => {
  const codes = Object.values(messagesByTopic).flatMap(Object.keys);
  expect(codes.toSorted()).toEqual(Object.keys(messages).sort());
  for (const [code, { meaning, action }] of Object.entries(messages)) {
    expect(`${code} ${meaning} ${action}`).toMatch(/^[a-z]+(-[a-z]+)* \S.*\. \S.*\.$/);
  }
});

test('diagnostics with the same words become one, with their contexts, a count and an example', () => {
  const formatted = formatDiagnostics([
    serverChange('.spec.a', service('api', 'east')),
    serverChange('.spec.b', service('api', 'east')),
    serverChange('.spec.a', service('web', 'west')),
  ]);
  expect(formatted.map(({ message, hints }) => [message, ...hints])).toEqual([
    [
      'contexts east, west: 2 objects: with this patch, the server also changes .spec.a',
      'For example: service/api (context east)',
    ],
    [
      'context east: 1 object: with this patch, the server also changes .spec.b',
      'For example: service/api (context east)',
    ],
  ]);
});

test('a diagnostic about a place in a file begins with that place', () => {
  const locations = [{ file: 'teams.csv', line: 3, column: 'B' }];
  const [{ message }] = formatDiagnostics([errorDiagnostic('invalid-input', { message: 'wrong' }, { locations })]);
  expect(message).toBe('teams.csv, line 3, column B: wrong');
});

test.for([
  [undefined, []],
  ['all', ['server-changed-field', 'object-deleted']],
  [new Set(['beyond-limit', 'owner-failed']), ['beyond-limit']],
])('--warnings-as-errors=%s counts %s', ([chosen, expected]) => {
  const log = new DiagnosticLog(chosen);
  log.add([
    serverChange('.spec.a'),
    warning('object-deleted', {}),
    warning('beyond-limit', {}),
    errorDiagnostic('owner-failed', {}),
  ]);
  expect(log.failingWarningCodes).toEqual(expected);
});
