import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { reverseChanges, withChanges } from '../../src/model/change.ts';
import { LAST_APPLIED } from '../../src/model/keys.ts';
import { specKey, specPath } from '../../src/model/spec.ts';
import { configMap, service, workload } from '../support/objects.js';
import { invocationOf, judgeOf, textOf } from '../support/options.js';

const verdictOf = async (object, ...args) => (await judgeOf(['svc', '--all', ...args])).verdictOn(object);
const outcomeOf = async (...args) => {
  const { reason, changes } = await verdictOf(...args);
  return reason ?? changes[0]?.to;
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
    ['{.spec.absent}', '{.spec.absent} finds no values, and needs one'],
    ['{.spec.ports[*].port}', '{.spec.ports[*].port} finds 2 values, and needs one'],
    ['{.spec.ports}', '{.spec.ports} is a list, not a string, number or boolean'],
    ['{.spec.none}', '{.spec.none} is null, not a string, number or boolean'],
  ])('%s gives %s', async ([template, expected]) => {
    expect(await outcomeOf(web, '--set-from', `k=${template}`)).toBe(expected);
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
  ])('{%s} fails a Secret', async (path) => {
    expect(await outcomeOf(secret, '--set-from', `k={${path}}`)).toMatch("the Secret's data");
  });

  test("a Secret's name can be read, from its metadata alone", async () => {
    const { rules, verdictOn } = await judgeOf('secret --all --set-from k={.metadata.name}');
    expect([verdictOn(secret).changes[0].to, rules[0].ruleScope.whole]).toEqual(['s', false]);
  });
});

describe('--set-field', () => {
  test.for([
    [['.spec.on=true', '--overwrite'], '.spec.on is a boolean, not a string'],
    [['.spec.ports.name=x'], '.spec.ports is a list, not a map'],
    [['.spec.type=x'], 'field .spec.type already has another value; use --overwrite to replace it'],
    [['.spec.type=x', '--match', '!type'], 'field .spec.type already has another value; use --overwrite to replace it'],
    [
      ['.spec.type=x', '--where', '@.spec'],
      'field .spec.type already has another value; use --overwrite to replace it',
    ],
    [['.spec.type=x', '--where', '@.spec.type'], 'x'],
    [[".spec.hosts['a=*']=x"], 'x'],
  ])('%j: %s', async ([args, expected]) => {
    expect(await outcomeOf(web, '--set-field', ...args)).toBe(expected);
  });

  test('a kind with no spec fails', async () => {
    expect(await outcomeOf(configMap('a'), '--set-field', '.spec.a=b')).toBe('the kind ConfigMap has no spec');
  });

  test.for(['.spec.empty.a=x', '.spec.empty.a.b=x', '.spec.constructor.a=x'])(
    '%s is reversed exactly',
    async (edit) => {
      const { changes } = await verdictOf(web, '--set-field', edit, '--set-field', '.spec.empty.z.y=x');
      expect(withChanges(withChanges(web, changes), reverseChanges(changes))).toEqual(web);
    },
  );

  test('a key stands for one path', () => {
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
  ])('the selector of a $kind protects its labels, and no others', async (object) => {
    expect(await outcomeOf(object, '--pod-template', '--remove-label', 'app')).toMatch(
      'its selector uses the label app',
    );
    expect(await outcomeOf(object, '--pod-template', '--set-label', 'tier=db')).toBe('db');
  });

  test('--set-field is no way around that, nor a second way to one key', async () => {
    const edit = (...args) => outcomeOf(workload('Deployment', 'a'), '--overwrite', '--set-field', ...args);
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
  [['--set', 'k={.metadata.name}'], '{.metadata.name}', ['--set-from']],
  [['--set', 'k={{.name}} {"a":1}'], '{{.name}} {"a":1}', []],
  [['--rename', 'a.io/b=spec.type'], null, ['--set-field']],
])('%j keeps its meaning', async ([args, value, flags]) => {
  const { rules, verdictOn } = await judgeOf(['svc', '--all', ...args]);
  expect(verdictOn(web).changes[0]).toMatchObject({ field: 'annotations', to: value });
  expect(rules[0].warnings.map(textOf)).toEqual(flags.map((flag) => expect.stringContaining(flag)));
});
