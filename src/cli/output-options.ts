import type { Flags } from '../flags.ts';
import type { OutputOptions } from '../report/output-options.ts';
import { parseShownItems } from '../select/shown-items.ts';
import { localModeFlag } from './combinations.ts';
import { followUpFlags, narrowingFlags, objectArguments } from './printed-commands.ts';
import { splitOutputValue } from './template-formats.ts';
import { parseWarningsAsErrors } from './warnings-as-errors.ts';
import { parseHistoryNamespace } from './write-options.ts';

export async function parseOutputOptions(flags: Flags, positionals: string[]): Promise<OutputOptions> {
  const { format, argument: template } = splitOutputValue(flags.output ?? '');
  return {
    output: (format || undefined) as OutputOptions['output'],
    template: template ? (await import('../report/jsonpath/print.ts')).compileJsonPathTemplate(template) : undefined,
    shown: (['show', 'count-by'] as const).flatMap((name) =>
      [flags[name] ?? []].flat().flatMap((list) => parseShownItems(list, `--${name}`)),
    ),
    podTemplate: flags['pod-template'] ?? false,
    counts: flags['count-by'] !== undefined,
    contexts: flags.contexts !== undefined,
    headers: !flags['no-headers'],
    warningsAsErrors: parseWarningsAsErrors(flags['warnings-as-errors']),
    followUpFlags: followUpFlags(flags, localModeFlag(flags) ? undefined : parseHistoryNamespace(flags)),
    narrowingFlags: narrowingFlags(flags),
    objectArguments: objectArguments(flags, positionals),
  };
}
