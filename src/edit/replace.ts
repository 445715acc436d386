import type { Field } from '../model/field.ts';
import { checkKey } from '../model/keys.ts';
import { compileRegex, groupsOf } from '../select/regex.ts';
import { guarded } from '../select/regex-guard.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import { type Edit, splitPair } from './edit.ts';
import { templateWarnings } from './likely-mistakes.ts';

const FORM = "'KEY=/RE/TEXT/FLAGS'";

export function parseReplace(text: string, name: string, field: Field): Edit {
  const typed = `${name} ${quoted(text)}`;
  const [key, expression] = splitPair(text, name, FORM);
  checkKey(key, name);

  const [delimiter = '', ...body] = expression;
  const parts = splitUnescaped(body.join(''), delimiter);
  if (parts.length !== 3 || delimiter === '\\' || /^s[/|#]/.test(expression)) {
    throw new UsageError(
      `${typed} is not a substitution`,
      `Use ${FORM}, with no leading s. If RE or TEXT holds the delimiter, pick another, as in 'KEY=#RE#TEXT#'.`,
    );
  }
  const [source, replacement, flags] = parts as [string, string, string];
  if (!/^(g?i?|ig)$/.test(flags)) {
    throw new UsageError(`${typed} has the flags ${quoted(flags)}`, 'Use g, i, both or none.');
  }

  // An escaped letter would be a class such as \d, so only punctuation keeps its backslash.
  const regex = compileRegex(
    /\w/.test(delimiter) ? source.replaceAll(`\\${delimiter}`, delimiter) : source,
    flags,
    name,
  );
  const template = parseReplacement(replacement, delimiter, regex, name);
  const rewrite = guarded(regex, typed, (value) => value.replace(regex, template));
  return { typed, action: 'rewrite', field, key, rewrite, warnings: templateWarnings(name, key, [template]) };
}

function splitUnescaped(text: string, delimiter: string): string[] {
  const parts = [''];
  for (const [token] of text.matchAll(/\\.|./gsu)) {
    if (token === delimiter) parts.push('');
    else parts[parts.length - 1] += token;
  }
  return parts;
}

function parseReplacement(replacement: string, delimiter: string, regex: RegExp, name: string): string {
  const text = replacement.replace(/\\(.)/gsu, (sequence, char: string) => {
    if (char === '$') return '$$';
    if (char === delimiter || !/[a-z\d]/i.test(char)) return char;
    if (/\d/.test(char)) {
      throw new UsageError(
        `${name}: ${sequence} is sed's way to name a group`,
        `Write ${char === '0' ? '$&' : `$${char}`}, in single quotes.`,
      );
    }
    throw new UsageError(
      `${name}: the text has the unknown escape ${sequence}`,
      String.raw`Type the character itself, or \\ for a backslash.`,
    );
  });

  // JavaScript would write a reference to a missing group into the value as it stands.
  const groups = groupsOf(regex);
  for (const [reference, number, group] of text.matchAll(/\$(?:\$|(0?\d)|<([^>]*)>|\{\w*\}?)/g)) {
    const badNumber = number !== undefined && (Number(number) === 0 || Number(number) > groups.count);
    if (badNumber || reference.startsWith('${') || (group !== undefined && !groups.names.includes(group))) {
      throw new UsageError(
        `${name}: ${reference} refers to no group`,
        String.raw`Write a group as (…), not \(…\), and refer to it as $1. $& is the whole match, and $$ is a dollar sign.`,
      );
    }
  }
  return text;
}
