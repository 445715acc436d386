import { createReadStream } from 'node:fs';
import { UsageError } from '../../util/errors.ts';
import { parseDocuments } from './documents.ts';
import { isInChart } from './files.ts';

/** Whether a file that we cannot read may be a manifest, and not a template or some other tool's file. */
export async function mayBeManifest(file: string, text: string | undefined): Promise<boolean> {
  return !isInChart(file) && (await mentionsApiVersion(file)) && !(text && isTemplate(text));
}

/** In bytes, since the file may be too large, or in any encoding. */
async function mentionsApiVersion(file: string): Promise<boolean> {
  try {
    let window = '';
    for await (const chunk of createReadStream(file, 'latin1')) {
      window = window.slice(-32) + chunk.replaceAll('\0', '');
      if (/\bapiVersion["']?\s*:/.test(window)) return true;
    }
    return false;
  } catch {
    return true;
  }
}

/** Manifests hold `{{ }}` too, in alerts and dashboards. In a template, the actions are what does not parse. */
function isTemplate(text: string): boolean {
  if (/^\{[{%]/m.test(text)) return true;
  const filled = text.replace(/\{\{[^{}]*\}\}|\{%[^{}]*%\}/g, '\0').replace(/^[ \t]*\0[ \t\0]*$/gm, '');
  if (filled === text) return false;
  try {
    parseDocuments(filled.replaceAll('\0', 'x'), '');
    return true;
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}
