import type { EditedFile } from '../../apply/file-writer.ts';
import { documentStream } from '../../manifests/read/documents.ts';
import { escapeControls } from '../../text/printable.ts';
import { type OutputOptions, printsObjects } from '../output-options.ts';
import { formatList } from './objects.ts';
import type { Printer } from './printer.ts';

/** In a pipe every document has to go on, matched or not, or what follows would take it for deleted. */
export function documentPrinter(drafts: EditedFile[], format: OutputOptions, toScreen: boolean): Printer | undefined {
  const objects = () => drafts.flatMap((draft) => draft.objects);
  if (printsObjects(format)) return { all: () => formatList(objects(), format, toScreen) };
  if (format.output) return undefined;
  const stream = () => documentStream(drafts.map(({ edited }) => edited));
  return { all: () => (toScreen ? escapeControls(stream()) : stream()) };
}
