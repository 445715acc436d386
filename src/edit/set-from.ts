import { checkKey } from '../model/keys.ts';
import { enclosingObject } from '../model/object.ts';
import { specKey } from '../model/spec.ts';
import { parseObjectPath } from '../select/where/parse.ts';
import { Scanner } from '../select/where/scanner.ts';
import { quoted } from '../text/wording.ts';
import { type Edit, type EditParseContext, splitPair } from './edit.ts';
import { needsWholeObject, parseTemplate, renderTemplate } from './template.ts';

export function parseSetFrom(text: string, { name, annotations }: EditParseContext): Edit {
  const [key] = splitPair(text, name, 'KEY=TEMPLATE');
  checkKey(key, name);
  const scanner = new Scanner(text, name);
  scanner.position = key.length + 1;
  return { typed: `${name} ${quoted(text)}`, field: annotations, key, ...fromTemplate(scanner) };
}

export function parseSetField(text: string, { name }: EditParseContext): Edit {
  const form = `Use ${name} .spec.PATH=TEMPLATE, as in .spec.ingressClassName=haproxy.`;
  const scanner: Scanner = new Scanner(text, name);
  if (!/^\.spec[.[]/.test(text)) scanner.fail('the field must be below .spec', form);
  const [, ...names] = parseObjectPath(scanner).map((step) =>
    step.type === 'key' && step.key !== '' && step.key !== '__proto__'
      ? step.key
      : scanner.fail('the path must name one field through maps only, with no index, wildcard or filter', form, 0),
  );
  // In .spec.nodeSelector.kubernetes.io/os, the last dot was not meant to begin a new map.
  const split = names.find((key) => /^[^.]*\/[^.]*$/.test(key) && text.includes(`.${key}`));
  if (split && !['annotations', 'labels'].includes(names.at(-2) ?? '')) {
    scanner.fail(
      `${quoted(split)} looks like the end of a key with dots`,
      "Put such a key in brackets, as in .spec.nodeSelector['kubernetes.io/os'].",
      text.indexOf(split),
    );
  }
  if (!scanner.take(/=/y)) scanner.fail("expected '='", form);
  const edit = fromTemplate(scanner);
  return { typed: `${name} ${quoted(text)}`, field: 'spec', key: specKey(names), ...edit, needsWhole: true };
}

function fromTemplate(scanner: Scanner) {
  const template = parseTemplate(scanner);
  if (template.every((part) => typeof part === 'string')) return { action: 'set', value: template.join('') } as const;
  const compute: Extract<Edit, { action: 'compute' }>['compute'] = ({ object }) =>
    renderTemplate(template, enclosingObject(object) ?? object);
  return { action: 'compute', compute, needsWhole: needsWholeObject(template) } as const;
}
