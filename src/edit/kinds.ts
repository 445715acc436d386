import type { FlagName } from '../flags.ts';
import { labelsFieldFor } from '../model/field.ts';
import type { Edit, EditParser } from './edit.ts';
import { parseInherit } from './inherit.ts';
import { warningsForPathLikeKeys } from './likely-mistakes.ts';
import { parseCopyOrRename, parseRemove, parseSet, parseToLabel } from './parse-key-edits.ts';
import { parseItemEdit } from './parts/parse-item-edits.ts';
import { parseRemoveMember, parseSetMember } from './parts/parse-member-edits.ts';
import { parseReplace } from './replace.ts';
import { parseSetField } from './set-field.ts';
import { parseSetFrom } from './set-from.ts';

/** The parser of each edit, by the name of its flag. */
const parsers: Partial<Record<FlagName, EditParser>> = {
  set: (text, { flag: name, annotationsField }) =>
    parseSetMember(text, name, annotationsField) ?? parseSet(text, name, annotationsField),
  remove: (text, { flag: name, annotationsField }) =>
    parseRemoveMember(text, name, annotationsField) ?? parseRemove(text, name, annotationsField),
  rename: (text, { flag: name, annotationsField }) => parseCopyOrRename('rename', text, name, annotationsField),
  copy: (text, { flag: name, annotationsField }) => parseCopyOrRename('copy', text, name, annotationsField),
  replace: (text, { flag: name, annotationsField }) => parseReplace(text, name, annotationsField),
  'add-item': (text, context) => parseItemEdit('add-item', text, context),
  'remove-item': (text, context) => parseItemEdit('remove-item', text, context),
  map: async (text, context): Promise<Edit> => (await import('./map-edit.ts')).readMapEdit(text, context),
  'set-from': parseSetFrom,
  'set-field': parseSetField,
  inherit: parseInherit,
  'set-label': (text, { flag: name, annotationsField }) => parseSet(text, name, labelsFieldFor(annotationsField)),
  'remove-label': (text, { flag: name, annotationsField }) => parseRemove(text, name, labelsFieldFor(annotationsField)),
  'to-label': (text, { flag: name, annotationsField }) => parseToLabel(text, name, labelsFieldFor(annotationsField)),
};

/** The same parsers, with the warnings that apply to every kind of edit. */
export const editParsers: typeof parsers = Object.fromEntries(
  Object.entries(parsers).map(([flag, parse]) => [flag, withKeyWarnings(parse)]),
);

function withKeyWarnings(parse: EditParser): EditParser {
  return async (text, context) => {
    const edit = await parse(text, context);
    return { ...edit, warnings: [...(edit.warnings ?? []), ...warningsForPathLikeKeys(context.flag, edit)] };
  };
}
