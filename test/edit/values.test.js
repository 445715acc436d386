import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { objectAfterChanges, reverseChanges } from '../../src/model/change.ts';
import { LAST_APPLIED } from '../../src/model/keys.ts';
import { specKey, specPath } from '../../src/model/spec.ts';
import { reasonText } from '../../src/report/diagnostics.ts';
import { configMap, service, workload } from '../support/objects.js';
import { evaluatorOf, invocationOf, textOf } from '../support/options.js';

const evaluateWithFlags = async (object, ...args) => (await evaluatorOf(['svc', '--all', ...args])).evaluate(object);
/** The new value of the first change, or the text of the reason why the object failed. */
const newValueOrFailure = async (...args) => {
  const { reason, changes } = await evaluateWithFlags(...args);
  return reason ? reasonText(reason) : changes[0]?.to;
};
const web = {
  ...service('web', { 'a.io/b': 'c' }),
  spec: {
    type: 'NodePort',
    on: true,
    big: 9007199254740993n,
    none: null,
    empty: {},
    ports: [{ name: 'x', port: 80 }, { port: 81 }],
  },
};

describe('--set-from', () => {
  test.for([
    ['{.metadata.name}-{ .metadata.annotations.a.io/b }', 'web-c'],
    ["{.spec.ports[?(@.name=='x')].port} {.spec.on} {.spec.big}", '80 true 9007199254740993'],
    ['{"{"}"name":"{.metadata.name}"}', '{"name":"web"}'],
    ['{.spec.absent}', '{.spec.absent} finds no values, but must find exactly one'],
    ['{.spec.ports[*].port}', '{.spec.ports[*].port} finds 2 values, but must find exactly one'],
    ['{.spec.ports}', '{.spec.ports} is a list, not a string, number or boolean'],
    ['{.spec.none}', '{.spec.none} is null, not a string, number or boolean'],
  ])('%s gives %s', async ([template, expected]) => {
    expect(await newValueOrFailure(web, '--set-from', `k=${template}`)).toBe(expected);
  });

  const secret = {
    ...configMap('s', { [LAST_APPLIED]: 'x', 'kapp.k14s.io/original': 'x' }),
    kind: 'Secret',
    data: { p: 'x' },
  };
  test.for([
    '.data.p',
    '.stringData.p',
    "['data.p']",
    '.*.p',
    '..p',
    "[?(@.p=='x')].p",
    '.metadata.annotations.*',
    '.metadata..*',
    "['metadata.annotations'].*",
    ".metadata[?(@['kapp.k14s.io/original'])].owner",
    `.metadata.annotations.${LAST_APPLIED}`,
    '.metadata.annotations.kapp.k14s.io/original',
  ])('the path {%s} fails on a Secret, because it could read the data', async (path) => {
    expect(await newValueOrFailure(secret, '--set-from', `k={${path}}`)).toMatch("the Secret's data");
  });

  test("a Secret's name can be read, and only its metadata is fetched for that", async () => {
    const { rules, evaluate } = await evaluatorOf('secret --all --set-from k={.metadata.name}');
    expect([evaluate(secret).changes[0].to, rules[0].ruleScope.needsWholeObjects]).toEqual(['s', false]);
  });
});

describe('--set-field', () => {
  test.for([
    [['.spec.on=true', '--overwrite'], '.spec.on is a boolean, not a string; use .spec.on:=JSON to set a boolean'],
    [
      ['.spec.ports.name=x'],
      '.spec.ports is a list, not a map; for a field inside a list, use kubectl set or kubectl patch',
    ],
    [['.spec.type=x'], 'field .spec.type already has another value; use --overwrite to replace it'],
    [['.spec.type=x', '--match', '!type'], 'field .spec.type already has another value; use --overwrite to replace it'],
    [
      ['.spec.type=x', '--where', '@.spec'],
      'field .spec.type already has another value; use --overwrite to replace it',
    ],
    [['.spec.type=x', '--where', '@.spec.type'], 'x'],
    [[".spec.hosts['a=*']=x"], 'x'],
  ])('%j: %s', async ([args, expected]) => {
    expect(await newValueOrFailure(web, '--set-field', ...args)).toBe(expected);
  });

  test('it fails on a kind that has no spec', async () => {
    expect(await newValueOrFailure(configMap('a'), '--set-field', '.spec.a=b')).toMatch(
      'the kind ConfigMap has no spec',
    );
  });

  test.for(['.spec.empty.a=x', '.spec.empty.a.b=x', '.spec.constructor.a=x'])(
    '%s is reversed exactly',
    async (edit) => {
      const { changes } = await evaluateWithFlags(web, '--set-field', edit, '--set-field', '.spec.empty.z.y=x');
      expect(objectAfterChanges(objectAfterChanges(web, changes), reverseChanges(changes))).toEqual(web);
    },
  );

  test('specPath reverses specKey for any names', () => {
    const names = fc.array(fc.string({ unit: fc.constantFrom('a', '.', '\\', '\n'), minLength: 1 }), { minLength: 1 });
    fc.assert(fc.property(names, (path) => void expect(specPath(specKey(path))).toEqual(['spec', ...path])));
  });
});

describe('template labels', () => {
  const matchExpressions = [{ key: 'app', operator: 'Exists' }];
  const cronJob = workload('CronJob', 'a');
  cronJob.spec.jobTemplate.spec.selector = { matchLabels: { app: 'a' } };
  test.for([
    workload('Deployment', 'a'),
    workload('DaemonSet', 'a', { spec: { selector: { matchExpressions } } }),
    workload('ReplicationController', 'a', { spec: { selector: { app: 'a' } } }),
    workload('ReplicationController', 'a', { spec: { selector: undefined } }),
    cronJob,
  ])('the selector of a $kind protects only the labels that it uses', async (object) => {
    expect(await newValueOrFailure(object, '--pod-template', '--remove-label', 'app')).toMatch(
      'its selector uses the label app',
    );
    expect(await newValueOrFailure(object, '--pod-template', '--set-label', 'tier=db')).toBe('db');
  });

  test('--set-field cannot change a label of the selector, or a key that another edit writes', async () => {
    const edit = (...args) => newValueOrFailure(workload('Deployment', 'a'), '--overwrite', '--set-field', ...args);
    expect(await edit('.spec.template.metadata.labels.app=b')).toMatch('its selector uses');
    expect(await edit('.spec.template.metadata.labels.x=b', '--pod-template', '--set-label', 'x=c')).toMatch(
      'edited both',
    );
  });
});

test.for([
  [['--set-from', 'k='], '--allow-empty'],
  [['--set-from', 'k={{ .Name }}'], '{"{"}'],
  [['--set-from', 'k={.metadata.name'], 'expected }'],
  [['--set-field', '.spec.a='], '--allow-empty'],
  [['--set-field', '.status.a=b'], 'below .spec'],
  [['--set-field', '.spec.rules[0].host=b'], 'through maps only'],
  [['--set-field', '.spec.a'], "expected '='"],
  [['--set-field', '.spec.nodeSelector.kubernetes.io/os=linux'], 'brackets'],
  [['--set-field', '.spec.a=b', '--set-field', '.spec.a.b=c'], 'both write a'],
  [['--rename', 'a=.spec.b'], '--set-field'],
])('%j is refused', async ([args, expected]) => {
  expect(await invocationOf(['svc', '--all', ...args]).catch(textOf)).toContain(expected);
});

test.for([
  [['--set', 'k={.metadata.name}'], '{.metadata.name}', ['template-not-expanded']],
  [['--set', 'k={{.name}} {"a":1}'], '{{.name}} {"a":1}', []],
  [['--rename', 'a.io/b=spec.type'], null, ['key-looks-like-path']],
])('%j is not treated as a template or a field path', async ([args, value, warningCodes]) => {
  const { rules, evaluate } = await evaluatorOf(['svc', '--all', ...args]);
  expect(evaluate(web).changes[0]).toMatchObject({ field: 'annotations', to: value });
  expect(rules[0].warnings.map(({ code }) => code)).toEqual(warningCodes);
});
