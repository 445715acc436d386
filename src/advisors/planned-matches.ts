import { type Diagnostic, diagnostic, type Reason } from '../model/diagnostics/diagnostic.ts';
import type { ObjectRef } from '../model/object.ts';
import type { ObjectResult } from '../model/object-result.ts';

/**
 * Turns what an advisor noted while the files were read into warnings, one for each match and cause. It drops the notes
 * about matches that failed later, as those change nothing.
 */
export function warningsForPlanned(notes: { ref: ObjectRef; cause: Reason }[], matches: ObjectResult[]): Diagnostic[] {
  if (notes.length === 0) return [];
  const idOf = ({ file, kind, namespace, name, path }: ObjectRef) =>
    JSON.stringify([file, kind, namespace, name, path]);
  const planned = new Map(matches.filter(({ result }) => result === 'planned').map(({ ref }) => [idOf(ref), ref]));
  const distinct = new Map(notes.map((note) => [idOf(note.ref) + JSON.stringify(note.cause), note]));
  return [...distinct.values()].flatMap(({ ref, cause }) => {
    const refWithLine = planned.get(idOf(ref));
    return refWithLine ? diagnostic('warning', cause, { objects: [refWithLine] }) : [];
  });
}
