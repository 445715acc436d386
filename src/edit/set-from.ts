import { checkKey } from '../model/keys.ts';
import { enclosingObject } from '../model/object.ts';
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

/** A template with no placeholder has the same value for every object, so it becomes an ordinary `set`. */
export function parseTemplateAction(scanner: TextScanner) {
  const template = parseTemplate(scanner);
  if (template.every((part) => typeof part === 'string')) return { action: 'set', value: template.join('') } as const;
  const compute = ({ object }: ComputedValueInputs) => renderTemplate(template, enclosingObject(object) ?? object);
  return { action: 'compute', compute, needsWholeObject: templateNeedsWholeObject(template) } as const;
}
