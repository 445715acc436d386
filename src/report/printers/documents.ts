import { joinDocuments } from '../../manifests/read/documents.ts';
import type { KubeObject } from '../../model/object.ts';
import { escapeLinesForTerminal } from '../../text/printable.ts';
import { type OutputOptions, printsObjects } from '../output-options.ts';
import { formatList } from './objects.ts';
import type { Printer } from './printer.ts';

/**
 * Prints the files of an edit with `--local`. Documents that did not match are printed too, because the next
 * command in the pipe, such as `kubectl apply --prune`, would treat a missing object as deleted.
 */
export function documentPrinter(
  { texts, objects }: { texts: string[]; objects: KubeObject[] },
  options: OutputOptions,
): Printer | undefined {
  if (printsObjects(options)) {
    return { all: (_results, screen) => formatList(objects, options, screen.isTerminal) };
  }
  if (options.output) return undefined;
  return {
    all(_results, screen) {
      const text = joinDocuments(texts);
      return screen.isTerminal ? escapeLinesForTerminal(text) : text;
    },
  };
}
