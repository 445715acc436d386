import { jsonLine } from '../json.ts';
import { fullName, shortName } from '../model/object.ts';
import { type Outcome, ruleNames } from '../model/verdict.ts';
import { printable } from '../printable.ts';
import { describeFindings, visibleChanges } from './changes.ts';
import { type Format, type Layout, type Mode, printsObjects } from './format.ts';
import { formatCounts, formatMatches, formatWide } from './tables.ts';
import type { Terminal } from './terminal.ts';
import { formatValue, foundValue } from './values.ts';

/** A format prints each outcome as it comes, or all of them at the end. */
export interface Printer {
  each?: (outcome: Outcome) => string;
  all?: (outcomes: Outcome[]) => string;
}

export async function choosePrinter(format: Format, mode: Mode, layout: Layout, terminal: Terminal): Promise<Printer> {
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

function formatRecord(outcome: Outcome): string {
  const { ref, result, reason, annotations, shown } = outcome;
  const names = ruleNames(outcome.steps);
  const rules = names.length > 0 ? names : undefined;
  const { file, line, path } = ref;
  return jsonLine({
    ...(ref.kind ? ref : { file, line, path }),
    result,
    reason,
    rules,
    annotations,
    shown,
    changes: visibleChanges(outcome),
  });
}

function formatResult(outcome: Outcome, { namespaces }: Layout): string {
  if (outcome.isDeferred) return '';
  const { ref, result, reason } = outcome;
  const name = shortName(ref);
  const place = fullName(ref, namespaces).slice(name.length);
  const shown = Object.keys(outcome.shown ?? {}).map((key) => ` ${key}=${formatValue(foundValue(outcome, key))}`);
  const why = result === 'skipped' ? `: ${reason}` : '';
  return `${printable(`${name} ${result === 'changed' ? 'annotated' : result}${place}${why}${describeFindings(outcome)}${shown.join('')}`)}\n`;
}
