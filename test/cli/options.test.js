import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseArgv } from '../../src/cli/argv.ts';
import { UsageError } from '../../src/util/errors.ts';
import { invocationOf, textOf } from '../support/options.js';

const editWith = (...words) => ['svc', '--match', 'a=1', '--set', 'a=2', ...words];

test.for([
  [editWith('--context', ''), /--context has an empty value/],
  [editWith('-l', ' '), /--selector has an empty value/],
  [editWith('-n='), /--namespace has an empty value/],
  [editWith(''), /name is empty/],
  ['svc/ --set a=1', /name is empty/],
  ['svc, --all --set a=1', /type is empty/],
  [editWith('--field-selector', ','), /not a field selector/],
  [editWith('-l', 'a=b,'), /not a label selector/],
  [editWith('--remove', '*'), /prefix before '\*' is empty/],
  [editWith('--set', 'b='), /--allow-empty/],
  [editWith('--match', 'b!='), /--allow-empty/],
  [editWith('--match', 'b in (x,)'), /--allow-empty/],
  [editWith('--field-manager', '--dry-run'), /followed by the flag "--dry-run"/],
  [editWith('-n'), /needs a value/],
  [editWith('--dry-run', 'server'), /--dry-run=server/],
  [editWith('--overwrite', 'false'), /--overwrite=false/],
  [editWith('--dry-run='), /client, server, none/],
  [editWith('--dry-run=sever'), /Did you mean server/],
  [editWith('--overwrite=no'), /true, false/],
  [editWith('env=prod'), /--match env=prod.*--set env=prod/],
  [editWith('env-'), /--remove env/],
  [editWith('--dryrun'), /Did you mean --dry-run/],
  [editWith('-dry-run'), /two dashes/],
  [editWith('—dry-run'), /typographic dash/],
  [editWith('-n', 'a', '-A'), /both -n and -A/],
  [editWith('-n', '../a'), /not a valid namespace/],
  [editWith('..'), /not a valid name/],
  ['svc --set a=1', /add --all/],
  ['svc --set a=1 --all=false', /add --all/],
  ['svc api --all --set a=1', /--all cannot go with a name/],
  ['--match a', /no type/],
  [editWith('--set', 'a=3'), /both write a/],
  [editWith('--rename', 'a=b'), /Use --copy/],
  [editWith('--rename', 'x/*=y'), /prefix on one side/],
  [editWith('--set', 'bad key=1'), /not a valid annotation key/],
  [editWith('--set-label', 'Big.io/a=1'), /lower-case/],
  [editWith('--set-label', 'a=b c'), /not valid for a label/],
  [editWith('--replace', String.raw`b=/(x)/\1/`), /Write \$1/],
  [editWith('--replace', 'b=/[[:digit:]]/x/'), /POSIX/],
  [editWith('--replace', 'b=/x/$1/'), /refers to no group/],
  [editWith('--replace', `b=/(x)/\${1}/`), /refer to it as \$1/],
  [editWith('--replace', String.raw`b=/x/\n/`), /unknown escape/],
  [editWith('-l', 'app!='), /--allow-empty/],
  [editWith('--field-selector', 'metadata.name!='), /--allow-empty/],
  [editWith('--replace', 'b=s/x/y/'), /no leading s/],
  [editWith('--replace', 'b=///'), /regular expression is empty/],
  [editWith('--replace', 'b=/x/y/m'), /Use g, i/],
  [editWith('--concurrency', '0'), /whole number from 1/],
  [editWith('--qps', '0'), /above 0/],
  [editWith('--limit', '0'), /whole number from 1/],
  [editWith('--limit', '10%'), /whole number from 1/],
  [editWith('--limit', ''), /empty value/],
  [editWith('--batch', '0'), /whole number from 1/],
  [editWith('--timeout', '1m'), /needs --batch/],
  [editWith('--batch', '1', '--timeout', '0s'), /cannot be 0/],
  [editWith('--batch', '1', '--timeout', 'soon'), /a duration/],
  [editWith('--limit', '1', '--check'), /covers every object/],
  ...['--limit 1', '--batch 1', '--keep-managers'].flatMap((flag) => [
    [`svc --match a ${flag}`, /needs an edit/],
    [`-f . --in-place --all --set a=1 ${flag}`, /No patches are sent/],
  ]),
  [editWith('--max-matches', '1e3'), /whole number/],
  [editWith('--min-matches=2', '--max-matches=1'), /is above/],
  [editWith('--request-timeout', 'soon'), /duration/],
  [editWith('-o', 'xml'), /name, wide, json, yaml, jsonl, csv, sheet, sarif, github, jsonpath/],
  [editWith('-o', 'jsonpath'), /needs a template/],
  [editWith('-o', 'jsonpath='), /needs a template/],
  [editWith('-o', 'jsonpath-file=t'), /cat FILE/],
  [editWith('-o', 'go-template={{.}}'), /Use -o jsonpath=TEMPLATE/],
  [editWith('-o', 'custom-columns'), /--show owner,\.spec\.replicas/],
  [editWith('-o', 'custom-columns=A:.spec.type,B:{metadata.uid}'), /--show '\.spec\.type,\.metadata\.uid'/],
  [editWith('-o', 'jsonpath={.items'), /position 1: this \{ is not closed/],
  [editWith('-o', 'jsonpath=a{range .items[*]}'), /position 2: this \{range\} has no \{end\}/],
  [editWith('-o', 'jsonpath={end}'), /has no \{range\}/],
  [editWith('-o', 'jsonpath={items}'), /position 2: "items" cannot come here/],
  [editWith('-o', 'jsonpath={.items[0, x]}'), /position 12: "x" is not an index/],
  [editWith('-o', 'jsonpath={.items[::0]}'), /step of a slice/],
  [editWith('-o', 'jsonpath={.items[?(@.a=1)]}'), /position 14: = is not an operator/],
  [editWith('-o', 'jsonpath={.items[?(@.a==1 && @.b)]}'), /position 18: .*Select with --where/s],
  [editWith('-o', 'jsonpath={"\\q"}'), /bad escape/],
  [editWith('--count-by', 'a'), /is a query/],
  [editWith('--save-plan', 'p', '--dry-run=none'), /always a dry run/],
  [editWith('--local'), /Add -f/],
  [editWith('-f', '-', '--in-place'), /standard input/],
  [editWith('-f', 'a', '--local', '--dry-run=server'), /no server/],
  ['--undo last -A', /cannot go with --all-namespaces/],
  ['--undo last --set a=1', /cannot go with --set/],
  ['--apply-plan p --max-matches 1', /cannot go with --max-matches/],
  ['--inspect p svc', /a type or name/],
  ['--inspect p --undo last', /cannot go with --undo/],
  ['svc --message hello', /needs an edit/],
])('%j is a usage error', async ([args, cause]) => {
  const error = await invocationOf(args).catch((caught) => caught);
  expect(error).toBeInstanceOf(UsageError);
  expect(textOf(error)).toMatch(cause);
});

test("kubectl's spellings are understood", () => {
  expect(
    parseArgv('-ojson --dry-run svc -nshop -lapp=web -l=a -Ai --overwrite=false -v6 help -f - -- -x'.split(' ')),
  ).toEqual({
    positionals: ['svc', 'help', '-x'],
    warnings: [],
    flags: {
      output: 'json',
      'dry-run': 'client',
      namespace: 'shop',
      selector: ['app=web', 'a'],
      'all-namespaces': true,
      interactive: true,
      overwrite: false,
      v: '6',
      filename: ['-'],
    },
  });
});

test('repeated selectors are combined, and any other repeated flag keeps its last value', async () => {
  const { command } = await invocationOf('svc -l a=1 -l b=2 -n x -n y --request-timeout 1m30s');
  expect([
    command.ruleSet.selection.labelSelector,
    command.commandScope.namespace,
    command.connection.requestTimeoutMs,
  ]).toEqual(['a=1,b=2', 'y', 90_000]);
});

test('a flag with two different values gets a warning, which never holds a credential', () => {
  const { warnings } = parseArgv('svc -n a -n b --token c --token d --context e --context e'.split(' '));
  expect(warnings.map(({ code, details }) => [code, details])).toEqual([
    ['repeated-flag', { flag: '--namespace', lastValue: 'b' }],
    ['repeated-flag', { flag: '--token' }],
  ]);
});

test('a value that looks like a list of conditions is one value, with a warning', async () => {
  const { warnings } = await invocationOf('svc --match a=1,b=2 --set c=1,d=2');
  expect(warnings).toMatchObject([
    { code: 'value-looks-like-list', details: { flag: '--match', key: 'a', value: '1,b=2' } },
    { code: 'value-looks-like-list', details: { flag: '--set', key: 'c', value: '1,d=2' } },
  ]);
});

test('any value reaches the program as it was typed', () => {
  const value = fc.oneof(
    fc.string({ unit: 'binary-ascii' }),
    fc.constantFrom('1.10', '1e3', 'true', "'a'=='b'", '"a"', '--', '--x', '-5'),
  );
  fc.assert(
    fc.property(
      value.filter((text) => text.trim() !== ''),
      (text) => {
        expect(parseArgv([`--where=${text}`, `--token=${text}`]).flags).toEqual({ where: [text], token: text });
      },
    ),
  );
});
