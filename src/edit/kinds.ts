import type { FlagName } from '../flags.ts';
import { labelsFieldFor } from '../model/field.ts';
import type { Edit, EditParser } from './edit.ts';
import { parseInherit } from './inherit.ts';
import { warningsForPathLikeKeys } from './likely-mistakes.ts';
import { parseCopyOrRename, parseRemove, parseSet, parseToLabel } from './parse-key-edits.ts';
import { parseReplace } from './replace.ts';
import { parseSetField, parseSetFrom } from './set-from.ts';

/** The parser of each edit, by the name of its flag. */
const parsers: Partial<Record<FlagName, EditParser>> = {
  set: (text, { name, annotations }) => parseSet(text, name, annotations),
  remove: (text, { name, annotations }) => parseRemove(text, name, annotations),
  rename: (text, { name, annotations }) => parseCopyOrRename('rename', text, name, annotations),
  copy: (text, { name, annotations }) => parseCopyOrRename('copy', text, name, annotations),
  replace: (text, { name, annotations }) => parseReplace(text, name, annotations),
  map: async (text, context): Promise<Edit> => (await import('./map.ts')).readMap(text, context),
  'set-from': parseSetFrom,
  'set-field': parseSetField,
  inherit: parseInherit,
  'set-label': (text, { name, annotations }) => parseSet(text, name, labelsFieldFor(annotations)),
  'remove-label': (text, { name, annotations }) => parseRemove(text, name, labelsFieldFor(annotations)),
  'to-label': (text, { name, annotations }) => parseToLabel(text, name, labelsFieldFor(annotations)),
};

/** The same parsers, with the warnings that apply to every kind of edit. */
export const editParsers: typeof parsers = Object.fromEntries(
  Object.entries(parsers).map(([flag, parse]) => [flag, withKeyWarnings(parse)]),
);

function withKeyWarnings(parse: EditParser): EditParser {
  return async (text, context) => {
    const edit = await parse(text, context);
    return { ...edit, warnings: [...(edit.warnings ?? []), ...warningsForPathLikeKeys(context.name, edit)] };
  };
}
