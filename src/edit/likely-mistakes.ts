import { type Field, isLabels } from '../model/field.ts';
import { quoted } from '../text/wording.ts';
import type { Notice } from '../util/errors.ts';

/** The keys that an edit names. */
interface EditKeys {
  action: string;
  field: Field;
  key: string;
  source?: string;
}

const TEMPLATE_PART = /(?<!\{)\{ *[@$]?\.[a-z][^{}\s]* *\}/;
const PATH_TO_KEY = /^metadata\.(?:annotations|labels)\.(.+)/;

/** Warns of a `{.path}` in a value that the edit `name` writes as plain text. */
export function templateWarnings(name: string, key: string, values: string[]): Notice[] {
  const part = values.map((value) => TEMPLATE_PART.exec(value)?.[0]).find(Boolean);
  if (!part) return [];
  return [
    {
      message: `${name} writes ${quoted(part)} into ${key} as it stands`,
      hints: [`To fill it in from each object, use ${spelledLike(name, 'set-from')}.`],
    },
  ];
}

/** Warns of a key that is valid, but was probably meant as the path of a field. */
export function fieldPathWarnings(name: string, edit: EditKeys): Notice[] {
  if (edit.field === 'spec') return [];
  const { key, source } = edit;
  const noun = isLabels(edit.field) ? 'a label' : 'an annotation';
  const warnings: Notice[] = [];
  const warn = (action: string, typedKey: string, hintForField: string) => {
    const bareKey = PATH_TO_KEY.exec(typedKey)?.[1];
    if (!bareKey && !typedKey.startsWith('spec.')) return;
    warnings.push({
      message: `${name} ${action} called ${typedKey}, not a field`,
      hints: [bareKey ? `Type the key without its path: ${bareKey}` : hintForField],
    });
  };

  if (source !== undefined) {
    warn('reads an annotation', source, `To read a field, use ${spelledLike(name, 'set-from')} 'KEY={.${source}}'.`);
  }
  if (edit.action === 'remove') warn(`removes ${noun}`, key, 'To remove a field, use kubectl patch.');
  else if (key !== source) warn(`writes ${noun}`, key, setFieldHint(name, key, source));
  return warnings;
}

/** How to write the field at `path`, with the value of the annotation `source` if there is one. */
export function setFieldHint(name: string, path: string, source?: string): string {
  const value = source === undefined ? 'VALUE' : `{.metadata.annotations.${source}}`;
  return `To set a field, use ${spelledLike(name, 'set-field')} '.${path.replace(/^\./, '')}=${value}'.`;
}

/** An edit has dashes on the command line, and none in a rules file. */
function spelledLike(name: string, edit: string): string {
  return name.startsWith('--') ? `--${edit}` : edit;
}
