import { checkKeyPattern } from '../../model/keys.ts';
import { checkItem } from '../../model/list-value.ts';
import { enclosingObject } from '../../model/object.ts';
import { TextScanner } from '../../select/where/scanner.ts';
import { quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';
import { type Edit, type EditParseContext, splitAtEquals } from '../edit.ts';
import { parseTemplate, renderItems, templateNeedsWholeObject } from '../template.ts';
import type { ItemEdit } from './part-edit.ts';

/** Parses `--add-item` and `--remove-item`. */
export function parseItemEdit(
  type: ItemEdit['type'],
  text: string,
  { flag, annotationsField: field, allowsEmpty }: EditParseContext,
): Edit {
  const [key] = splitAtEquals(text, flag, 'KEY=ITEM');
  if (/:[.[]/.test(key)) {
    throw new UsageError(
      `${flag} edits a comma-separated list, and takes no JSON path`,
      'To change a JSON array, set it whole, as in KEY:PATH:=["a","b"].',
    );
  }
  checkKeyPattern(key, flag);
  const scanner = new TextScanner(text, flag);
  scanner.position = key.length + 1;
  const template = parseTemplate(scanner);
  const item = checkItem(template.map((part) => (typeof part === 'string' ? part : '{…}')).join(''), flag);

  const edit = { asWritten: `${flag} ${quoted(text)}`, field, key };
  if (template.every((part) => typeof part === 'string')) {
    return { ...edit, action: 'edit-part', part: { type, items: [item], allowsEmpty } };
  }
  return {
    ...edit,
    action: 'compute',
    part: { type, items: [], allowsEmpty },
    needsWholeObject: templateNeedsWholeObject(template),
    compute({ object }) {
      const { items = [], ...computed } = renderItems(template, enclosingObject(object) ?? object);
      return { ...computed, part: { type, items, allowsEmpty } };
    },
  };
}
