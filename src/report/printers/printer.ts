import type { Outcome } from '../../model/decision.ts';
import { shortName } from '../../model/object.ts';
import { printable } from '../../text/printable.ts';
import { type OutputOptions, printsObjects, type ResultLayout, type RunMode } from '../output-options.ts';
import type { Terminal } from '../terminal.ts';
import { formatRecord } from './jsonl.ts';
import { formatResult } from './result-line.ts';
import { formatCounts, formatMatches, formatWide } from './tables.ts';

/** A format prints each outcome as it comes, or all of them at the end. */
export interface Printer {
  each?: (outcome: Outcome) => string;
  all?: (outcomes: Outcome[]) => string;
}

/** `-o sheet` also has to know whether the keys were read from pod templates. */
export type PrinterFormat = OutputOptions & { podTemplate?: boolean };

export async function choosePrinter(
  format: PrinterFormat,
  mode: RunMode,
  layout: ResultLayout,
  terminal: Terminal,
): Promise<Printer> {
  const { output, counts, headers, contexts } = format;
  const shown = format.shown.map(({ typed }) => typed);
  const toScreen = terminal.printsToScreen;
  const width = toScreen ? (terminal.columns ?? Number.POSITIVE_INFINITY) : undefined;
  const style = { ...layout, asked: [...layout.asked, ...shown], shown, contexts, headers, toScreen, width };
  if (printsObjects(format)) {
    const { formatList, finalObjects } = await import('./objects.ts');
    return { all: (outcomes) => formatList(finalObjects(outcomes), format, toScreen) };
  }
  if (output === 'csv') {
    const { formatMatchesCsv, formatChangesCsv } = await import('./csv.ts');
    return { all: (outcomes) => (mode === 'query' ? formatMatchesCsv : formatChangesCsv)(outcomes, style) };
  }
  if (output === 'sheet') {
    const { formatSheet } = await import('./sheet.ts');
    return { all: (outcomes) => formatSheet(outcomes, { ...style, podTemplate: format.podTemplate }) };
  }
  if (output === 'jsonl') return { each: formatRecord };
  if (output === 'name') {
    if (layout.contexts) {
      terminal.warn({ message: 'names alone are ambiguous across contexts', hints: ['-o jsonl has the context.'] });
    } else if (layout.namespaces) {
      terminal.warn({ message: 'names alone are ambiguous across namespaces', hints: ['-o jsonl has the namespace.'] });
    }
    return {
      each: ({ result, ref }) =>
        ['matched', 'planned', 'changed'].includes(result) ? `${printable(shortName(ref))}\n` : '',
    };
  }
  if (output === 'wide') return { all: (outcomes) => formatWide(outcomes, style, mode !== 'query') };
  if (counts) return { all: (outcomes) => formatCounts(outcomes, shown, style) };
  if (mode === 'query') return { all: (outcomes) => formatMatches(outcomes, style) };
  if (mode === 'preview') {
    const { formatDiff } = await import('./diff.ts');
    return { each: (outcome) => formatDiff(outcome, layout.namespaces, terminal.paint, layout.isPast) };
  }
  return { each: (outcome) => formatResult(outcome, layout) };
}
