import { expect, test } from 'vitest';
import { formatDiagnostics } from '../../src/report/diagnostics.ts';
import { evaluatorOf, invocationOf, textOf } from '../support/options.js';
import { scratchFiles } from '../support/scratch.js';

const warningsOf = async (args) =>
  formatDiagnostics((await evaluatorOf(args)).rules.flatMap(({ warnings }) => warnings)).map(textOf);

test.for([
  [
    '--replace a=/x/{.metadata.namespace}/',
    /--replace writes "\{.metadata.namespace\}" into a as plain text.*--set-from/s,
  ],
  ['--set a={$.metadata.name}', /as plain text/],
  ['--remove spec.x', /--remove removes an annotation called spec.x, not a field.*--set-field .spec.x:=null/s],
  ['--remove spec.*', /called spec.\*, not a field/],
  ['--remove-label spec.x', /removes a label called spec.x/],
  ['--remove metadata.annotations.owner', /not a field.*without its path: owner/s],
  ['--set spec.x=1', /writes an annotation called spec.x.*--set-field '.spec.x=VALUE'/s],
  ['--set-label spec.x=1', /writes a label called spec.x/],
  ['--set-from spec.x={.metadata.name}', /called spec.x/],
  ['--inherit spec.x', /called spec.x/],
  ['--replace spec.x=/a/b/', /called spec.x/],
  ['--copy a=spec.x', /--set-field '.spec.x=\{.metadata.annotations.a\}'/],
  ['--copy spec.x=a', /reads an annotation called spec.x.*--set-from 'KEY=\{.spec.x\}'/s],
  ['--rename spec.x=a', /reads an annotation called spec.x/],
  ['--to-label spec.x', /reads an annotation called spec.x/],
])('%s warns once', async ([edit, warning]) => {
  expect(await warningsOf(`cm --all ${edit}`)).toEqual([expect.stringMatching(warning)]);
});

test.for(['--replace a=/x/{{.Values.x}}/', '--remove special', '--set-field .spec.spec.x=1'])(
  '%s does not warn',
  async (edit) => {
    expect(await warningsOf(`cm --all ${edit}`)).toEqual([]);
  },
);

test('a rules file and a --map file get the same warnings, with their location', async () => {
  const [rules] = scratchFiles({
    'rules.yaml': 'rules:\n- all: true\n  remove: spec.x\n  replace: a=/x/{.kind}/\n  map: b=map.csv\n',
    'map.csv': 'x,{.metadata.name}\n',
  });
  expect(await warningsOf(['cm', '--rules', rules])).toEqual([
    expect.stringMatching(/rules.yaml.*3.*remove removes an annotation called spec.x/),
    expect.stringMatching(/rules.yaml.*4.*replace writes "\{.kind\}".* use set-from/s),
    expect.stringMatching(/rules.yaml.*5.*map writes "\{.metadata.name\}"/),
  ]);
});

test.for([
  ['--where', "@.spec.infra.annotations['old.io/*']"],
  ['--where', "!@.metadata.annotations['old.io/*']"],
  ['--where', '@.spec.infra.annotations.old.io/*'],
  ['--where', "@..labels['*']"],
  ['--where', "@.spec.infra.annotations..['a*']"],
  ['--where', "@.spec.pools[?(@.podAnnotations['*.io/a'] == 'x')]"],
  ['--where', "@.spec.selector.matchLabels['app*']"],
  ['--where', "@['metadata.annotations.old*']"],
  ['--show', ".spec.infra.labels['old.io/*']"],
  ['--count-by', ".spec.nodeSelector['old.io/*']"],
  ['--set-from', "a={.spec.infra.annotations['old.io/*']}"],
  ['--set-field', ".spec.infra.annotations['old.io/*']=x"],
])('the wildcard in %s %s is refused', async (args) => {
  await expect(invocationOf(['cm', 'a', ...args])).rejects.toThrow(
    /position \d+: a key in a path cannot have a wildcard/,
  );
});

test('a * in the key of a map that is not labels or annotations is an ordinary character', async () => {
  const { evaluate } = await evaluatorOf(['cm', '--where', "@.spec.hosts['*.example.com']"]);
  const object = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'a' },
    spec: { hosts: { '*.example.com': 1 } },
  };
  expect(evaluate(object).result).toBe('matched');
});

test('a number in a percentage field fails without a server, but only for a built-in kind', async () => {
  const { evaluate } = await evaluatorOf('pdb a --set-field .spec.minAvailable=1');
  const budget = (apiVersion) => ({ apiVersion, kind: 'PodDisruptionBudget', metadata: { name: 'a' } });
  expect(evaluate(budget('policy/v1')).reason.code).toBe('percentage-expected');
  expect(evaluate(budget('example.com/v1')).result).toBe('planned');
});
