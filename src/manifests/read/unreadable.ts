import { createReadStream } from 'node:fs';
import { UsageError } from '../../util/errors.ts';
import { parseDocuments, RepeatedKeyError } from './documents.ts';
import { isInChartTemplates } from './files.ts';

/** Whether a file that we cannot read may be a manifest, and not a template or some other tool's file. */
export async function mayBeManifest(file: string, text: string | undefined, cause: UsageError): Promise<boolean> {
  if (isInChartTemplates(file)) return false;
  return cause instanceof RepeatedKeyError || ((await mentionsApiVersion(file)) && !(text && isTemplate(text)));
}

/** Streams the file as bytes, because it may be too large to load, or be in any encoding. */
async function mentionsApiVersion(file: string): Promise<boolean> {
  try {
    let recentText = '';
    for await (const chunk of createReadStream(file, 'latin1')) {
      recentText = recentText.slice(-32) + chunk.replaceAll('\0', '');
      if (/\bapiVersion["']?\s*:/.test(recentText)) return true;
    }
    return false;
  } catch {
    return true;
  }
}

/**
 * A manifest can contain `{{ }}` too, in an alert or a dashboard. So a file counts as a template only if a line
 * starts with a template action, or if the file parses once its actions are replaced by plain text.
 */
function isTemplate(text: string): boolean {
  if (/^\{[{%]/m.test(text)) return true;
  const withoutActions = text.replace(/\{\{[^{}]*\}\}|\{%[^{}]*%\}/g, '\0').replace(/^[ \t]*\0[ \t\0]*$/gm, '');
  if (withoutActions === text) return false;
  try {
    parseDocuments(withoutActions.replaceAll('\0', 'x'), '');
    return true;
  } catch (error) {
    // A template repeats a key if it has the key in both branches of an `if`.
    if (error instanceof UsageError) return error instanceof RepeatedKeyError;
    throw error;
  }
}
