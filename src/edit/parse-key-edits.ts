import { type Field, isLabels } from '../model/field.ts';
import {
  checkKey,
  checkKeyOrPrefix,
  checkKeyPattern,
  describeLabelValueProblem,
  isPrefixPattern,
} from '../model/keys.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import { type Edit, splitAtEquals } from './edit.ts';
import { warningsForUnexpandedTemplates } from './likely-mistakes.ts';

/** Parses `--set` and `--set-label`. */
export function parseSet(text: string, flag: string, field: Field): Edit {
  const [key, value] = splitAtEquals(text, flag, 'KEY=VALUE');
  checkKey(key, flag, isLabels(field) ? 'label' : 'annotation');
  const problem = isLabels(field) && describeLabelValueProblem(value);
  if (problem) throw new UsageError(`${flag} ${quoted(text)}: ${problem}`);
  const warnings = warningsForUnexpandedTemplates(flag, key, [value]);
  return { asWritten: `${flag} ${quoted(text)}`, action: 'set', field, key, value, warnings };
}

/** Parses `--remove` and `--remove-label`. */
export function parseRemove(text: string, flag: string, field: Field): Edit {
  if (text.includes('=')) {
    throw new UsageError(
      `${flag} takes a key, not ${quoted(text)}`,
      'To remove the key only where it has a certain value, select the objects by that value.',
    );
  }
  const key = isLabels(field) ? checkKey(text, flag, 'label') : checkKeyPattern(text, flag);
  return { asWritten: `${flag} ${text}`, action: 'remove', field, key };
}

export function parseCopyOrRename(action: 'copy' | 'rename', text: string, flag: string, field: Field): Edit {
  const [source, key] = splitAtEquals(text, flag, 'OLD=NEW');
  checkKeyOrPrefix(source, flag);
  if (key.startsWith('.spec.')) {
    const setFieldValue = `'${key}={.metadata.annotations.${source}}'`;
    throw new UsageError(`${flag} writes an annotation, not a field`, {
      commandLine: `To set a field, use --set-field ${setFieldValue}.`,
      rulesFile: `To set a field, use set-field ${setFieldValue}.`,
    });
  }
  checkKeyOrPrefix(key, flag);
  if (isPrefixPattern(source) !== isPrefixPattern(key)) {
    throw new UsageError(
      `${flag} ${quoted(text)} has a prefix on one side only`,
      "Use two exact keys, as in OLD=NEW, or two prefixes, as in 'old.io/*=new.io/*'.",
    );
  }
  if (source === key) {
    throw new UsageError(
      `${flag} ${quoted(text)} has the same key on both sides`,
      'Use OLD=NEW, with two different keys.',
    );
  }
  return { asWritten: `${flag} ${text}`, action, field, source, key };
}

export function parseToLabel(text: string, flag: string, field: Field): Edit {
  const [source, key] = text.includes('=') ? splitAtEquals(text, flag, 'KEY=LABEL') : [text, text];
  checkKey(source, flag);
  checkKey(key, flag, 'label');
  return { asWritten: `${flag} ${text}`, action: 'copy', field, source, key };
}
