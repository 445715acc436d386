import type { Field } from '../model/field.ts';
import { checkKeyPattern } from '../model/keys.ts';
import { takeKeyAndPath } from '../model/member-path.ts';
import { captureGroupsOf, compileRegex } from '../select/regex.ts';
import { withRegexTimeLimit } from '../select/regex-time-limit.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import { type Edit, splitAtEquals } from './edit.ts';
import { warningsForUnexpandedTemplates } from './likely-mistakes.ts';

const EXPECTED_FORM = "'KEY=/RE/TEXT/FLAGS'";

/** Parses `--replace`, which applies a regular expression to a value, or to one member of a JSON value. */
export function parseReplace(text: string, flag: string, field: Field): Edit {
  const asWritten = `${flag} ${quoted(text)}`;
  const member = takeKeyAndPath(text, flag);
  if (member && !member.rest.startsWith('=')) {
    throw new UsageError(`${asWritten} has no plain '=' after the path`, "Use 'KEY:PATH=/RE/TEXT/FLAGS'.");
  }
  const [key, expression] = member ? [member.key, member.rest.slice(1)] : splitAtEquals(text, flag, EXPECTED_FORM);
  checkKeyPattern(key, flag);

  const [delimiter = '', ...body] = expression;
  const parts = splitAtUnescapedDelimiter(body.join(''), delimiter);
  if (parts.length !== 3 || delimiter === '\\' || /^s[/|#]/.test(expression)) {
    throw new UsageError(
      `${asWritten} is not a substitution`,
      `Use ${EXPECTED_FORM}, with no leading s. If RE or TEXT contains the delimiter, choose another delimiter, as in 'KEY=#RE#TEXT#'.`,
    );
  }
  const [pattern, replacement, regexFlags] = parts as [string, string, string];
  if (!/^(g?i?|ig)$/.test(regexFlags)) {
    throw new UsageError(
      `${asWritten} has the flags ${quoted(regexFlags)}, which are not supported`,
      'Use g, i, both or none.',
    );
  }

  // If the delimiter is a letter such as d, `\d` means that letter, so the backslash must not reach the regex.
  const regexSource = /\w/.test(delimiter) ? pattern.replaceAll(`\\${delimiter}`, delimiter) : pattern;
  const regex = compileRegex(regexSource, regexFlags, flag);
  const replacementText = unescapeReplacement(replacement, delimiter, flag);
  checkGroupReferences(replacementText, regex, flag);
  const rewrite = withRegexTimeLimit(regex, asWritten, (value) => value.replace(regex, replacementText));
  const edit = { asWritten, field, key, warnings: warningsForUnexpandedTemplates(flag, key, [replacementText]) };
  return member
    ? { ...edit, action: 'edit-part', part: { type: 'rewrite-member', path: member.path, rewrite } }
    : { ...edit, action: 'rewrite', rewrite };
}

function splitAtUnescapedDelimiter(text: string, delimiter: string): string[] {
  const parts = [''];
  for (const [token] of text.matchAll(/\\.|./gsu)) {
    if (token === delimiter) parts.push('');
    else parts[parts.length - 1] += token;
  }
  return parts;
}

/** Converts the backslash escapes in TEXT to the syntax of `String.replace`. */
function unescapeReplacement(replacement: string, delimiter: string, flag: string): string {
  return replacement.replace(/\\(.)/gsu, (sequence, char: string) => {
    if (char === '$') return '$$';
    if (char === delimiter || !/[a-z\d]/i.test(char)) return char;
    if (/\d/.test(char)) {
      const reference = char === '0' ? '$&' : `$${char}`;
      throw new UsageError(`${flag}: ${sequence} refers to a group in sed, but not here`, {
        commandLine: `Write ${reference}, in single quotes.`,
        rulesFile: `Write ${reference}.`,
      });
    }
    throw new UsageError(
      `${flag}: the replacement text has the unknown escape ${sequence}`,
      String.raw`Write the character itself, or \\ for a backslash.`,
    );
  });
}

/** Refuses a reference that names no group. JavaScript would report no error, and write it into the value as text. */
function checkGroupReferences(text: string, regex: RegExp, flag: string): void {
  const groups = captureGroupsOf(regex);
  for (const [reference, groupNumber, groupName] of text.matchAll(/\$(?:\$|(0?\d)|<([^>]*)>|\{\w*\}?)/g)) {
    const isUnknownNumber =
      groupNumber !== undefined && (Number(groupNumber) === 0 || Number(groupNumber) > groups.count);
    const isUnknownName = groupName !== undefined && !groups.names.includes(groupName);
    if (isUnknownNumber || isUnknownName || reference.startsWith('${')) {
      throw new UsageError(
        `${flag}: ${reference} refers to no group of the regular expression`,
        'Write a group as (…), not \\(…\\), and refer to it as $1. $& is the whole match, and $$ is a dollar sign.',
      );
    }
  }
}
