import { isEvaluatedInFile, liveObjectId, typeAndName } from '../../model/object.ts';
import type { ObjectResult } from '../../model/object-result.ts';
import { escapeForTerminal } from '../../text/printable.ts';
import { type OutputOptions, printsObjects, type ResultLayout } from '../output-options.ts';
import type { StyleText } from '../terminal.ts';
import { formatJsonlRecord } from './jsonl.ts';
import { formatResultLine } from './result-line.ts';
import { formatCounts, formatMatchTable, formatWideTables } from './tables.ts';

/** Where stdout goes. */
export interface StdoutInfo {
  isTerminal: boolean;
  width?: number;
}

/** An output format prints each result as it arrives, or all of them at the end. */
export interface Printer {
  each?: (result: ObjectResult) => string;
  all?: (results: ObjectResult[], screen: StdoutInfo) => string;
  /** True for the default output of an edit. It is for people, so it may leave out objects that do not change. */
  isText?: boolean;
}

export const printsNothing: Printer = {};

/** Printers that need a large library are loaded only when they are chosen. */
export async function choosePrinter(options: OutputOptions, layout: ResultLayout, paint: StyleText): Promise<Printer> {
  const { output, counts, headers, contexts, podTemplate } = options;
  const { mode, variesBy, isPast } = layout;
  const shown = options.shown.map(({ text: typed }) => typed);
  const columns = [...layout.selectedKeys, ...shown];
  const tableOptions = ({ isTerminal, width = Number.POSITIVE_INFINITY }: StdoutInfo) => ({
    ...variesBy,
    columns,
    headers,
    width: isTerminal ? width : undefined,
  });

  if (printsObjects(options)) {
    const { formatList, objectsAsEdited } = await import('./objects.ts');
    return { all: (results, { isTerminal }) => formatList(objectsAsEdited(results), options, isTerminal) };
  }
  switch (output) {
    case 'csv': {
      const { formatMatchesCsv, formatChangesCsv } = await import('./csv.ts');
      return {
        all: (results, { isTerminal }) =>
          mode === 'query'
            ? formatMatchesCsv(results, { columns, contexts, headers, isTerminal })
            : formatChangesCsv(results, { columns: shown, contexts, headers, isTerminal }),
      };
    }
    case 'sheet': {
      const { formatSheet } = await import('./sheet.ts');
      return { all: (results, { isTerminal }) => formatSheet(results, { columns, podTemplate, isTerminal }) };
    }
    case 'sarif':
    case 'github':
      // These also hold the warnings and errors, so the report prints them when the run has ended.
      return printsNothing;
    case 'jsonl':
      return { each: formatJsonlRecord };
    case 'name':
      return namePrinter();
    case 'wide':
      return { all: (results, screen) => formatWideTables(results, tableOptions(screen), mode !== 'query') };
  }

  if (counts) return { all: (results) => formatCounts(results, shown, { headers }) };
  if (mode === 'query') return { all: (results, screen) => formatMatchTable(results, tableOptions(screen)) };
  if (mode === 'write') return { isText: true, each: (result) => formatResultLine(result, variesBy.namespaces) };
  const { formatPreview } = await import('./preview.ts');
  return { isText: true, each: (result) => formatPreview(result, variesBy.namespaces, paint, isPast) };
}

/** A live or built object is named once, however many of its maps match, because the names are often piped to kubectl. */
function namePrinter(): Printer {
  let lastObject: string | undefined;
  return {
    each({ result, ref }) {
      if (!['matched', 'planned', 'changed'].includes(result)) return '';
      const object = ref.path && !isEvaluatedInFile(ref) ? `${liveObjectId(ref)} ${ref.kind} ${ref.build}` : undefined;
      if (object && object === lastObject) return '';
      lastObject = object;
      return `${escapeForTerminal(typeAndName(ref))}\n`;
    },
  };
}
