import { checkKey } from '../model/keys.ts';
import { enclosingObject } from '../model/object.ts';
import { specKey } from '../model/spec.ts';
import { parseObjectPath } from '../select/where/parse.ts';
import { TextScanner } from '../select/where/scanner.ts';
import { quoted } from '../text/wording.ts';
import { type ComputedValueInputs, type Edit, type EditParseContext, splitAtEquals } from './edit.ts';
import { parseTemplate, renderTemplate, templateNeedsWholeObject } from './template.ts';

export function parseSetFrom(text: string, { flag, annotationsField: annotations }: EditParseContext): Edit {
  const [key] = splitAtEquals(text, flag, 'KEY=TEMPLATE');
  checkKey(key, flag);
  const scanner = new TextScanner(text, flag);
  scanner.position = key.length + 1;
  return { asWritten: `${flag} ${quoted(text)}`, field: annotations, key, ...parseTemplateAction(scanner) };
}

export function parseSetField(text: string, { flag }: EditParseContext): Edit {
  const usageHint = `Use ${flag} .spec.PATH=TEMPLATE, as in .spec.ingressClassName=haproxy.`;
  const scanner: TextScanner = new TextScanner(text, flag);
  if (!/^\.spec[.[]/.test(text)) scanner.fail('the field must be below .spec', usageHint);
  const [, ...fieldNames] = parseObjectPath(scanner).map((step) =>
    step.type === 'key' && step.key !== '' && step.key !== '__proto__'
      ? step.key
      : scanner.fail('the path must name one field through maps only, with no index, wildcard or filter', usageHint, 0),
  );
  checkDottedKeyIsInBrackets(scanner, fieldNames);
  if (!scanner.take(/=/y)) scanner.fail("expected '='", usageHint);
  const action = parseTemplateAction(scanner);
  return {
    asWritten: `${flag} ${quoted(text)}`,
    field: 'spec',
    key: specKey(fieldNames),
    ...action,
    needsWholeObject: true,
  };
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

/** A template with no placeholder has the same value for every object, so it becomes an ordinary `set`. */
function parseTemplateAction(scanner: TextScanner) {
  const template = parseTemplate(scanner);
  if (template.every((part) => typeof part === 'string')) return { action: 'set', value: template.join('') } as const;
  const compute = ({ object }: ComputedValueInputs) => renderTemplate(template, enclosingObject(object) ?? object);
  return { action: 'compute', compute, needsWholeObject: templateNeedsWholeObject(template) } as const;
}
