import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseArgv } from '../../src/cli/argv.ts';
import { UsageError } from '../../src/util/errors.ts';
import { invocationOf, textOf } from '../support/options.js';

const edit = (...words) => ['svc', '--match', 'a=1', '--set', 'a=2', ...words];

test.for([
  [edit('--context', ''), /--context has an empty value/],
  [edit('-l', ' '), /--selector has an empty value/],
  [edit('-n='), /--namespace has an empty value/],
  [edit(''), /name is empty/],
  ['svc/ --set a=1', /name is empty/],
  ['svc, --all --set a=1', /type is empty/],
  [edit('--field-selector', ','), /not a field selector/],
  [edit('-l', 'a=b,'), /not a label selector/],
  [edit('--remove', '*'), /prefix before '\*' is empty/],
  [edit('--set', 'b='), /--allow-empty/],
  [edit('--match', 'b!='), /--allow-empty/],
  [edit('--match', 'b in (x,)'), /--allow-empty/],
  [edit('--field-manager', '--dry-run'), /followed by the flag "--dry-run"/],
  [edit('-n'), /needs a value/],
  [edit('--dry-run', 'server'), /--dry-run=server/],
  [edit('--overwrite', 'false'), /--overwrite=false/],
  [edit('--dry-run='), /client, server, none/],
  [edit('--dry-run=sever'), /Did you mean server/],
  [edit('--overwrite=no'), /true, false/],
  [edit('env=prod'), /--match env=prod.*--set env=prod/],
  [edit('env-'), /--remove env/],
  [edit('--dryrun'), /Did you mean --dry-run/],
  [edit('-dry-run'), /two dashes/],
  [edit('—dry-run'), /typographic dash/],
  [edit('-n', 'a', '-A'), /both -n and -A/],
  [edit('-n', '../a'), /not a namespace/],
  [edit('..'), /not a valid name/],
  ['svc --set a=1', /add --all/],
  ['svc --set a=1 --all=false', /add --all/],
  ['svc api --all --set a=1', /--all cannot go with a name/],
  ['--match a', /no type/],
  [edit('--set', 'a=3'), /both write a/],
  [edit('--rename', 'a=b'), /Use --copy/],
  [edit('--rename', 'x/*=y'), /prefix on one side/],
  [edit('--set', 'bad key=1'), /not a valid annotation key/],
  [edit('--set-label', 'Big.io/a=1'), /lower-case/],
  [edit('--set-label', 'a=b c'), /not valid for a label/],
  [edit('--replace', String.raw`b=/(x)/\1/`), /Write \$1/],
  [edit('--replace', 'b=/[[:digit:]]/x/'), /POSIX/],
  [edit('--replace', 'b=/x/$1/'), /refers to no group/],
  [edit('--replace', `b=/(x)/\${1}/`), /refer to it as \$1/],
  [edit('--replace', String.raw`b=/x/\n/`), /unknown escape/],
  [edit('-l', 'app!='), /--allow-empty/],
  [edit('--field-selector', 'metadata.name!='), /--allow-empty/],
  [edit('--replace', 'b=s/x/y/'), /no leading s/],
  [edit('--replace', 'b=///'), /regular expression is empty/],
  [edit('--replace', 'b=/x/y/m'), /Use g, i/],
  [edit('--concurrency', '0'), /whole number from 1/],
  [edit('--qps', '0'), /above 0/],
  [edit('--limit', '0'), /whole number from 1/],
  [edit('--limit', '10%'), /whole number from 1/],
  [edit('--limit', ''), /empty value/],
  [edit('--batch', '0'), /whole number from 1/],
  [edit('--timeout', '1m'), /needs --batch/],
  [edit('--batch', '1', '--timeout', '0s'), /cannot be 0/],
  [edit('--batch', '1', '--timeout', 'soon'), /a duration/],
  [edit('--limit', '1', '--check'), /covers every object/],
  ...['--limit 1', '--batch 1', '--keep-managers'].flatMap((flag) => [
    [`svc --match a ${flag}`, /needs an edit/],
    [`-f . --in-place --all --set a=1 ${flag}`, /No patches are sent/],
  ]),
  [edit('--max-matches', '1e3'), /whole number/],
  [edit('--min-matches=2', '--max-matches=1'), /is above/],
  [edit('--request-timeout', 'soon'), /duration/],
  [edit('-o', 'xml'), /name, wide, json, yaml, jsonl, csv, sheet, jsonpath/],
  [edit('-o', 'jsonpath'), /needs a template/],
  [edit('-o', 'jsonpath='), /needs a template/],
  [edit('-o', 'jsonpath-file=t'), /cat FILE/],
  [edit('-o', 'go-template={{.}}'), /Use -o jsonpath=TEMPLATE/],
  [edit('-o', 'custom-columns'), /--show owner,\.spec\.replicas/],
  [edit('-o', 'custom-columns=A:.spec.type,B:{metadata.uid}'), /--show '\.spec\.type,\.metadata\.uid'/],
  [edit('-o', 'jsonpath={.items'), /position 1: this \{ is not closed/],
  [edit('-o', 'jsonpath=a{range .items[*]}'), /position 2: this \{range\} has no \{end\}/],
  [edit('-o', 'jsonpath={end}'), /has no \{range\}/],
  [edit('-o', 'jsonpath={items}'), /position 2: "items" cannot come here/],
  [edit('-o', 'jsonpath={.items[0, x]}'), /position 12: "x" is no index/],
  [edit('-o', 'jsonpath={.items[::0]}'), /step of a slice/],
  [edit('-o', 'jsonpath={.items[?(@.a=1)]}'), /position 14: = is not an operator/],
  [edit('-o', 'jsonpath={.items[?(@.a==1 && @.b)]}'), /position 18: .*Select with --where/s],
  [edit('-o', 'jsonpath={"\\q"}'), /bad escape/],
  [edit('--count-by', 'a'), /is a query/],
  [edit('--save-plan', 'p', '--dry-run=none'), /always a dry run/],
  [edit('--local'), /Add -f/],
  [edit('-f', '-', '--in-place'), /standard input/],
  [edit('-f', 'a', '--local', '--dry-run=server'), /no server/],
  ['--undo last -A', /cannot go with --all-namespaces/],
  ['--undo last --set a=1', /cannot go with --set/],
  ['--apply-plan p --max-matches 1', /cannot go with --max-matches/],
  ['--history svc', /a type or name/],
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

test('repeated selectors all hold, and of another repeated flag the last counts', async () => {
  const { command } = await invocationOf('svc -l a=1 -l b=2 -n x -n y --request-timeout 1m30s');
  expect([
    command.ruleSet.selection.labelSelector,
    command.commandScope.namespace,
    command.connection.requestTimeoutMs,
  ]).toEqual(['a=1,b=2', 'y', 90_000]);
});

test('a value that looks like a list of conditions is one value, with a warning', async () => {
  const { warnings } = await invocationOf('svc --match a=1,b=2 --set c=1,d=2');
  expect(warnings.map(({ message }) => message)).toEqual([
    '--match takes "1,b=2" as one value for a',
    '--set takes "1,d=2" as one value for c',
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
