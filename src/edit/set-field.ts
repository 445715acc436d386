import { isInteger, isSafeNumber, parse } from 'lossless-json';
import { parseJsonExactly } from '../formats/exact-json.ts';
import { tryParseJson } from '../formats/json.ts';
import { specKey } from '../model/spec.ts';
import { hasNullInside, type KeyValue, toKeyValue } from '../model/typed-value.ts';
import { parseObjectPath } from '../select/where/parse.ts';
import { TextScanner } from '../select/where/scanner.ts';
import { quoted } from '../text/wording.ts';
import type { Edit, EditParseContext } from './edit.ts';
import { parseTemplateAction } from './set-from.ts';

/** A path that ends at `:=`. One that comes after a plain `=`, or is in brackets, is ordinary text. */
const PATH_BEFORE_JSON = /^(?:[^=[]|\[(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\]'"])*\])*?(?=:=)/s;

export function parseSetField(text: string, { flag }: EditParseContext): Edit {
  const usageHint = `Use ${flag} .spec.PATH=TEMPLATE or .spec.PATH:=JSON, as in .spec.ingressClassName=haproxy or .spec.suspend:=true.`;
  // A field name may contain a colon, so the parser of paths must not see that of `:=`.
  const pathScanner = new TextScanner(PATH_BEFORE_JSON.exec(text)?.[0] ?? text, flag);
  const key = specKey(parseFieldNames(pathScanner, usageHint));
  const edit = { asWritten: `${flag} ${quoted(text)}`, field: 'spec', key, needsWholeObject: true } as const;

  const scanner: TextScanner = new TextScanner(text, flag);
  scanner.position = pathScanner.position;
  if (scanner.take(/=/y)) return { ...parseTemplateAction(scanner), ...edit };
  if (!scanner.take(/:=/y)) scanner.fail("expected '=' or ':='", usageHint);
  const value = parseJsonValue(scanner);
  return value === null ? { ...edit, action: 'remove' } : { ...edit, action: 'set', value, mayChangeType: true };
}

/** The names below `spec`. */
function parseFieldNames(scanner: TextScanner, usageHint: string): string[] {
  if (!/^\.spec[.[]/.test(scanner.text)) scanner.fail('the field must be below .spec', usageHint);
  const [, ...fieldNames] = parseObjectPath(scanner).map((step) =>
    step.type === 'key' && step.key !== '' && step.key !== '__proto__'
      ? step.key
      : scanner.fail(
          'the path must name one field through maps only, with no index, wildcard or filter',
          step.type === 'key'
            ? usageHint
            : "For a field inside a list, such as a container's, use kubectl set or kubectl patch.",
          0,
        ),
  );
  checkDottedKeyIsInBrackets(scanner, fieldNames);
  return fieldNames;
}

/** `.spec.nodeSelector.kubernetes.io/os` would write the key `io/os` in a new map called `kubernetes`. */
function checkDottedKeyIsInBrackets(scanner: TextScanner, fieldNames: string[]): void {
  const keyEnding = fieldNames.find((name) => /^[^.]*\/[^.]*$/.test(name) && scanner.text.includes(`.${name}`));
  if (!keyEnding || ['annotations', 'labels'].includes(fieldNames.at(-2) ?? '')) return;
  scanner.fail(
    `${quoted(keyEnding)} looks like the end of a key with dots`,
    "Put such a key in brackets, as in .spec.nodeSelector['kubernetes.io/os'].",
    scanner.text.indexOf(keyEnding),
  );
}

/** Refuses JSON that would not be written exactly as it is typed. */
function parseJsonValue(scanner: TextScanner): KeyValue {
  const json = scanner.rest;
  const value = tryParseJson(json);
  if (value === undefined) {
    scanner.fail(
      "the value after ':=' is not valid JSON",
      `Give JSON such as 3, true, "text", ["a"] or {"a":1}, or null to remove the field. For text or a template, use '='.`,
    );
  }
  if (hasNullInside(value)) {
    scanner.fail('a patch cannot write a null inside a list or a map', 'Leave it out. The whole value is replaced.');
  }
  JSON.parse(json, (name) => name === '__proto__' && scanner.fail('a field cannot be called __proto__'));
  parse(json, null, {
    parseNumber: (digits) =>
      isInteger(digits) || isSafeNumber(digits)
        ? digits
        : scanner.fail(
            `the number ${digits} would be rounded`,
            'Give a whole number in digits, or fewer decimal places.',
          ),
    onDuplicateKey: ({ key }) => scanner.fail(`a map has the key ${quoted(key)} twice`, 'Keep only one.'),
  });
  return toKeyValue(parseJsonExactly(json));
}
