import { type Change, type Outcome, withChanges } from '../model/change.ts';
import { fieldPath } from '../model/field.ts';
import { dig, isRecord, type KubeObject } from '../model/object.ts';
import type { SourceDocument } from './documents.ts';
import { editDocument } from './edit-document.ts';
import type { Manifest } from './manifest.ts';
import { BREAKS_SEAL, breaksSeal, sealOf } from './sops.ts';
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

/**
 * Edits a file in memory. `consider` gives the outcome of an object that matches. Where the text is not kept, it is
 * not edited, so its anchors are no obstacle.
 */
export function editFile(
  { path, text, documents }: ParsedFile,
  consider: (manifest: Manifest) => Outcome | undefined,
  keep: { text: boolean; objects: boolean },
): EditedFile {
  const matches: Outcome[] = [];
  const objects: KubeObject[] = [];
  const splices: Splice[] = [];
  const seal = sealOf(documents.map(({ source }) => source));

  function decide(manifest: Manifest): Outcome | undefined {
    const outcome = consider(manifest);
    if (outcome?.result !== 'planned') return outcome;
    const reason =
      seal && breaksSeal(seal, manifest, outcome.changes) ? BREAKS_SEAL : misshapen(manifest.object, outcome.changes);
    return reason ? { ...outcome, result: 'failed', reason } : outcome;
  }

  for (const { source, manifests } of documents) {
    const outcomes = new Map(manifests.map((manifest) => [manifest, decide(manifest)]));
    const edits = new Map<Manifest, Outcome['changes']>();
    for (const [manifest, outcome] of outcomes) if (outcome?.result === 'planned') edits.set(manifest, outcome.changes);

    const { text: edited, failures } = editDocument(source, manifests, keep.text ? edits : new Map());
    if (edits.size > 0) splices.push({ start: source.offset, end: source.offset + source.text.length, text: edited });
    for (const [manifest, outcome] of outcomes) {
      const reason = failures.get(manifest);
      if (outcome) matches.push(reason ? { ...outcome, result: 'failed', reason } : outcome);
      if (keep.objects) objects.push(withChanges(manifest.object, (!reason && edits.get(manifest)) || []));
    }
  }
  return { path, text, edited: applySplices(text, splices), matches, objects };
}

/** What stands where the changes need a map would be lost. */
function misshapen(object: KubeObject, changes: Change[]): string | undefined {
  for (const field of new Set(changes.map((change) => change.field))) {
    const path = fieldPath(object.kind, field);
    const name = path.find((_, depth) => !isRecord(dig(object, path.slice(0, depth + 1)) ?? {}));
    if (name) return `${name} is not a map`;
  }
  return undefined;
}
