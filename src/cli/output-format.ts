import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';

/** Answers kubectl's formats that carry an argument, and returns whether this is a JSONPath template. */
export function isTemplateFormat(value: string): boolean {
  const [, name = '', argument = ''] = /^([^=]*)=?(.*)$/s.exec(value) ?? [];
  if (name === 'jsonpath') {
    if (argument !== '') return true;
    throw new UsageError('-o jsonpath needs a template', "Type it as in -o jsonpath='{.items[*].metadata.name}'.");
  }
  const fix = alternativeTo(name, argument);
  if (fix) throw new UsageError(`--output cannot be ${quoted(name)}`, fix);
  return false;
}

function alternativeTo(name: string, argument: string): string | undefined {
  if (name === 'jsonpath-file') return 'Type -o jsonpath="$(cat FILE)".';
  if (/^(jsonpath-as-json|(go-)?template(-?file)?)$/.test(name)) return 'Use -o jsonpath=TEMPLATE, or -o json.';
  if (!/^custom-columns(-file)?$/.test(name)) return undefined;
  const paths = argument.split(',').map((column) => /^[^:]*:\{?\.?([\w./*[\]\\-]+)\}?$/.exec(column)?.[1]);
  const list = paths.every(Boolean) ? `'.${paths.join(',.')}'` : 'owner,.spec.replicas';
  return `Add columns with --show ${list}.`;
}
