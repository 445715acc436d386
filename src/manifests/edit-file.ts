import { type Outcome, withChanges } from '../model/change.ts';
import type { KubeObject } from '../model/object.ts';
import type { SourceDocument } from './documents.ts';
import { editDocument } from './edit-document.ts';
import type { Manifest } from './manifest.ts';
import { applySplices, type Splice } from './text.ts';

export interface ParsedFile {
  path: string;
  text: string;
  /** None for a file that does not parse. */
  documents: { source: SourceDocument; manifests: Manifest[] }[];
}

/** A file, and what it would be after the edit. */
export interface EditedFile {
  path: string;
  text: string;
  edited: string;
  matches: Outcome[];
  /** Every object as edited, matched or not, if they were asked for. */
  objects: KubeObject[];
}

/** Edits a file's text in memory. `consider` gives the outcome of an object that matches. */
export function editFile(
  { path, text, documents }: ParsedFile,
  consider: (manifest: Manifest) => Outcome | undefined,
  keepObjects: boolean,
): EditedFile {
  const matches: Outcome[] = [];
  const objects: KubeObject[] = [];
  const splices: Splice[] = [];

  for (const { source, manifests } of documents) {
    const outcomes = new Map(manifests.map((manifest) => [manifest, consider(manifest)]));
    const edits = new Map<Manifest, Outcome['changes']>();
    for (const [manifest, outcome] of outcomes) if (outcome?.result === 'planned') edits.set(manifest, outcome.changes);

    const { text: edited, failures } = editDocument(source, manifests, edits);
    if (edits.size > 0) splices.push({ start: source.offset, end: source.offset + source.text.length, text: edited });
    for (const [manifest, outcome] of outcomes) {
      const reason = failures.get(manifest);
      if (outcome) matches.push(reason ? { ...outcome, result: 'failed', reason } : outcome);
      if (keepObjects) objects.push(withChanges(manifest.object, (!reason && edits.get(manifest)) || []));
    }
  }
  return { path, text, edited: applySplices(text, splices), matches, objects };
}
