import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';

/** Whether a value of `-o` is `jsonpath=TEMPLATE`. It throws if the template is missing. */
export function isJsonPathFormat(outputValue: string): boolean {
  const { format, argument } = splitOutputValue(outputValue);
  if (format !== 'jsonpath') return false;
  if (argument !== '') return true;
  throw new UsageError('-o jsonpath needs a template', "Type it as in -o jsonpath='{.items[*].metadata.name}'.");
}

/** Refuses the template formats that kubectl has and this plugin does not, and says what to use instead. */
export function refuseUnsupportedTemplateFormat(outputValue: string): void {
  const { format, argument } = splitOutputValue(outputValue);
  const hint = suggestAlternative(format, argument);
  if (hint) throw new UsageError(`--output cannot be ${quoted(format)}`, hint);
}

/** Splits `jsonpath={.kind}` at its first `=`. */
export function splitOutputValue(outputValue: string): { format: string; argument: string } {
  const [, format = '', argument = ''] = /^([^=]*)=?(.*)$/s.exec(outputValue) ?? [];
  return { format, argument };
}

function suggestAlternative(format: string, argument: string): string | undefined {
  if (format === 'jsonpath-file') return 'Type -o jsonpath="$(cat FILE)".';
  if (/^(jsonpath-as-json|(go-)?template(-?file)?)$/.test(format)) return 'Use -o jsonpath=TEMPLATE, or -o json.';
  if (!/^custom-columns(-file)?$/.test(format)) return undefined;
  const paths = argument.split(',').map((column) => /^[^:]*:\{?\.?([\w./*[\]\\-]+)\}?$/.exec(column)?.[1]);
  const columns = paths.every(Boolean) ? `'.${paths.join(',.')}'` : 'owner,.spec.replicas';
  return `Add columns with --show ${columns}.`;
}
