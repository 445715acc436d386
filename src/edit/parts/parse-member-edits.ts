import type { Field } from '../../model/field.ts';
import { parseJsonTree } from '../../model/json-member.ts';
import { checkKeyPattern } from '../../model/keys.ts';
import { takeKeyAndPath } from '../../model/member-path.ts';
import { quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';
import type { Edit } from '../edit.ts';
import { warningsForUnexpandedTemplates } from '../likely-mistakes.ts';

/** Parses `--set KEY:PATH=TEXT` and `--set KEY:PATH:=JSON`. Returns nothing if the key has no path. */
export function parseSetMember(text: string, flag: string, field: Field): Edit | undefined {
  const asWritten = `${flag} ${quoted(text)}`;
  if (/^[^:=]+:=/.test(text)) {
    throw new UsageError(
      `${asWritten} has ':=' but no JSON path`,
      'An annotation is always a string. Use KEY=VALUE for the whole value, or KEY:PATH:=JSON for a member.',
    );
  }
  const member = takeKeyAndPath(text, flag);
  if (!member) return undefined;
  const { key, path, rest } = member;
  const edit = { asWritten, field, key: checkKeyPattern(key, flag), action: 'edit-part' } as const;

  if (rest.startsWith('=')) {
    const value = rest.slice(1);
    const warnings = warningsForUnexpandedTemplates(flag, key, [value]);
    return { ...edit, part: { type: 'set-member', path, json: JSON.stringify(value), text: value }, warnings };
  }
  if (!rest.startsWith(':=')) {
    throw new UsageError(`${asWritten} has no '=' after the path`, `Use ${flag} KEY:PATH=TEXT or KEY:PATH:=JSON.`);
  }
  const json = rest.slice(2).trim();
  if (!parseJsonTree(json)) {
    throw new UsageError(
      `${asWritten}: what follows ':=' is ${json === '' ? 'empty' : 'not JSON'}`,
      `Type JSON, such as 10, true or ["a"]. For a string, use '=' in place of ':='.`,
    );
  }
  return { ...edit, part: { type: 'set-member', path, json } };
}

/** Parses `--remove KEY:PATH`. Returns nothing for any other form. */
export function parseRemoveMember(text: string, flag: string, field: Field): Edit | undefined {
  const member = takeKeyAndPath(text, flag);
  if (member?.rest !== '') return undefined;
  const key = checkKeyPattern(member.key, flag);
  const part = { type: 'remove-member', path: member.path } as const;
  return { asWritten: `${flag} ${quoted(text)}`, field, key, action: 'edit-part', part };
}
