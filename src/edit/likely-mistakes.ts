import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { isLabels } from '../model/field.ts';
import type { Edit } from './edit.ts';

/** Matches `{.metadata.name}`, but not the `{{.name}}` of a Go template. */
const TEMPLATE_PLACEHOLDER = /(?<!\{)\{ *[@$]?\.[a-z][^{}\s]* *\}/;
const METADATA_PATH_TO_KEY = /^metadata\.(?:annotations|labels)\.(.+)/;

/** Warns if one of the values has a `{.path}`, which this flag does not expand. */
export function warningsForUnexpandedTemplates(flag: string, key: string, values: string[]): Diagnostic[] {
  const placeholder = values.map((value) => TEMPLATE_PLACEHOLDER.exec(value)?.[0]).find(Boolean);
  return placeholder ? [warning('template-not-expanded', { flag, key, placeholder })] : [];
}

/** Warns about a key such as `spec.type`, which is valid but was probably meant as the path of a field. */
export function warningsForPathLikeKeys(flag: string, edit: Edit): Diagnostic[] {
  if (edit.field === 'spec') return [];
  const source = 'source' in edit ? edit.source : undefined;
  const warnings: Diagnostic[] = [];
  const warnIfKeyLooksLikePath = (access: 'reads' | 'writes' | 'removes', key: string) => {
    const bareKey = METADATA_PATH_TO_KEY.exec(key)?.[1];
    if (!bareKey && !key.startsWith('spec.')) return;
    const keyType = access !== 'reads' && isLabels(edit.field) ? 'label' : 'annotation';
    warnings.push(warning('key-looks-like-path', { flag, access, keyType, key, bareKey, source }));
  };

  if (source !== undefined) warnIfKeyLooksLikePath('reads', source);
  if (edit.key !== source) warnIfKeyLooksLikePath(edit.action === 'remove' ? 'removes' : 'writes', edit.key);
  return warnings;
}
